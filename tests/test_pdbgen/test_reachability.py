"""Which colourings a group reaches, against listing them."""

import itertools
import random

import pytest

from pdbgen.permutations import reachability
from pdbgen.permutations.groups import Group, permutation
from pdbgen.permutations.reachability import Colourings, UndecidedError


def block_move(generator, blocks, size):
    """Random permutations would nearly always generate every arrangement."""
    order = generator.sample(range(blocks), blocks) if generator.random() < 0.6 else range(blocks)
    insides = [generator.sample(range(size), size) if generator.random() < 0.3 else range(size) for _ in order]
    return [block * size + each for block, inside in zip(order, insides, strict=True) for each in inside]


@pytest.mark.parametrize("seed", range(60))
def test_every_colouring_is_decided_as_by_a_plain_search(seed):
    generator = random.Random(seed)
    blocks, size = generator.choice([(4, 2), (2, 4), (3, 3), (8, 1)])
    moves = [block_move(generator, blocks, size) for _ in range(generator.randint(1, 3))]
    reached = [goal := tuple(generator.choices(range(generator.randint(2, 3)), k=blocks * size))]
    for colours in reached:
        reached += {tuple(colours[each] for each in move) for move in moves}.difference(reached)
    colourings = Colourings(Group(map(permutation, moves), len(goal)), permutation(goal))
    alike = (each for each in itertools.product(set(goal), repeat=len(goal)) if sum(each) == sum(goal))
    assert {each for each in alike if permutation(each) in colourings} == set(reached)
    assert colourings.count == len(reached)


def test_pieces_with_two_faces_need_no_long_search():
    """Each orbit has the goal's colours, but they are paired otherwise."""
    moves = [[*move, *(24 + each for each in move)] for move in ([1, 0, *range(2, 24)], [*range(1, 24), 0])]
    fronts, backs = [0] * 12 + [1] * 12, [0, 1] * 12
    colourings = Colourings(Group(map(permutation, moves), 48), permutation(fronts + backs))
    assert permutation(backs + fronts) in colourings
    assert permutation([*fronts, *backs[:11], 0, 1, *backs[13:]]) not in colourings


def test_running_out_of_steps_is_no_answer(monkeypatch):
    monkeypatch.setattr(reachability, "_MOST_STEPS", 1)
    group = Group([permutation([1, 0]), permutation([1, 2, 3, 4, 5, 0])], 6)
    colourings = Colourings(group, permutation([0, 0, 0, 1, 1, 1]))
    assert colourings.count >= 20
    with pytest.raises(UndecidedError):
        assert permutation([1, 1, 1, 0, 0, 0]) in colourings

"""What is written reads back the same in any layout, and other text gives an error that names its place."""

import itertools
import json
import random
import re
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import games
import puzzles
from pdbgen.definitions.kpuzzle import read_kpuzzle
from pdbgen.definitions.ksolve import read_ksolve
from pdbgen.errors import InputError
from pdbgen.notation import classes_of
from pdbgen.puzzles import heuristics_of, open_puzzle
from pdbgen.sizes import parse_size
from pdbgen.tiles.patterns import format_partition, parse_partition, read_partitions
from pdbgen.tiles.puzzle import TilePuzzle
from reading import damaged, kind_named, mutated, plain, read, saved, source_of
from solve.games.files.json_games import as_record
from solve.games.shapes import Shape
from solve.kriegspiel.notation import OPENING, format_fen, move_name, parse_fen, parse_move

few = settings(max_examples=settings().max_examples // 4)
"""For tests that run for many kinds, and try several texts in each example."""
seeds = st.integers(0, 10**6)
PUZZLES = ["8-puzzle", "tiles:4x3", "pancake:5", "burnt-pancake:4", "topspin:6,4", "hanoi:3,4", "pocket-cube", "rubik"]
PSVN = (
    "DOMAIN tile 3 b 1 2\n3\ntile tile tile\nb X - => X b - LABEL right COST 2\nX b - => b X -\nGOAL b 1 2\nGOAL 1 - -"
)
SHUFFLES = "3\n3 3 3\nA B C => B A C LABEL swap\nA B C => B C A\nGOAL 0 1 2"
TWS = (
    "Set A 3 2\nSolved\nA\n1 1 3\n? ? 0\nEnd\nMove M\nA\n2 3 1\n1 1 0\nEnd\nMove N\nA\n2 1 3\nEnd\nMoveAlias P [M, N]2"
)
KPUZZLE = {
    "orbits": [{"orbitName": "A", "numPieces": 3, "numOrientations": 2}],
    "defaultPattern": {"A": {"pieces": [0, 1, 2], "orientation": [0, 0, 0], "orientationMod": [0, 1, 0]}},
    "moves": {"M": {"A": {"permutation": [1, 2, 0], "orientationDelta": [1, 1, 0]}}},
    "derivedMoves": {"P": "M2'"},
}
DEFINITIONS = {"a.psvn": PSVN, "b.psvn": SHUFFLES, "c.tws": TWS, "d.json": json.dumps(KPUZZLE)}
RECORDS = {
    "vacuum": {"rows": 2, "columns": 3, "start": [0, 1], "dirt": "one", "erratic": "rd", "max_depth": 9},
    "contingent": {
        "initial": ["open", "shut"],
        "goal": ["out"],
        "percepts": {"open": "draught"},
        "actions": {"pull": {"shut": ["open"]}, "walk": {"open": ["out"]}},
    },
    "kriegspiel": {
        "fen": OPENING,
        "record": [{"try": "e2e4"}, {"black": True, "capture": "d4", "checks": ["file"]}],
        "max_moves": 2,
    },
    "ssg": {
        "start": 1,
        "nodes": [
            {"kind": "max", "to": [0, 1]},
            {"kind": "random", "to": [2, 0], "p": ["2/3", "1/3"]},
            {"kind": "sink", "value": 0.5},
        ],
    },
    "8-puzzle": {"board": [1, 2, 0, 3, 4, 5, 6, 7, 8], "goal": "blank-first"},
    "pancake:5": {"state": [3, 1, 2, 5, 4], "goal": [1, 2, 3, 4, 5]},
}
SSG = "NMAX: 1\n1 2 3 max\n2 3 4 average\n3 0 0 t0\n4 0 0 t1\n"
DRN = "@type: MDP\n@nr_states\n2\n@model\nstate 0 init\naction a\n0 : 1/3\n1 : 2/3\nstate 1 [2] goal\naction b\n1 : 1\n"
TRA, LAB = "2:2 2 3\n0:0 0 0 0.25 a\n0:0 0 1 0.75 a\n1:1 0 1 1 b\n", '0="init" 1="goal"\n0: 0\n1: 1\n'


def states_of(name, seed, count):
    kind = kind_named(name)
    if name == "rubik":  # its random states need the whole group
        return [kind.instance_of(scramble_of(random.Random(seed + each)), "").problem for each in range(count)]
    return list(itertools.islice(kind.generate(seed), count))


def scramble_of(generator):
    return " ".join(generator.choice("URFDLB") + generator.choice(["", "2", "'"]) for _ in range(6))


def layouts(texts, separator):
    """The lines of each form of file, and whether the form has ids."""
    rows = list(enumerate((text.split() for text in texts), 1))
    quoted, joined = ([(n, mark.join(words)) for n, words in rows] for mark in (" ", separator))
    cells = [f"c{column}" for column in range(len(rows[0][1]))] if len(rows[0][1]) > 1 else ["state"]
    return [
        ([text for _, text in joined], False),
        ([f"{n}{separator}{text}" for n, text in joined], True),
        ([f"{n}: {text}" for n, text in joined], True),
        ([f"ID{separator}State{separator}Cost", *(f'{n}{separator}"{text}"{separator}2' for n, text in quoted)], True),
        ([f"state{separator}cost", *(f"{text}{separator}2" for _, text in joined)], False),
        ([separator.join(["id", *cells, "cost"]), *(f"{n}{separator}{text}{separator}2" for n, text in joined)], True),
        ([json.dumps({"id": n, "state": text}) for n, text in quoted], True),
        (json.dumps([{"id": n, "state": text} for n, text in quoted], indent=1).split("\n"), True),
        ("\n".join(json.dumps({"state": text}, indent=1) for _, text in quoted).split("\n"), False),
        (json.dumps([text for _, text in quoted], indent=1).split("\n"), False),
    ]


def assert_errors_name_the_file(found):
    assert all(each.startswith("input") for _, each in found if isinstance(each, str))
    json.dumps([[name, str(each)] for name, each in found], ensure_ascii=False).encode()


@pytest.mark.parametrize("name", PUZZLES)
@few
@given(seeds, st.integers(2, 4), st.sampled_from(" ,;\t"), st.data())
def test_states_read_back_in_any_layout(name, seed, count, separator, data):
    states = states_of(name, seed, count)
    for lines, has_ids in layouts(map(kind_named(name).as_text, states), separator):
        expected = [(str(number) * has_ids, state) for number, state in enumerate(states, 1)]
        assert read(name, data.draw(saved(lines))) == expected


@pytest.mark.parametrize("name", PUZZLES[:6])
@few
@given(seeds, st.lists(st.integers(0, 12), max_size=4))
def test_a_cost_after_each_state_is_never_read_as_a_part_of_it(name, seed, costs):
    """A lone line whose cost is its first value would read as well with an id."""
    texts = list(map(kind_named(name).as_text, states_of(name, seed, len(costs) + 1)))
    costs = [*costs, 99] if costs else [texts[0].split()[0].lstrip("-")]
    found = read(name, "\n".join(f"{text} {cost}" for text, cost in zip(texts, costs, strict=True)))
    assert len(found) == len(texts) and all("if it is a cost" in str(error) for _, error in found)


@pytest.mark.parametrize("name", PUZZLES)
@few
@given(st.data())
def test_damaged_states_give_states_or_errors(name, data):
    texts = list(map(kind_named(name).as_text, states_of(name, 1, 2)))
    if name in ("rubik", "pocket-cube"):
        texts[1] = "R U2 (F' [L, D])2"
    for lines, _ in layouts(texts, data.draw(st.sampled_from(" ,\t")))[data.draw(st.integers(0, 2)) :: 3]:
        assert_errors_name_the_file(read(name, data.draw(damaged("\n".join(lines)))))


def inverted(moves):
    return [move[0] + {"": "'", "'": "", "2": "2"}[move[1:]] for move in reversed(moves)]


scrambles = st.recursive(
    st.from_regex(r"[URF][2']?", fullmatch=True).map(lambda move: (move, [move])),
    lambda inner: st.tuples(inner, inner, st.integers(0, 3)).flatmap(lambda parts: st.sampled_from(joinings(*parts))),
    max_leaves=6,
)


def joinings(first, second, times):
    """Each as it is written, and as plain moves."""
    (a, of_a), (b, of_b) = first, second
    return [
        (f"{a} {b}", of_a + of_b),
        (f"({a}){times}", of_a * times),
        (f"({a})\u2019", inverted(of_a)),
        (f"[{a}: {b}]", of_a + of_b + inverted(of_a)),
        (f"[{a}, {b}]", of_a + of_b + inverted(of_a) + inverted(of_b)),
    ]


@given(scrambles)
def test_brackets_in_a_scramble_mean_their_plain_moves(scramble):
    text, moves = scramble
    cube, corners = open_puzzle("pocket-cube"), read_ksolve(puzzles.corners_tws())
    state = cube.goal
    for move in moves:
        state, _ = cube.move(state, move)
    assert cube.parse(text) == cube.parse("".join(moves) + "R R'") == state
    assert corners.effect_of(text) == corners.effect_of(" ".join(moves))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


def defined(file, text):
    file.write_bytes(text.encode())
    return open_puzzle(file)


@given(seeds, st.data())
def test_rules_read_the_same_in_any_layout(folder, seed, data):
    text, moves, _ = puzzles.random_rules(seed)
    spaced = text.replace(" ", data.draw(st.sampled_from([" ", "\t", "\n"])))
    puzzle = defined(folder / "rules.psvn", data.draw(saved(spaced.split("\n"))))
    for state in random.Random(seed).choices(sorted(moves), k=5):
        found = [(tuple(after), cost) for _, after, cost in puzzle.moves_from(puzzle.parse(state))]
        assert sorted(found) == sorted((after, cost) for _, after, cost in moves[state])
        assert puzzle.parse(puzzle.format(bytes(state))) == bytes(state)


@given(seeds, st.data())
def test_twisty_definitions_read_the_same_in_any_layout(seed, data):
    generator = random.Random(seed)
    pieces, twists = generator.sample(range(5), 5), generator.choices(range(3), k=5)
    arriving = [twists[source] for source in pieces]
    kpuzzle = {
        "orbits": [{"orbitName": "A", "numPieces": 5, "numOrientations": 3}],
        "defaultPattern": {},
        "moves": {"M": {"A": {"permutation": pieces, "orientationDelta": arriving}}},
    }
    gap = generator.choice([" ", "\t", ", "])
    rows = [gap.join(map(str, row)) for row in ([piece + 1 for piece in pieces], twists)]
    ksolve = data.draw(saved(["Set A 5 3", "Move M", "A", *rows, "End"])).lstrip("\ufeff")
    expected = read_kpuzzle(json.dumps(kpuzzle, indent=generator.choice([None, 1]), sort_keys=seed % 2))
    assert read_ksolve("\n".join(ksolve.splitlines())) == expected


@pytest.mark.parametrize("name", DEFINITIONS)
@few
@given(st.data())
def test_damaged_definitions_give_puzzles_or_errors(folder, name, data):
    sound = defined(folder / name, text := DEFINITIONS[name])
    with suppress(InputError):
        sound.parse(data.draw(damaged(sound.format(sound.goal), "[M: P] M2")))
    for _ in range(3):
        try:
            defined(folder / name, data.draw(damaged(text)))
        except InputError as error:
            assert str(error).startswith(str(folder / name))


@pytest.mark.parametrize("name", RECORDS)
@few
@given(seeds, st.sampled_from([None, 0, 2]), st.booleans(), st.data())
def test_records_read_back_in_any_layout(name, seed, indent, is_array, data):
    kind = kind_named(name)
    records = [RECORDS[name]] * 2
    if name in ("vacuum", "contingent"):
        records = list(itertools.islice(kind.generate(seed), 2))
    expected = [(f"r{n}", plain(kind.instance_of(each, "").problem)) for n, each in enumerate(records)]
    spelt = data.draw(st.sampled_from([str, str.upper, str.title]))
    records = [{spelt(key): item for key, item in {**each, "id": f"r{n}"}.items()} for n, each in enumerate(records)]
    text = "\n".join(json.dumps(each, indent=indent) for each in ([records] if is_array else records))
    assert None not in dict(expected).values() and read(name, data.draw(saved(text.split("\n")))) == expected


@pytest.mark.parametrize("name", RECORDS)
def test_a_misspelt_key_is_named(name):
    text = json.dumps(RECORDS[name])
    for key in {*RECORDS[name], *re.findall(r'"(kind|to|value|try|black|capture|checks)":', text)}:
        for slip in {key + "s", key[:-2] + key[-1] + key[-2]}:
            ((_, error),) = read(name, text.replace(f'"{key}":', f'"{slip}":', 1))
            assert slip == "fens" or f"'{slip}'" in str(error)


def test_a_misspelt_key_of_a_definition_is_named():
    text = json.dumps(KPUZZLE)
    for key in re.findall(r'"([a-z]\w+)":', text):
        with pytest.raises(InputError, match=f"'{key[:-1]}'"):
            read_kpuzzle(text.replace(f'"{key}":', f'"{key[:-1]}":'))


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "1", "any", "e2e4", "1/2", "sink"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "A", "open", "to"]), inner),
    max_leaves=3,
)


def with_one_replaced(record, value, generator):
    if not isinstance(record, dict | list) or not record or generator.random() < 0.15:
        return value
    key, copy = generator.choice(list(record) if isinstance(record, dict) else range(len(record))), record.copy()
    copy[key] = with_one_replaced(record[key], value, generator)
    return copy


@pytest.mark.parametrize("name", RECORDS)
@few
@given(values, seeds, st.data())
def test_damaged_records_give_instances_or_errors(name, value, seed, data):
    record, generator = {"id": "a", **RECORDS[name]}, random.Random(seed)
    texts = [json.dumps(with_one_replaced(record, value, generator)) for _ in range(5)]
    for text in (*texts, data.draw(damaged(json.dumps(record), json.dumps([record], indent=1)))):
        assert_errors_name_the_file(read(name, text))


@given(values, seeds)
def test_a_definition_with_a_value_of_the_wrong_type_gives_an_error(folder, value, seed):
    with suppress(InputError):
        defined(folder / "d.json", json.dumps(with_one_replaced(KPUZZLE, value, random.Random(seed))))


def prism_source(transitions, labels):
    source = source_of(transitions)
    source.suffix, source.companion = ".tra", source_of(labels)
    return source


@given(seeds, st.sampled_from([" ", "\t", ","]), st.data())
def test_games_read_back_as_json_and_as_ssg(seed, separator, data):
    generator = random.Random(seed)
    record = games.random_game(generator)
    game = kind_named("ssg").instance_of(record, "").problem
    assert read("ssg", json.dumps(as_record(game))) == [("", plain(game))]
    kinds = generator.choices(["max", "min", "avg"], k=4)
    nodes = [{"kind": kind, "to": generator.choices(range(6), k=2)} for kind in kinds]
    rows = [(n, *(each + 1 for each in node["to"]), node["kind"]) for n, node in enumerate(nodes, 1)]
    lines = [separator.join(map(str, row)) for row in (*rows, (5, 0, 0, "t0"), (6, 0, 0, "terminal1"))]
    ((_, expected),) = read("ssg", json.dumps({"nodes": nodes + [{"kind": "sink", "value": n} for n in (0, 1)]}))
    assert read("ssg", data.draw(saved(generator.sample(lines, 6)))) == [("", expected | {"first_name": 1})]


@given(seeds, st.data())
def test_a_model_reads_the_same_from_prism_and_from_storm(seed, data):
    generator, tra, drn = random.Random(seed), [], []
    for state in range(3):
        drn.append(f"state {state} {['init', '', 'goal'][state]}")
        for action in range(2):
            drn.append(f"\taction {action}")
            first = Fraction(generator.randint(1, 7), 8)
            for target, chance in zip(generator.sample(range(3), 2), (first, 1 - first), strict=True):
                drn.append(f"\t\t{target} : {chance}")
                tra.append(f"{state} {action} {target} {float(chance)}")
    storm = read("ssg", data.draw(saved(["@type: MDP", "@nr_states 3", "@model", *drn], "//")))
    files = (data.draw(saved(lines)) for lines in (["3 6 12", *tra], ['0="init" 1="goal"', "0: 0", "2: 1"]))
    assert read("ssg", prism_source(*files)) == storm and storm[0][1]["states"] == 3


@given(damaged(SSG), damaged(DRN), damaged(TRA), mutated(LAB))
def test_damaged_games_give_games_or_errors(ssg, drn, tra, lab):
    for source in (ssg, drn, prism_source(tra, LAB), prism_source(TRA, lab)):
        assert_errors_name_the_file(read("ssg", source))


@given(st.integers(4, 8), st.integers(4, 8), seeds)
def test_positions_and_tries_read_back(files, ranks, seed):
    generator, squares = random.Random(seed), ["1"] * (files * ranks)
    for square, man in zip(generator.sample(range(files, files * (ranks - 1)), 6), "KkPpQn", strict=True):
        squares[square] = man
    rows = "/".join("".join(squares[first : first + files]) for first in range(0, len(squares), files))
    fen = re.sub("1+", lambda empty: str(len(empty[0])), rows) + f" {generator.choice('wb')} - - 0 1"
    assert format_fen((diagram := parse_fen(fen)).words, files, ranks, diagram.side) == fen
    move = f"a{generator.randint(1, ranks)}d{ranks}{generator.choice(['', *'qrbn'])}"
    assert move_name(parse_move(move.upper(), files, ranks)) == move


@given(st.permutations(range(1, 16)), st.integers(1, 14), st.integers(0, 999), st.integers(0, 4), st.data())
def test_option_values_read_back(folder, tiles, cut, number, power, data):
    puzzle, partition = TilePuzzle.parse("15-puzzle"), (tuple(sorted(tiles[:cut])), tuple(sorted(tiles[cut:])))
    assert parse_partition(format_partition(partition).split("|"), puzzle) == partition
    (folder / "catalogue").write_bytes(data.draw(saved([format_partition(partition)] * 2)).encode())
    assert read_partitions(folder / "catalogue", puzzle) == (partition, partition)
    assert TilePuzzle.parse("15-puzzle", str([*tiles, 0])).goal == bytes([*tiles, 0])
    joined = "=".join(map(str, tiles[:cut])) + "," + ",".join(map(str, tiles[cut:]))
    names = {str(tile): [tile] for tile in tiles}
    assert classes_of(joined, names, "tile") == [tiles[:cut], *([tile] for tile in tiles[cut:])]
    unit = " KMGT"[power] + data.draw(st.sampled_from(["", "b", "iB"] if power else ["", "B"]))
    assert parse_size(f"{number}{unit}") == number * 1024**power


@pytest.mark.parametrize(
    ("parse", "texts"),
    [
        (parse_size, ["1.5 GiB", "512M"]),
        (lambda text: Shape.of(shares=text), ["1,1.5,2"]),
        (parse_fen, [OPENING, "4k3/8/8/3pP3/8/8/8/4K3 w - d6"]),
        (lambda text: TilePuzzle.parse("8-puzzle", text), ["blank-last", "1 2 3/8 0 4/7 6 5"]),
        (lambda text: heuristics_of(text, None), ["tiles:3x2", "topspin:6,4", "hanoi:3,4"]),
        (lambda text: heuristics_of("15-puzzle", None).named(None, [text]), ["1-3,7,9"]),
        (lambda text: heuristics_of("hanoi:4,5", None).named(None, [text]), ["1-3,5"]),
        (lambda text: heuristics_of("hanoi:4,5", None).named(text, None), ["3-2"]),
        (lambda text: open_puzzle("pancake:5").of_patterns("", [text]), ["1=2,3-5", "0-2="]),
    ],
)
@given(st.data())
def test_damaged_option_values_give_values_or_errors(parse, texts, data):
    with suppress(InputError):
        parse(data.draw(damaged(*texts)))


@given(damaged("vars:1-2+values:b,1=2"), damaged("1-7 | 8-15\n1,2 / 3"))
def test_damaged_patterns_of_rules_and_catalogues_give_values_or_errors(folder, pattern, catalogue):
    (folder / "catalogue").write_bytes(catalogue.encode())
    with suppress(InputError):
        read_partitions(folder / "catalogue", TilePuzzle.parse("15-puzzle"))
    with suppress(InputError):
        defined(folder / "a.psvn", PSVN).of_patterns("", [pattern])

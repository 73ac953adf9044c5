"""Plain models of the puzzles, with states as tuples, and definitions of them as text."""

import heapq
import itertools
import json
import random
from collections import Counter, defaultdict


def distances(goals, moves):
    """To a goal, by Dijkstra's method. `moves` gives the states that lead to a state, with the costs."""
    found, queue = {}, [(0, goal) for goal in goals]
    while queue:
        distance, state = heapq.heappop(queue)
        if state not in found:
            found[state] = distance
            for other, cost in moves(state):
                if other not in found:
                    heapq.heappush(queue, (distance + cost, other))
    return found


def histogram(found):
    counts = Counter(found.values())
    return tuple(counts[distance] for distance in range(max(counts) + 1))


def pancake_moves(stack):
    return {str(count): stack[:count][::-1] + stack[count:] for count in range(2, len(stack) + 1)}


def burnt_moves(stack):
    return {
        str(count): tuple(-each for each in stack[:count][::-1]) + stack[count:] for count in range(1, len(stack) + 1)
    }


def ring_moves(run):
    def moves(ring):
        found = {}
        for start in range(len(ring)):
            places, after = [(start + step) % len(ring) for step in range(run)], list(ring)
            for place, source in zip(places, places[::-1], strict=True):
                after[place] = ring[source]
            found[str(start)] = tuple(after)
        return found

    return moves


def hanoi_moves(pegs):
    def moves(state):
        return {
            f"{peg}>{target}": (*state[:disc], target, *state[disc + 1 :])
            for disc, peg in enumerate(state)
            for target in range(pegs)
            if target != peg and not {peg, target} & set(state[:disc])
        }

    return moves


def turns(size):
    return [tuple((place + turn) % size for place in range(size)) for turn in range(size)]


MODELS = {
    "pancake:7": ([tuple(range(7))], pancake_moves),
    "burnt-pancake:5": ([tuple(range(1, 6))], burnt_moves),
    "topspin:8,4": (turns(8), ring_moves(4)),
    "topspin:7,3": (turns(7), ring_moves(3)),
    "topspin:8,3": (turns(8), ring_moves(3)),
    "hanoi:4,7": ([(3,) * 7], hanoi_moves(4)),
    "hanoi:3,9": ([(2,) * 9], hanoi_moves(3)),
    "hanoi:5,6": ([(4,) * 6], hanoi_moves(5)),
}


def solved_model(name):
    goals, moves = MODELS[name]
    return distances(goals, lambda state: ((after, 1) for after in moves(state).values()))


def shuffling_psvn(size, moves, goals):
    rules = [
        " ".join(f"x{n}" for n in range(size)) + " => " + " ".join(f"x{n}" for n in move) + f" LABEL m{name}"
        for name, move in moves.items()
    ]
    return "\n".join([str(size), f"{size} " * size, *rules, *("GOAL " + " ".join(map(str, goal)) for goal in goals)])


def random_rules(seed):
    """PSVN text, every state's moves as `(label, state, cost)`, and the goal states."""
    generator = random.Random(seed)
    count, size, rules = generator.randint(3, 5), generator.randint(2, 4), []
    values, dearest = list(map(str, range(size))), generator.choice([1, 3, 900, 10**6])
    for number in range(generator.randint(4, 14)):
        left = generator.choices(["-", "A", "B", *values], [3 * size, size, size, *[2] * size], k=count)
        right = [generator.choice(["-", "-", *sorted(set(left) & {"A", "B"}), generator.choice(values)]) for _ in left]
        rules.append((left, right, f"r{number}", generator.randint(dearest == 1, dearest)))
    goals = [generator.choices(["-", *values], k=count) for _ in range(generator.randint(1, 2))]

    def bindings(side, state):
        bound = {}
        fits = all(
            term == "-" or value == (int(term) if term.isdigit() else bound.setdefault(term, value))
            for term, value in zip(side, state, strict=True)
        )
        return bound if fits else None

    moves = {state: [] for state in itertools.product(range(size), repeat=count)}
    for state, (left, right, label, cost) in itertools.product(moves, rules):
        if (bound := bindings(left, state)) is not None:
            after = (
                old if term == "-" else int(term) if term.isdigit() else bound[term]
                for term, old in zip(right, state, strict=True)
            )
            moves[state].append((label, tuple(after), cost))
    lines = [f"{' '.join(left)} => {' '.join(right)} LABEL {label} COST {cost}" for left, right, label, cost in rules]
    text = "\n".join([str(count), f"{size} " * count, *lines, *("GOAL " + " ".join(goal) for goal in goals)])
    return text, moves, [state for state in moves if any(bindings(goal, state) is not None for goal in goals)]


def backwards(moves):
    sources = defaultdict(list)
    for state, options in moves.items():
        for _, after, cost in options:
            sources[after].append((state, cost))
    return sources.__getitem__


def random_twisty(seed):
    """A KPuzzle, its moves as functions with all their powers, and its goal. A state is `(piece, twist)` by slot."""
    generator = random.Random(seed)
    sizes = generator.choice([[(4, 3)], [(5, 2)], [(3, 3), (3, 2)], [(6, 1)], [(4, 1), (2, 4)], [(3, 4), (3, 1)]])
    starts = list(itertools.accumulate((size for size, _ in sizes), initial=0))
    pattern, moves, moduli = {}, {name: {} for name in "ABC"[: generator.randint(2, 3)]}, []
    for orbit, (size, twists) in enumerate(sizes):
        pieces = generator.choice([list(range(size)), list(range(size)), generator.choices(range(size), k=size)])
        own = [generator.choice([1, 2, 2, 4] if twists == 4 else [twists] * 6 + [1]) for _ in range(size)]
        moduli += own
        pattern[f"O{orbit}"] = {
            "pieces": pieces,
            "orientation": generator.choices(range(twists), k=size),
            "orientationMod": [own[each] for each in pieces],
        }
        for move in moves.values():
            first, second = generator.sample(range(size), 2)
            order = (
                generator.sample(range(size), size)
                if generator.random() < 0.6
                else [{first: second, second: first}.get(n, n) for n in range(size)]
            )
            move[f"O{orbit}"] = {"permutation": order, "orientationDelta": generator.choices(range(twists), k=size)}

    def apply(move, state):
        after = []
        for start, part in zip(starts, move.values(), strict=False):
            for source, delta in zip(part["permutation"], part["orientationDelta"], strict=True):
                piece, twist = state[start + source]
                after.append((piece, (twist + delta) % moduli[start + piece]))
        return tuple(after)

    def neighbours(state):
        for move in moves.values():
            after = apply(move, state)
            while after != state:
                yield after, 1
                after = apply(move, after)

    def as_pattern(state):
        parts = (zip(*state[first:stop], strict=True) for first, stop in itertools.pairwise(starts))
        return {
            name: {"pieces": list(pieces), "orientation": list(twists)}
            for name, (pieces, twists) in zip(pattern, parts, strict=True)
        }

    goal = tuple(
        (piece, twist % moduli[start + piece])
        for start, part in zip(starts, pattern.values(), strict=False)
        for piece, twist in zip(part["pieces"], part["orientation"], strict=True)
    )
    orbits = [
        {"orbitName": f"O{n}", "numPieces": size, "numOrientations": twists} for n, (size, twists) in enumerate(sizes)
    ]
    return (
        json.dumps({"orbits": orbits, "defaultPattern": pattern, "moves": moves}, indent=1),
        neighbours,
        goal,
        as_pattern,
    )


# Kociemba's tables of the face turns: corners and edges, each with their twists.
_FACE_TURNS = {
    "U": ("30124567", "00000000", "3012456789ab", "000000000000"),
    "R": ("41207563", "20011002", "8123b56749a0", "000000000000"),
    "F": ("15230467", "12002100", "0923486715ab", "010001001100"),
    "D": ("01235674", "00000000", "0123567489ab", "000000000000"),
    "L": ("02634157", "01200210", "01a34597826b", "000000000000"),
    "B": ("01374526", "00120021", "012b456a8937", "000100010011"),
}


def cube_kpuzzle():
    def part(places, twists):
        return {"permutation": [int(each, 16) for each in places], "orientationDelta": list(map(int, twists))}

    sizes = {"CORNERS": (8, 3), "EDGES": (12, 2)}
    return json.dumps(
        {
            "orbits": [
                {"orbitName": name, "numPieces": size, "numOrientations": twists}
                for name, (size, twists) in sizes.items()
            ],
            "defaultPattern": {
                name: {"pieces": list(range(size)), "orientation": [0] * size} for name, (size, _) in sizes.items()
            },
            "moves": {
                face: {"CORNERS": part(*rows[:2]), "EDGES": part(*rows[2:])} for face, rows in _FACE_TURNS.items()
            },
        }
    )


def corners_tws():
    """There a move lists each twist at the slot that its piece comes from."""
    lines = ["Name corners", "Set C 8 3", "Solved", "C", "1 2 3 4 5 6 7 8", "End"]
    for face, (places, twists, _, _) in _FACE_TURNS.items():
        by_source = (twists[places.index(str(source))] for source in range(8))
        lines += [f"Move {face}", "C", " ".join(str(int(each) + 1) for each in places), " ".join(by_source), "End"]
    return "\n".join(lines)

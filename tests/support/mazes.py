"""Random small mazes, and a brute force for them that shares nothing with the product."""

import heapq

STEPS = ((-1, 0), (1, 0), (0, 1), (0, -1))


def random_rows(generator, width, height, dots, ghosts=0, capsules=0, walls=0.25):
    """With no border, and perhaps with parts cut off."""
    symbols = list("P" + "." * dots + "G" * ghosts + "o" * capsules)
    symbols += ["%" if generator.random() < walls else " " for _ in range(width * height - len(symbols))]
    generator.shuffle(symbols)
    return ["".join(symbols[row * width : (row + 1) * width]) for row in range(height)]


def random_costs(generator):
    return generator.choice([(1, 1, 1, 1), tuple(generator.randint(1, 5) for _ in range(4))])


def least_cost(rows, mode="still", costs=(1, 1, 1, 1)):
    """Dijkstra's algorithm over whole positions. None if no route wins."""
    cells = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row) if symbol != "%"}

    def having(wanted):
        return tuple(cell for cell, symbol in cells.items() if symbol == wanted)

    def around(cell):
        return [(cell[0] + down, cell[1] + right) for down, right in STEPS]

    distances = {}
    for source in cells if mode == "chase" else ():
        distances[source] = known = {source: 0}
        for cell in (queue := [source]):
            for other in around(cell):
                if other in cells and other not in known:
                    known[other] = known[cell] + 1
                    queue.append(other)

    def chased(ghost, target):
        known = distances[target]
        return min(filter(known.__contains__, around(ghost)), key=known.get) if ghost in known else ghost

    heap, seen = [(0, (having("P")[0], having("."), having("o"), () if mode == "ignore" else having("G"), 0))], set()
    while heap:
        cost, state = heapq.heappop(heap)
        if state in seen:
            continue
        seen.add(state)
        here, dots, capsules, ghosts, safe_moves = state
        if not dots:
            return cost
        for cell, price in zip(around(here), costs, strict=True):
            if cell not in cells:
                continue
            left, others = (tuple(each for each in group if each != cell) for group in (dots, ghosts))
            if mode == "chase" and left:
                others = tuple(moved for ghost in others if (moved := chased(ghost, cell)) != cell)
            if len(others) == len(ghosts) or safe_moves or cell in capsules:
                timer = 0 if not others else 40 if cell in capsules else max(safe_moves - 1, 0)
                uneaten = tuple(each for each in capsules if each != cell and others)
                heapq.heappush(heap, (cost + price, (cell, left, uneaten, others, timer)))
    return None

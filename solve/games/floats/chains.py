"""Solves the Markov chain on the items, one strongly connected component at a time. Nothing here need be trusted."""

from pdbgen.kernels.compiling import helper, reduction, subroutine
from pdbgen.kernels.intrinsics import Pointer, nanoseconds, scrambled, shifted
from solve.games.floats.workspace import MOST_DENSE, Work

_USUALLY_DENSE = 64
_MOST_RESTARTS, _MOST_ITERATIONS = 12, 400
_UNSEEN, _DONE = -1, 1 << 30


@subroutine
def find_components(work: Work) -> None:
    """Tarjan's algorithm. Afterwards `places` gives each row's place in `sequence`."""
    numbers, lowest, cursors, path, stack = work.places, work.lowest, work.cursors, work.queue, work.missing
    rows, seen, stacked, listed = work.rows, 0, 0, 0
    for item in range(rows + work.payoff_count):
        numbers[item] = _UNSEEN if item < rows else _DONE
    work.component_count = 0
    for root in range(rows):
        path[0], depth = root, int(numbers[root] == _UNSEEN)
        while depth:
            row = path[depth - 1]
            if numbers[row] == _UNSEEN:
                numbers[row], lowest[row], cursors[row], stack[stacked] = seen, seen, work.first_terms[row], row
                seen, stacked = seen + 1, stacked + 1
            term, least = cursors[row] + 0, lowest[row]
            while term < work.first_terms[row + 1] and numbers[work.term_items[term]] != _UNSEEN:
                least = min(least, numbers[work.term_items[term]])
                term += 1
            cursors[row], lowest[row] = term + 1, least
            if term < work.first_terms[row + 1]:
                path[depth] = work.term_items[term]
                depth += 1
                continue
            depth -= 1
            if least < numbers[row]:
                lowest[path[depth - 1]] = min(lowest[path[depth - 1]], least)
                continue
            while numbers[row] != _DONE:
                stacked -= 1
                numbers[stack[stacked]], work.sequence[listed] = _DONE, stack[stacked]
                listed += 1
            work.component_ends[work.component_count] = listed
            work.component_count += 1
    for place in range(rows):
        numbers[work.sequence[place]] = place


@subroutine
def solve_chain(work: Work, values: Pointer, bonus: float, tolerance: float) -> bool:
    """Makes each row the mean of its successors plus `bonus` times its cost. False if some play never ends."""
    first = 0
    for component in range(work.component_count):
        size = work.component_ends[component] - first
        if size == 1:
            if not _solve_row(work, work.sequence[first] + 0, values, bonus):
                return False
        elif not _solve_component(work, first, size, values, bonus, tolerance):
            return False
        first += size
    return True


@helper
def _solve_row(work: Work, row: int, values: Pointer, bonus: float) -> bool:
    total, leaving = bonus * work.costs[row], 0.0
    for term in range(work.first_terms[row], work.first_terms[row + 1]):
        if work.term_items[term] != row:
            total += work.term_chances[term] * values[work.term_items[term]]
            leaving += work.term_chances[term]
    values[row] = total / leaving
    return leaving > 0


@subroutine
def _solve_component(work: Work, first: int, size: int, values: Pointer, bonus: float, tolerance: float) -> bool:
    solution, constants, terms, can_leave = work.vectors, shifted(work.vectors, size + 1), 0, False
    for place in range(size):
        row = work.sequence[first + place]
        work.near_first[place], solution[place], constant = terms, values[row], bonus * work.costs[row]
        for term in range(work.first_terms[row], work.first_terms[row + 1]):
            item, chance = work.term_items[term], work.term_chances[term]
            is_inside = 0 <= work.places[item] - first < size
            work.near_places[terms], work.near_chances[terms] = work.places[item] - first if is_inside else size, chance
            constant += 0.0 if is_inside else chance * values[item]
            can_leave |= not is_inside
            terms += 1
        constants[place] = constant
    work.near_first[size] = terms
    if not can_leave:
        return False
    if size <= _USUALLY_DENSE or not _iterate(work, size, tolerance):
        if size > MOST_DENSE:
            return False
        _eliminate(work, size)
    for place in range(size):
        values[work.sequence[first + place]] = solution[place]
    return True


@subroutine
def _eliminate(work: Work, size: int) -> None:
    """A pivot is the sum of the chances of moving on, so nothing is subtracted and a tiny exit keeps its digits."""
    solution, stride = work.vectors, size + 2
    for place in range(size):
        row = shifted(work.matrix, place * stride)
        for column in range(stride):
            row[column] = 0
        for term in range(work.near_first[place], work.near_first[place + 1]):
            row[work.near_places[term]] += work.near_chances[term]
        row[size + 1] = work.vectors[size + 1 + place]
    for place in range(size):
        pivot, onward = shifted(work.matrix, place * stride), 0.0
        for column in range(place + 1, size + 1):
            onward += pivot[column]
        for column in range(place + 1, stride):
            pivot[column] /= onward
        for later in range(place + 1, size):
            row = shifted(work.matrix, later * stride)
            share = row[place]
            for column in range(place + 1, stride if share else 0):
                row[column] += share * pivot[column]
    for place in range(size - 1, -1, -1):
        row = shifted(work.matrix, place * stride)
        total = row[size + 1]
        for column in range(place + 1, size):
            total += row[column] * solution[column]
        solution[place] = total


@subroutine
def _sweep(work: Work, size: int, start: Pointer, scratch: Pointer, constant_share: float, change: Pointer) -> None:
    """What a Gauss-Seidel sweep from `start` adds to it. `scratch` gets where the sweep ends."""
    first, places, chances = work.near_first, work.near_places, work.near_chances
    constants = shifted(work.vectors, size + 1)
    for place in range(size):
        scratch[place] = start[place]
    scratch[size] = 0
    for place in range(size):
        total, term = constant_share * constants[place], first[place] + 0
        while term < first[place + 1]:  # a range would be unrolled for long rows, which slows the usual short ones
            total += chances[term] * scratch[places[term]]
            term += 1
        scratch[place] = total
    for place in range(size):
        change[place] = scratch[place] - start[place]


@reduction
def _dot(left: Pointer, right: Pointer, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += left[place] * right[place]
    return total


@subroutine
def _iterate(work: Work, size: int, tolerance: float) -> bool:
    """Until a sweep changes nothing by more than the tolerance. BiCGSTAB finds each correction."""
    solution, residual, scratch = work.vectors, _vector(work, size, 2), _vector(work, size, 3)
    for restart in range(_MOST_RESTARTS):
        _sweep(work, size, solution, scratch, 1.0, residual)
        is_done = True
        for place in range(size):
            is_done &= abs(residual[place]) <= tolerance
        if is_done or nanoseconds() > work.deadline:
            for place in range(size):
                solution[place] = scratch[place]
            return is_done
        _correct(work, size, tolerance, restart)
    return False


@helper
def _vector(work: Work, size: int, number: int) -> Pointer:
    return shifted(work.vectors, number * (size + 1))


@subroutine
def _correct(work: Work, size: int, tolerance: float, seed: int) -> None:
    """The system's matrix is minus the change that a sweep without constants makes."""
    residual, scratch, shadow = _vector(work, size, 2), _vector(work, size, 3), _vector(work, size, 4)
    direction, moved, bent = _vector(work, size, 5), _vector(work, size, 6), _vector(work, size, 7)
    correction = _vector(work, size, 8)
    for place in range(size):
        shadow[place], direction[place], correction[place] = (
            1 + (scrambled(seed << 32 | place) & 255),
            residual[place],
            0,
        )
    overlap = _dot(shadow, residual, size)
    enough = min(size * (tolerance / 8) ** 2, _dot(residual, residual, size) / 100)  # a few rows may hold all of it
    for _ in range(_MOST_ITERATIONS):
        _sweep(work, size, direction, scratch, 0.0, moved)
        stride = -overlap / _dot(shadow, moved, size)
        if not abs(stride) < 1e30 or nanoseconds() > work.deadline:
            break
        for place in range(size):
            residual[place] += stride * moved[place]
            correction[place] += stride * direction[place]
        _sweep(work, size, residual, scratch, 0.0, bent)
        smoothing = -_dot(bent, residual, size) / _dot(bent, bent, size)
        if not abs(smoothing) < 1e30:
            break
        for place in range(size):
            correction[place] += smoothing * residual[place]
            residual[place] += smoothing * bent[place]
        if _dot(residual, residual, size) <= enough:
            break
        earlier, overlap = overlap, _dot(shadow, residual, size)
        carried = overlap / earlier * stride / smoothing
        for place in range(size):
            direction[place] = residual[place] + carried * (direction[place] + smoothing * moved[place])
    for place in range(size):
        work.vectors[place] += correction[place]

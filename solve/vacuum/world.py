"""The vacuum world for the belief search. A state has a bit for each dirty square, and its top byte is the agent's."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper, routine
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, shifted
from pdbgen.kernels.structs import Int64s, Struct, struct, struct_at
from solve.belief.problem import Model
from solve.belief.world import ACTIONS, BOUND, NEVER, OUTCOMES, World

if TYPE_CHECKING:
    from solve.vacuum.problem import VacuumProblem

_NAMES = ("l", "r", "u", "d", "suck")
_LEFT, _RIGHT, _UP, _DOWN, _SUCK = range(5)
_AGENT_SHIFT = 56
_DIRT_MASK = (1 << _AGENT_SHIFT) - 1


@struct
class Room(Struct):
    width: int
    targets: Int64s
    """`[square, move]`: where it leads, which at a wall is the square itself."""
    rows: Int64s
    columns: Int64s
    """Of each square."""
    erratic: int
    """A bit for each move."""
    senses_position: int
    senses_dirt: int


@helper
def _agent(room: Room, state: Pointer) -> int:
    return int(state[room.width - 1] >> _AGENT_SHIFT & 255)


@helper
def _travel(here: int, least: int, most: int, erratic: int) -> int:
    """Steps along one axis to reach both extremes. `erratic` has 1 for the step towards the least and 2 for the other.

    Each erratic step must be retraced to clean up after it.
    """
    back, on = here - least, most - here
    if erratic == 3:
        return NEVER if back + on else 0
    if erratic:
        return back + on + (back if erratic == 1 else on)
    return back + on + min(back, on)


@routine(BOUND)
def _bound(facts: int, state: Pointer) -> int:
    """A suck for each dirty square, and the moves to arrive at each or to span them all."""
    room = struct_at(Room, facts)
    agent, dirty, elsewhere = _agent(room, state), 0, 0
    top = bottom = room.rows[agent]
    left = right = room.columns[agent]
    for word in range(room.width):
        dirt = state[word] & _DIRT_MASK if word == room.width - 1 else state[word]
        while dirt:
            square = 64 * word + lowest_bit(dirt)
            dirt &= dirt - 1
            dirty, elsewhere = dirty + 1, elsewhere + (square != agent)
            top, bottom = min(top, room.rows[square]), max(bottom, room.rows[square])
            left, right = min(left, room.columns[square]), max(right, room.columns[square])
    across = _travel(room.columns[agent], left, right, room.erratic & 3)
    along = _travel(room.rows[agent], top, bottom, room.erratic >> 2)
    return min(dirty + max(elsewhere, across + along), NEVER)


@routine(ACTIONS)
def _actions(facts: int, state: Pointer, depth: int, out: Pointer) -> int:
    for action in range(_SUCK + 1):
        out[action] = action
    return _SUCK + 1


@routine(OUTCOMES)
def _outcomes(facts: int, state: Pointer, action: int, depth: int, out: Pointer) -> int:
    room = struct_at(Room, facts)
    agent, last = _agent(room, state), room.width - 1
    target = agent if action == _SUCK else room.targets[4 * agent + action]
    word, bit = agent >> 6, 1 << (agent & 63)
    count = 2 if target != agent and room.erratic >> action & 1 and not state[word] & bit else 1
    for outcome in range(count):
        following = shifted(out, outcome * (room.width + 1) + 1)
        for each in range(room.width):
            following[each] = state[each]
        following[last] ^= (agent ^ target) << _AGENT_SHIFT
        if action == _SUCK:
            following[word] &= ~bit
        elif outcome < count - 1:
            following[word] |= bit
        is_dirty = following[target >> 6] >> (target & 63) & 1
        out[outcome * (room.width + 1)] = 2 * target * room.senses_position + is_dirty * room.senses_dirt
    return count


def model_of(problem: VacuumProblem) -> Model:
    squares = np.arange(problem.rows * problem.columns)
    width, (rows, columns) = (len(squares) + 8 + 63) // 64, np.divmod(squares, problem.columns)
    steps = (
        -1 * (columns > 0),
        columns < problem.columns - 1,
        -problem.columns * (rows > 0),
        problem.columns * (rows < problem.rows - 1),
    )
    room = Room.of(
        width=width,
        targets=np.stack([squares + step for step in steps], axis=1),
        rows=rows,
        columns=columns,
        erratic=sum(1 << _NAMES.index(move) for move in problem.erratic),
        senses_position="position" in problem.sensors,
        senses_dirt="dirt" in problem.sensors,
    )
    burdens = np.array([-1] * (width - 1) + [_DIRT_MASK], np.int64)
    routines = {"bound": _bound, "actions": _actions, "outcomes": _outcomes}
    world = World.of(facts=room, width=width, most_rows=len(_NAMES), has_burdens=True, burdens=burdens, **routines)

    def percept_name(percept: int) -> str:
        sensed = {"position": f"at {percept >> 1}", "dirt": "dirty" if percept & 1 else "clean"}
        return " ".join(sensed[sensor] for sensor in problem.sensors) or "nothing"

    def state_name(words: NDArray[np.int64]) -> str:
        bits = int.from_bytes(words.astype("<i8").tobytes(), "little")
        return (
            f"at {bits >> 64 * width - 8} with dirt on {[square for square in squares.tolist() if bits >> square & 1]}"
        )

    codes = {name: code for code, name in enumerate(_NAMES)}
    return Model(world, _initial(problem, width), _NAMES.__getitem__, codes.get, percept_name, state_name)


def _initial(problem: VacuumProblem, width: int) -> NDArray[np.int64]:
    squares = problem.rows * problem.columns
    if problem.dirt == "unknown":
        dirt = np.arange(1 << squares)[::-1, None]
    else:
        masks = (
            [sum(1 << square for square in problem.dirt)]
            if isinstance(problem.dirt, tuple)
            else [1 << square for square in reversed(range(squares))]
        )
        dirt = np.frombuffer(b"".join(mask.to_bytes(8 * width, "little") for mask in masks), "<i8").reshape(-1, width)
    states = np.repeat(dirt, len(problem.start), axis=0).astype(np.int64)
    states[:, -1] |= np.tile(np.array(problem.start) << _AGENT_SHIFT, len(dirt))
    return states

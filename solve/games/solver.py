"""Games on one worker. A problem is a `Game`, or the number of a random one or of the first of a bundle."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from solve.bundles import Packed, Tally
from solve.games.algorithms import GaveUpError
from solve.games.answers import Arbiter, as_floats
from solve.games.game import NO_CHOICE, Game
from solve.games.generating import RandomGames
from solve.games.results import GameResult
from solve.games.shapes import Shape
from solve.resident import ResidentSolver, Task
from solve.results import Result, Status


@dataclass(frozen=True)
class Terms:
    algorithm: str
    algorithm_seed: int
    wants_exact: bool
    shape: Shape | None
    """This and the rest are for random games."""
    seed: int
    start: int
    bundles: range | None


def game_solver(terms: Terms, timeout: float | None) -> ResidentSolver:
    return ResidentSolver(_Engine(terms), timeout)


class _Engine:
    def __init__(self, terms: Terms) -> None:
        """Solving a game now loads what the algorithm needs, so that no instance is charged for that."""
        self._terms, self._arbiter = terms, Arbiter()
        self._random = terms.shape and RandomGames(terms.shape, terms.seed)
        if self._random and terms.bundles:
            self._random.solved(range(0), 0)
        else:
            self._arbiter.answer(Game.lone_sink(), terms.algorithm, 0, terms.wants_exact)

    def stop(self) -> None:
        self._arbiter.stop()

    def solve(self, task: Task) -> Result:
        if self._random and (bundles := self._terms.bundles):
            numbers = range(task.problem, min(task.problem + bundles.step, bundles.stop))
            return self._solve_many(self._random, numbers, task.timeout).as_bundle()
        return self._solve_one(task)

    def _solve_one(self, task: Task) -> GameResult:
        terms = self._terms
        game = replace(self._random.game(task.problem), start=terms.start) if self._random else task.problem
        task.began = time.monotonic_ns()
        self._arbiter.deadline = task.deadline
        try:
            answer = self._arbiter.answer(game, terms.algorithm, terms.algorithm_seed, terms.wants_exact)
        except TimeoutError:
            return GameResult(task.name, "timeout", seconds=task.seconds, message=f"no answer within {task.timeout} s")
        except GaveUpError as error:
            return GameResult(task.name, "gave-up", seconds=task.seconds, message=str(error))
        values, bound = answer.values[: game.shown], answer.error_bound
        if terms.wants_exact:
            values = list(map(str, values))
        elif not bound:
            values, bound = as_floats(values)
        strategies = _strategies(answer.choices[: game.shown], game.choice_offsets())
        figures = values[game.start], values, bound, answer.above_half
        status: Status = "gave-up" if answer.above_half is None else "solved"
        message = "the values are proved, but the start is too near 1/2 to decide at this size" * (status != "solved")
        return GameResult(task.name, status, *figures, True, strategies, answer.steps, task.seconds, message or None)

    def _solve_many(self, games: RandomGames, numbers: range, timeout: float | None) -> Packed:
        """Arrays become text a whole bundle at a time, because this part holds the GIL."""
        began, start = time.perf_counter(), self._terms.start
        outcomes, values, choices = games.solved(numbers, start)
        each, is_solved = round((time.perf_counter() - began) / len(numbers), 7), outcomes["above_half"] >= 0
        columns = {
            "id": [b'"%d"' % number for number in numbers],
            "status": b'"solved"',
            "value": _cells(values[:, start]),
            "values": _rows(_text(values)),
            "error_bound": _cells(outcomes["error_bound"]),
            "above_half": _cells(outcomes["above_half"] > 0),
            "optimal": b"true",
            "solution": _rows(_text(choices).replace(b"%d" % NO_CHOICE, b"null")),
            "steps": _cells(outcomes["steps"]),
            "seconds": orjson.dumps(each),
            "message": b"null",
        }
        forms = {"values": b"[%b]", "solution": b"[%b]"}
        parts = (
            b'"%b":%b' % (name.encode(), cells if isinstance(cells, bytes) else forms.get(name, b"%b"))
            for name, cells in columns.items()
        )
        form, varying = b"{%b}\n" % b",".join(parts), (cells for cells in columns.values() if isinstance(cells, list))
        lines, solved = list(map(form.__mod__, zip(*varying, strict=True))), int(is_solved.sum())
        tally = Tally(effort=int(outcomes["steps"][is_solved].sum()), seconds=each * solved)
        tally.statuses.update({"solved": solved} if solved else {})
        for place in np.flatnonzero(~is_solved).tolist():
            result = self._solve_one(Task(str(numbers[place]), numbers[place], {}, each, timeout))
            lines[place] = orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE)
            tally.add([result])
        return Packed(b"".join(lines), GameResult, tally)


def _text(array: NDArray[Any]) -> bytes:
    return orjson.dumps(np.ascontiguousarray(array), option=orjson.OPT_SERIALIZE_NUMPY)


def _cells(column: NDArray[Any]) -> list[bytes]:
    return _text(column)[1:-1].split(b",")


def _rows(table: bytes) -> list[bytes]:
    return table[2:-2].split(b"],[")


def _strategies(choices: NDArray[np.int32], offsets: NDArray[np.int32]) -> list[Any]:
    named = (choices - offsets).astype(object)
    named[choices == NO_CHOICE] = None
    return list(named.tolist())

"""Catches boards that are meant for another goal than the one in force."""

from collections.abc import Sequence

from pdbgen.errors import InputError
from pdbgen.tiles.grid import MOVES, OFF_BOARD
from pdbgen.tiles.puzzle import TilePuzzle, named_goals
from solve.kind import Instance

FEW_MOVES = 10
ADVICE = "Add --goal blank-last or --goal snail, or --goal blank-first to keep the default (goal= in Python)"


def has_rival_goal(puzzle: TilePuzzle) -> bool:
    """Whether blank-first and blank-last reach the same boards, so that the wrong one gives a plausible cost."""
    return puzzle.is_solvable(named_goals(puzzle.grid)["blank-last"])


def refuse_other_goal(puzzle: TilePuzzle, sample: Sequence[Instance]) -> None:
    for instance in sample:
        if instance.doubt is not None:
            raise InputError(f"{instance.doubt}, which points to another goal than blank-first. {ADVICE}")
    boards = [instance.problem for instance in sample if instance.error is None]
    for other in puzzle.with_other_goals():
        if boards and puzzle.is_solvable(other.goal) and all(_is_near(other, puzzle, board) for board in boards):
            raise InputError(
                f"every board is within {FEW_MOVES} moves of the {other.goal_name} goal, which is not the default. "
                f"Add --goal {other.goal_name}, or --goal blank-first to keep the default (goal= in Python)"
            )


def _is_near(other: TilePuzzle, default: TilePuzzle, board: bytes) -> bool:
    return other.manhattan(board) < default.manhattan(board) and _is_within(other, board, FEW_MOVES, None)


def _is_within(puzzle: TilePuzzle, board: bytes, moves: int, undoing: int | None) -> bool:
    if board == puzzle.goal:
        return True
    return puzzle.manhattan(board) <= moves and any(
        _is_within(puzzle, puzzle.play(board, MOVES[move]), moves - 1, 3 - move)
        for move, cell in enumerate(puzzle.grid.neighbours[board.index(0)])
        if cell != OFF_BOARD and move != undoing
    )


def why_unsolvable(puzzle: TilePuzzle) -> str:
    """There are two classes of boards, so a goal outside this one's class solves every board that it does not."""
    others = [f"--goal {other.goal_name}" for other in puzzle.with_other_goals() if not puzzle.is_solvable(other.goal)]
    advice = f"{' or '.join(others)} would solve it" if others else "no other named goal would solve it"
    return f"the board has the wrong parity for the goal {puzzle.goal_name}; {advice}"

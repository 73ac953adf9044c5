"""How well search sizes, solution costs and batch times are predicted, on fresh instances."""

import argparse
import statistics
import time

import numpy as np

import cluster
import pdbgen
import solve
from pdbgen.events import Notice, Progress
from solve import batches, planning

from harness import PDBGEN, numbered_boards, report, run

_DOMAINS = (
    ("15-puzzle", "manhattan", 2),
    ("15-puzzle", "5-5-5", 2),
    ("24-puzzle", "6-6-6-6", 2),
    ("rubik", "small", 1),
)


def _random(puzzle: str, count: int, seed: int, *more: object) -> list[str]:
    return run(PDBGEN, "generate", puzzle, "--count", count, "--seed", seed, *more).output.splitlines()


def _median_error(guesses: list[float], truths: list[float]) -> float:
    return statistics.median(abs(guess / truth - 1) for guess, truth in zip(guesses, truths, strict=True))


def talk_claims(options: argparse.Namespace) -> None:
    """On 8-puzzles without pruning, as in the talk, eight moves past the first bound."""
    boards = _random("8-puzzle", 100, options.seed)
    for heuristic in ("manhattan", "relaxed-adjacency", "out-of-place"):
        handle, asked = (
            pdbgen.load("8-puzzle", heuristic),
            {"heuristic": heuristic, "pruning": False, "goal": "blank-first"},
        )
        rows = [
            next(
                solve.predict("8-puzzle", [board], bound=handle(board) + 8, compare=True, budget=10**6, **asked)
            ).comparison
            for board in boards
        ]
        last = [{figure.model: figure for figure in row} for row in rows]
        truths = [each["hybrid"].true_nodes for each in last]
        errors = {
            model: _median_error([each[model].nodes for each in last], truths)
            for model in ("textbook", "korf", "hybrid")
        }
        figure = ", ".join(f"{model} {error:.1%}" for model, error in errors.items())
        report(f"`{heuristic}`: median error", figure, "hybrid least", min(errors, key=errors.get) == "hybrid")
        raised = sum(each["hybrid"].branching_reduction < 0 for each in last)
        report(
            "Instances whose fitted branching factor is above brute force's",
            f"{raised} of {len(last)}",
            "some",
            raised > 0,
        )
        counts = [each.nodes for each in solve.predict("8-puzzle", boards, bound=16, model="exact", **asked)]
        guesses = [each.nodes for each in solve.predict("8-puzzle", boards, bound=16, model="kre", **asked)]
        single = statistics.median(
            max(guess / count, count / guess) for guess, count in zip(guesses, counts, strict=True)
        )
        figure = f"{sum(guesses) / sum(counts):.2f}x the mean; for one instance, off by a median factor of {single:.1f}"
        report("`kre` at bound 16", figure, "misleads for one", single > 1.5)


def model_errors(options: argparse.Namespace) -> None:
    """The target is each instance's first iteration of over 17 million nodes. No model may count it."""
    trials = [(model, ahead) for model in ("hybrid", "damped") for ahead in (1, 3)] + [("sampling", 1), ("auto", 1)]
    with cluster.connect() as pool:
        for puzzle, heuristic, step in _DOMAINS:
            pdbgen.build(puzzle, heuristic)
            handle, truths, figures = pdbgen.load(puzzle, heuristic), [], {trial: [] for trial in trials}
            for state in _random(puzzle, 20, options.seed):

                def figure(
                    bound: int, state: str = state, puzzle: str = puzzle, heuristic: str = heuristic, **more: object
                ):
                    return next(
                        solve.predict(puzzle, [state], bound=bound, heuristic=heuristic, pool=pool, whole=True, **more)
                    ).figure

                bound = handle(state)
                while figure(bound, model="sampling", budget=10**6, seed=1).nodes < 1.7e7:
                    bound += step
                truths.append(figure(bound, model="exact").nodes)
                for model, ahead in trials:
                    figures[model, ahead].append(
                        figure(
                            bound,
                            model=model,
                            ahead=ahead,
                            **({} if model in ("auto", "sampling") else {"budget": 10**9}),
                        )
                    )
            errors = {trial: _median_error([each.nodes for each in found], truths) for trial, found in figures.items()}
            inside = sum(
                each.nodes_low <= truth <= each.nodes_high
                for each, truth in zip(figures["sampling", 1], truths, strict=True)
            )
            effort = statistics.median(
                each.effort / truth for each, truth in zip(figures["auto", 1], truths, strict=True)
            )
            text = "; ".join(
                f"{model}{f' {ahead} ahead' * (model in ('hybrid', 'damped'))} {error:.1%}"
                for (model, ahead), error in errors.items()
            )
            text += f", for {effort:.0%} of the nodes; {inside} of {len(truths)} intervals hold"
            report(f"`{puzzle}`, `{heuristic}`", text, "2% and 10%", errors["auto", 1] <= 0.02)


def solution_ranges(options: argparse.Namespace) -> None:
    easiest = list(numbered_boards(options.data / "korf-felner-easiest20.txt").values())[:10]
    for puzzle, heuristic, states in (
        ("15-puzzle", "manhattan", _random("15-puzzle", 20, options.seed)),
        ("24-puzzle", "6-6-6-6x7", easiest),
        ("rubik", "large", _random("rubik", 10, options.seed, "--walk", 18)),
        ("hanoi:4,14", "10-4", _random("hanoi:4,14", 8, options.seed)),
    ):
        guesses = list(solve.predict(puzzle, states, heuristic=heuristic, budget=10**7, workers=1))
        pairs = list(zip(guesses, solve.batch(puzzle, states, heuristic=heuristic, workers=1), strict=True))
        costs = sum(guess.cost_range[0] <= result.cost <= guess.cost_range[1] for guess, result in pairs)
        times = sum(guess.seconds_range[0] <= result.seconds <= guess.seconds_range[1] for guess, result in pairs)
        miss = statistics.mean(abs(guess.bound - result.cost) for guess, result in pairs)
        factor = np.exp(np.median([abs(np.log(guess.seconds / result.seconds)) for guess, result in pairs]))
        figure = f"cost off by {miss:.1f}, in range for {costs}; time off by {factor:.1f}x, in range for {times}"
        report(f"{len(states)} of `{puzzle}`, `{heuristic}`", figure)


def _watched(puzzle: str, states: list[str], heuristic: str) -> tuple[float, float, float, list[str]]:
    """The seconds that it took, what was predicted after a tenth of them, the trials' share, and the notices."""
    totals, notices, planner = [], [], planning.Planner()

    def listen(event: Notice | Progress) -> None:
        if isinstance(event, Notice):
            notices.append(event.text)
        elif event.seconds_left is not None:
            totals.append((time.perf_counter() - began, event.seconds_left))

    list(solve.batch(puzzle, states[:1], heuristic=heuristic, timeout=0.01))
    batches.Planner, began = lambda: planner, time.perf_counter()
    searched = sum(each.seconds for each in solve.batch(puzzle, states, heuristic=heuristic, listener=listen))
    batches.Planner, seconds = planning.Planner, time.perf_counter() - began
    return (
        seconds,
        next(now + left for now, left in totals if now >= seconds / 10),
        planner.trials_took / searched,
        notices,
    )


def batch_times(options: argparse.Namespace) -> None:
    for puzzle, heuristic, more, runs in (
        ("15-puzzle", "5-5-5", (), 9),
        ("24-puzzle", "6-6-6-6x7", ("--walk", 80), 9),
        ("rubik", "large", ("--walk", 15), 9),
        ("15-puzzle", "manhattan", ("--walk", 120), 1),
    ):
        figures = [_watched(puzzle, _random(puzzle, 1000, options.seed + n, *more), heuristic) for n in range(runs)]
        errors = [abs(predicted / seconds - 1) for seconds, predicted, _, _ in figures]
        text = f"median {statistics.median(errors):.0%}, worst {max(errors):.0%}"
        text += f", {sum(error <= 0.25 for error in errors)} of {runs} within; about {figures[0][0]:.0f} s each"
        share = max(each[2] for each in figures)
        is_met = max(errors) <= 0.25 and share < 0.02
        report(f"1,000 of `{puzzle}`, `{heuristic}`", f"{text}; trials {share:.1%}", "25%; 2%", is_met)


def heuristic_choice(options: argparse.Namespace) -> None:
    for heuristic in ("6-6-6-6", "6-6-6-6x7"):
        pdbgen.build("24-puzzle", heuristic)
    states = _random("24-puzzle", 300, options.seed, "--walk", 100)
    (own, _, share, notices), (usual, *_) = (_watched("24-puzzle", states, each) for each in ("auto", "6-6-6-6x7"))
    report("300 24-puzzles with `auto`", f"{own:.1f} s, trials {share:.1%}; `6-6-6-6x7` {usual:.1f} s. {notices[-1]}")

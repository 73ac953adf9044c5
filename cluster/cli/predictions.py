"""`pdbgen predict`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from cluster.cli import options
from cluster.cli.display import Display, printable, table_lines
from cluster.cli.kind_commands import KindCommand
from cluster.cli.printing import exit_status_for
from cluster.cli.site import Site

if TYPE_CHECKING:
    from solve.prediction.records import Figure, Prediction


@click.command(cls=KindCommand, example="pdbgen predict {kind} {file}")
@options.puzzle
@options.files
@click.option("--bound", type=int, metavar="F", help="The iteration's. Without it: the cost and the time to solve.")
@click.option(
    "--model", metavar="NAME", help="auto (the default), exact, textbook, korf, hybrid, damped, kre or sampling."
)
@click.option("--compare", is_flag=True, help="Show every model beside the true counts.")
@click.option(
    "--pruning/--no-pruning", default=True, help="Without: undo moves too, count the root, and finish the iteration."
)
@click.option("--whole", is_flag=True, help="Count on to the iteration's end after meeting the goal.")
@click.option("--ahead", type=int, metavar="K", help="How many iterations a fitted model looks ahead. Default: 1.")
@click.option("--budget", type=int, metavar="NODES", help="The most that a model generates. Default: 20000000.")
@click.option("--seed", type=int, metavar="S", help="For sampling. Default: 0.")
@options.timeout
@options.heuristic
@options.mirror
@options.folders
@options.running
@options.as_json
def predict(
    puzzle: str,
    files: tuple[str, ...],
    as_json: bool,
    **choices: Any,
) -> int:
    """Tell how large each search will be.

    It gives the nodes that an iteration of textbook IDA* generates. By default it uses the strongest stored preset.

    \b
    Examples:
      pdbgen predict 24-puzzle boards.txt --heuristic 6-6-6-6
      pdbgen predict 8-puzzle "1 5 0/6 2 4/3 8 7" --heuristic manhattan --bound 20 --no-pruning --compare
    """
    import orjson

    from solve.batches import require_timeout
    from solve.feed import Feed
    from solve.kind import Options
    from solve.kinds import open_puzzle
    from solve.predicting import predict_feed
    from solve.prediction.records import Question
    from solve.sources import sources_of

    site = Site.taken_from(choices)
    asked = {name: choices.pop(name) for name in Question.__dataclass_fields__}
    question = Question(**{name: value for name, value in asked.items() if value is not None})
    opened, sources, statuses = open_puzzle(puzzle, Options.of(**choices)), sources_of(files or ["-"]), set()
    require_timeout(site.timeout)
    with Display() as display, site.pool() as pool:
        display.say(f"predicting {opened.title}")
        feed, setting = (
            Feed.of_sources(opened, sources, display),
            site.setting(pool, display),
        )
        for ready in predict_feed(opened, feed, question, setting):
            statuses |= {each.status for each in ready if each.status}
            if as_json:
                display.print(b"\n".join(orjson.dumps(each.as_record()) for each in ready))
            else:
                display.print("\n".join(printable(line) for each in ready for line in _lines(each)))
    return exit_status_for(statuses)


def _lines(prediction: Prediction) -> Iterator[str]:
    if prediction.status:
        yield f"{prediction.id}: {prediction.status}: {prediction.message}"
        return
    nodes = _nodes(prediction.figure) if prediction.figure else prediction.message
    if prediction.cost_range and prediction.seconds_range and prediction.seconds is not None:
        (low, high), (soonest, latest) = prediction.cost_range, map(_duration, prediction.seconds_range)
        cost = f"cost {prediction.bound}" + f" ({low} to {high})" * (low < high)
        nodes = f"{cost}; about {_duration(prediction.seconds)} on one worker ({soonest} to {latest}); {nodes}"
    yield f"{prediction.id}: {nodes}"
    if prediction.comparison:
        header = "bound", "model", "true", "predicted", "error", "branching reduction", "depth reduction", "effort"
        yield from table_lines(header, map(_compared, prediction.comparison))
        factors = [each.branching_factor for each in prediction.comparison if each.branching_factor]
        yield f"brute-force branching factor {factors[0]:.4f}" if factors else ""


def _nodes(figure: Figure) -> str:
    interval = f", 95% within {_number(figure.nodes_low)} to {_number(figure.nodes_high)}" * bool(figure.nodes_high)
    leaves = f"; {figure.leaves:,} leaves" if figure.leaves else ""
    return f"{_number(figure.nodes)} nodes at bound {figure.bound} ({figure.model}{interval}{leaves})"


def _compared(figure: Figure) -> tuple[str, ...]:
    error = f"{figure.nodes / figure.true_nodes - 1:+.1%}" if figure.true_nodes else "-"
    reductions = (
        "-" if each is None else f"{each:.3f}" for each in (figure.branching_reduction, figure.depth_reduction)
    )
    counts = _number(figure.true_nodes), _number(figure.nodes)
    return str(figure.bound), figure.model, *counts, error, *reductions, _number(figure.effort)


def _number(nodes: float | None) -> str:
    return "-" if nodes is None else f"{nodes:,}" if nodes < 1e15 else f"{nodes:.3g}"


def _duration(seconds: float) -> str:
    units = ("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60), ("s", 1)
    unit, size = next((each for each in units if seconds >= 2 * each[1]), ("s", 1) if seconds >= 0.1 else ("ms", 0.001))
    return f"{seconds / size:.3g} {unit}"

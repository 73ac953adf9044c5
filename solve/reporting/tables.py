"""A report's tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solve.reporting.comparing import Pairing
from solve.reporting.runs import EFFORTS, MEASURES, Numbers, Run

Cell = str | int | float | None
LISTED = 10
MAX_COSTS = 200
_PERCENTILES = {"least": 0, "25%": 25, "median": 50, "75%": 75, "95%": 95, "most": 100}
_INTERNAL = ("input", "definition", "bundle")


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(cls, caption: str, records: Iterable[dict[str, Cell]]) -> Table:
        """It leaves out the columns that are empty."""
        records = list(records)
        keys = dict.fromkeys(key for record in records for key in record)
        header = [key for key in keys if any(record.get(key) is not None for record in records)]
        return cls(caption, header, [[record.get(key) for key in header] for record in records])

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)


_COMPARED = "Runs on the same instances. A ratio is the run's over the base's, where both solved the instance."
TABLES: dict[str, Callable[[Sequence[Run], Sequence[Pairing]], Table]] = {
    "summary": lambda runs, _: Table.of(
        "Each run. Means are of the solved instances, and totals of all.", _summary(runs)
    ),
    "settings": lambda runs, _: Table.of("How each run was made.", [_settings(run) for run in runs if run.stamp]),
    "distributions": lambda runs, _: Table.of("Distributions over the solved instances.", _distributions(runs)),
    "costs": lambda runs, _: _costs(runs),
    "comparison": lambda _, pairs: Table.of(_COMPARED, map(_comparison, pairs)),
    "differences": lambda _, pairs: Table.of(
        f"The first {LISTED} answers that differ, for each run.", _differences(pairs)
    ),
    "hardest": lambda runs, _: Table.of(f"The {LISTED} instances that took longest in each run.", _hardest(runs)),
}


def _cell(number: float) -> Cell:
    return None if np.isnan(number) else int(number) if float(number).is_integer() and number < 1e18 else float(number)


def _summary(runs: Sequence[Run]) -> list[dict[str, Cell]]:
    statuses = sorted({name for run in runs for name in run.status_names}, key=lambda name: (name != "solved", name))

    def record(run: Run) -> dict[str, Cell]:
        counts = {name: int(run.has_status(name).sum()) for name in statuses}
        means = {f"mean {key}": float(values.mean()) if len(values := run.of_solved(key)) else None for key in MEASURES}
        totals = {
            f"total {key}": _cell(np.nansum(run.measures[key])) if key in run.measures else None for key in EFFORTS
        }
        return {"run": run.name, "instances": len(run.ids), **counts, **means, **totals}

    return list(map(record, runs))


def _settings(run: Run) -> dict[str, Cell]:
    shown = {key: value for key, value in run.stamp.items() if key not in _INTERNAL and value is not None}
    return {"run": run.name, **{key.replace("_", " "): str(value) for key, value in shown.items()}}


def _distributions(runs: Sequence[Run]) -> Iterator[dict[str, Cell]]:
    for measure in MEASURES:
        for run in runs:
            if len(values := run.of_solved(measure)):
                marks = np.percentile(values, list(_PERCENTILES.values()))
                spread = float(values.std(ddof=1)) if len(values) > 1 else None
                figures = dict(zip(_PERCENTILES, map(_cell, marks), strict=True))
                yield {
                    "measure": measure,
                    "run": run.name,
                    "mean": float(values.mean()),
                    "deviation": spread,
                    **figures,
                }


def _costs(runs: Sequence[Run]) -> Table:
    having = [run for run in runs if len(run.of_solved("cost"))]
    costs = [np.sort(run.of_solved("cost")) for run in having]
    marks = np.unique(np.concatenate([np.empty(0), *costs]))
    if is_grouped := len(marks) > MAX_COSTS:
        marks = np.arange(marks[0], marks[-1] + 1, np.ceil((marks[-1] + 1 - marks[0]) / MAX_COSTS))
    counts = [np.diff(np.searchsorted(each, marks), append=len(each)).tolist() for each in costs]
    header = ["cost from" if is_grouped else "cost", *(run.name for run in having)]
    return Table("Solved instances of each cost.", header, list(zip(map(_cell, marks), *counts, strict=True)))


def _comparison(pair: Pairing) -> dict[str, Cell]:
    both = int(pair.both_solved.sum())
    record: dict[str, Cell] = {
        "run": pair.other.name,
        "base": pair.base.name,
        "shared": len(pair.in_base),
        "both solved": both,
        "only the run": int(pair.other.solved[pair.in_other].sum()) - both,
        "only the base": int(pair.base.solved[pair.in_base].sum()) - both,
        "answers differ": int(pair.differing.sum()),
    }
    for measure in EFFORTS:
        base, other = pair.values(measure)
        record[f"{measure}, ratio of totals"] = float(np.nansum(other) / total) if (total := np.nansum(base)) else None
        record[f"{measure}, geometric mean ratio"] = _geometric_mean_ratio(base, other)
    base, other = pair.values("seconds")
    return record | {"run faster": None if np.isnan(base).all() else int((other < base).sum())}


def _geometric_mean_ratio(base: Numbers, other: Numbers) -> float | None:
    usable = (base > 0) & (other > 0)
    return float(np.exp(np.log(other[usable] / base[usable]).mean())) if usable.any() else None


def _differences(pairs: Sequence[Pairing]) -> Iterator[dict[str, Cell]]:
    for pair in pairs:
        measure = "cost" if "cost" in pair.base.measures else "value"
        (base, other), places = pair.values(measure), np.flatnonzero(pair.differing)
        for place in places[np.argsort(pair.in_other[places])[:LISTED]]:
            own, bases = pair.in_other[place], pair.in_base[place]
            yield {
                "id": pair.other.ids[own],
                "run": pair.other.name,
                "base": pair.base.name,
                f"run's {measure}": _cell(other[place]),
                f"base's {measure}": _cell(base[place]),
                "both count as optimal": "yes" if pair.other.optimal[own] and pair.base.optimal[bases] else "no",
            }


def _hardest(runs: Sequence[Run]) -> Iterator[dict[str, Cell]]:
    for run in runs:
        if (measure := next((key for key in reversed(EFFORTS) if key in run.measures), None)) is not None:
            for place in np.argsort(-run.measures[measure], kind="stable")[:LISTED]:
                figures = {key: _cell(run.measures[key][place]) if key in run.measures else None for key in MEASURES}
                yield {"run": run.name, "id": run.ids[place], "status": run.status_names[run.statuses[place]]} | figures


def rounded(cell: Cell) -> str:
    """For people: a number to four figures, but with all of its whole part."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.0f}" if 1000 <= cell < 1e18 else f"{cell:.4g}"

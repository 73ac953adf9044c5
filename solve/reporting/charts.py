"""Charts whose size does not grow with the number of results."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from solve.reporting.axes import Scale, across, chart, up
from solve.reporting.comparing import Pairing
from solve.reporting.markup import tag
from solve.reporting.runs import EFFORTS, Numbers, Run

COLOURS = 8
_BINS, _MOST_WHOLE_BINS, _CURVE_POINTS = 40, 100, 200
_MOST_DOTS, _CELLS, _SHADES = 500, 80, 5


def colour_class(number: int) -> str:
    return f"run{number % COLOURS}"


def histogram(runs: Sequence[Run], measure: str) -> Element | None:
    series = [run.of_solved(measure) for run in runs]
    if not (filled := [each for each in series if len(each)]):
        return None
    low, high = min(each.min() for each in filled), max(each.max() for each in filled)
    if measure in EFFORTS:
        x, bins = Scale.of_powers(measure, filled), _BINS if max(map(len, filled)) > 200 else _BINS // 2
    elif measure == "cost":  # each bin holds equally many whole numbers
        width = np.ceil((high - low + 1) / _MOST_WHOLE_BINS)
        bins = int((high - low) // width) + 1
        x = Scale(measure, low - 0.5, max(low - 0.5 + bins * width, low * (1 + 1e-9)), is_whole=True)
    else:
        x, bins = Scale(measure, 0, max(high, 1)), _BINS
    counts = [np.histogram(x.fractions(each), bins, (0, 1))[0] for each in series]
    y = Scale("instances", 0, 1.05 * max(each.max() for each in counts), is_whole=True)
    marks, edges = [], np.linspace(0, 1, bins + 1).repeat(2)
    for number, (run, heights) in enumerate(zip(runs, counts, strict=True)):
        outline = _path(edges, y.fractions(np.pad(heights.repeat(2), 1)))
        marks.append(tag("path", tag("title", run.name), d=outline, class_=f"area {colour_class(number)}"))
    return chart(f"Solved instances by {measure}", x, y, marks)


def solved_within(runs: Sequence[Run]) -> Element | None:
    series = [np.sort(run.of_solved("seconds")) for run in runs]
    if not (most := max(map(len, series))):
        return None
    x, y = Scale.of_powers("seconds for an instance", series), Scale("instances", 0, 1.05 * most, is_whole=True)
    marks, places = [], np.linspace(0, 1, _CURVE_POINTS)
    for number, (run, times) in enumerate(zip(runs, series, strict=True)):
        line = _path(places, y.fractions(np.searchsorted(x.fractions(times), places, "right")))
        marks.append(tag("path", tag("title", run.name), d=line, class_=f"line {colour_class(number)}"))
    return chart("Solved within a time", x, y, marks)


def scatter(pair: Pairing, measure: str, colour: str) -> Element | None:
    """Below the diagonal the run needed less than the base. Many instances become shaded cells."""
    base, other = pair.values(measure)
    if not len(places := np.flatnonzero(~np.isnan(base))):
        return None
    scale = Scale.of_powers("", [base, other])
    xs, ys = scale.fractions(base[places]), scale.fractions(other[places])
    marks = [tag("path", d=_path(np.arange(2.0), np.arange(2.0)), class_="diagonal")]
    if len(places) <= _MOST_DOTS:
        for name, x, y in zip(pair.base.ids[pair.in_base[places]], across(xs), up(ys), strict=True):
            marks.append(tag("circle", tag("title", name[:80]), cx=x, cy=y, r=3, class_=f"dot {colour}"))
    else:
        marks += _shaded_cells(xs, ys, colour)
    x, y = (Scale(run.name[-45:], scale.low, scale.high, is_logarithmic=True) for run in (pair.base, pair.other))
    return chart(f"{measure.capitalize()} for each instance", x, y, marks)


def _shaded_cells(xs: Numbers, ys: Numbers, colour: str) -> Iterable[Element]:
    counts = np.histogram2d(xs, ys, _CELLS, ((0, 1), (0, 1)))[0]
    shades = np.ceil(_SHADES * np.log1p(counts) / np.log1p(counts.max())).clip(max=_SHADES)
    placing = f"translate({across(0)} {up(0)}) scale({(across(1) - across(0)) / _CELLS} {(up(1) - up(0)) / _CELLS})"
    for shade in range(1, _SHADES + 1):
        cells = "".join(f"M{column} {row}h1v1h-1z" for column, row in np.argwhere(shades == shade).tolist())
        yield tag("path", d=cells, transform=placing, opacity=shade / _SHADES, class_=f"cells {colour}")


def _path(xs: Numbers, ys: Numbers) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across(xs), up(ys), strict=True))

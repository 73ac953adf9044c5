"""Lays a report out as one HTML page, which loads nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

import pdbgen
from solve.reporting import charts
from solve.reporting.comparing import Pairing
from solve.reporting.markup import tag
from solve.reporting.runs import EFFORTS, MEASURES, Run
from solve.reporting.tables import Table, rounded
from solve.reporting.typesetting import as_csv, as_latex
from solve.reporting.walkthrough import Walkthrough
from solve.result_reading import Record

_LONGEST_TEXT = 200
Shown = tuple[Run, Record, Walkthrough]


def page_of(
    runs: Sequence[Run],
    pairs: Sequence[Pairing],
    remarks: Sequence[str],
    tables: Mapping[str, Table],
    solutions: Sequence[Shown],
) -> bytes:
    def tabled(*names: str) -> list[Element]:
        return [_table(name, tables[name]) for name in names if tables[name].rows]

    colours = {run.name: charts.colour_class(number) for number, run in enumerate(runs)}
    legend = [tag("ul", *(tag("li", name, class_=colour) for name, colour in colours.items()), class_="legend")]
    spreads = _gallery([*(charts.histogram(runs, measure) for measure in MEASURES), charts.solved_within(runs)])
    costs = [tag("details", tag("summary", "Counts by cost"), table) for table in tabled("costs")]
    scatters = _gallery(charts.scatter(pair, key, colours[pair.other.name]) for pair in pairs for key in EFFORTS)
    sections = {
        "Summary": [*tabled("summary", "settings"), *(tag("p", each) for each in remarks)],
        "Distributions": [*(legend if spreads else []), *spreads, *tabled("distributions"), *costs],
        "Comparison": [*tabled("comparison"), *scatters, *tabled("differences")],
        "Solutions": [tag("article", *_solution(*each)) for each in solutions],
        "Hardest instances": tabled("hardest"),
    }
    return _document(tag("section", tag("h2", title), *parts) for title, parts in sections.items() if parts)


def _document(sections: Iterable[Element]) -> bytes:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "stepper.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "pdbgen report"),
        tag("style", style),
    )
    footer = tag("footer", f"Written by pdbgen {pdbgen.__version__}.")
    body = tag("body", tag("h1", "pdbgen report"), *sections, footer, tag("script", script))
    text = tostring(tag("html", head, body, lang="en"), "unicode", "html")
    return f"<!DOCTYPE html>\n{text}\n".encode(errors="replace")


def _gallery(figures: Iterable[Element | None]) -> list[Element]:
    drawn = [figure for figure in figures if figure is not None]
    return [tag("div", *drawn, class_="gallery")] if drawn else []


def _table(name: str, table: Table) -> Element:
    sides = [{"class_": "number"} if table.is_numeric(column) else {} for column in range(len(table.header))]

    def row(element: str, cells: Iterable[str]) -> Element:
        return tag("tr", *(tag(element, _clipped(text), **side) for text, side in zip(cells, sides, strict=True)))

    def link(label: str, suffix: str, content: bytes) -> Element:
        address = f"data:text/plain;charset=utf-8;base64,{base64.b64encode(content).decode()}"
        return tag("a", label, href=address, download=f"{name}.{suffix}")

    links = link("CSV", "csv", as_csv(table)), " ", link("LaTeX", "tex", as_latex([table]))
    body = tag("tbody", *(row("td", map(rounded, cells)) for cells in table.rows))
    grid = tag("table", tag("thead", row("th", table.header)), body, id=name)
    return tag("div", tag("p", table.caption, " ", *links), tag("div", grid, class_="scrolling"))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


def _solution(run: Run, record: Record, walkthrough: Walkthrough) -> Iterator[Element]:
    facts = [f"{key} {_clipped(str(record[key]))}" for key in MEASURES[:2] if record.get(key) is not None]
    yield tag("h3", tag("bdi", _clipped(record["id"])), f" in {run.name}: {', '.join([record['status'], *facts])}")
    if walkthrough.remark:
        yield tag("p", walkthrough.remark)
    if walkthrough.text:
        yield tag("pre", walkthrough.text)
    if walkthrough.first:
        buttons = (tag("button", label, name=label.lower()) for label in ("Back", "Play", "Next"))
        slider = tag("input", type="range", min=0, max=len(walkthrough.steps), value=0, aria_label="Step")
        rows = (tag("tr", *(tag("td", data_cell=cell) for cell in row)) for row in walkthrough.first)
        picture = tag("div", tag("table", *rows, class_=f"frame {walkthrough.style}"), class_="scrolling")
        steps = json.dumps(walkthrough.steps, separators=(",", ":"))
        yield tag("div", tag("p", *buttons, slider, tag("output", "start")), picture, data_steps=steps)

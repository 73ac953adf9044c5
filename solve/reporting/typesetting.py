"""Tables as CSV and LaTeX, so that users' text stays text."""

import csv
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence

from solve.formats import csv_lines
from solve.reporting.tables import Cell, Table, rounded

_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
_COMMANDS |= {"<": "textless", ">": "textgreater", "|": "textbar", "`": "textasciigrave"}
_ESCAPES = (
    dict.fromkeys([*range(32), *range(127, 160)], " ")
    | {ord(symbol): f"\\{command}{{}}" for symbol, command in _COMMANDS.items()}
    | {ord(symbol): f"\\{symbol}" for symbol in "#$%&_{}"}
    | {ord(symbol): f"{{{symbol}}}" for symbol in "[]*"}  # after a row's end they would be its arguments
)
_NEEDS = "% This needs \\usepackage{booktabs}. With \\usepackage{graphicx}, a wide table shrinks to fit."
_SHRINKING = (
    "  \\providecommand{\\resizebox}[3]{#3}",
    "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
)
_ROWS_ON_PAGE, _HEADING_WIDTH = 35, 9
_OWN_HEADER = re.compile(r"run,(instances|kind|base|id,status)\b|measure,run,|id,run,base,")


def as_csv(table: Table) -> bytes:
    return csv_lines([table.header, *table.rows])


def is_own_csv(first_line: str, run_names: Collection[str]) -> bool:
    """Instances and results are CSV too, and may also start with a cost."""
    first, *others = [cell.removeprefix("'") for cell in next(csv.reader([first_line.replace("\0", "")])) or [""]]
    if first in ("cost", "cost from"):
        return "id" not in others and any(name in run_names for name in others)
    return _OWN_HEADER.match(first_line) is not None


def is_own_latex(first_line: str) -> bool:
    return first_line.startswith(_NEEDS.partition(".")[0])


def as_latex(tables: Iterable[Table]) -> bytes:
    """A float cannot break across pages, so a long table becomes several."""
    floats = (
        _latex(table, table.rows[first : first + _ROWS_ON_PAGE], table.caption + " (Continued.)" * bool(first))
        for table in tables
        for first in range(0, max(len(table.rows), 1), _ROWS_ON_PAGE)
    )
    return "\n".join([_NEEDS, *floats]).encode(errors="replace")


def _latex(table: Table, rows: Sequence[Sequence[Cell]], caption: str) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"    {' & '.join(cells)} \\\\"

    sides = ["r" if table.is_numeric(column) else "l" for column in range(len(table.header))]
    opening = "\\begin{table}[htbp]", "  \\centering", f"  \\caption{{{_latex_cell(caption)}}}", *_SHRINKING
    head = (
        f"  \\begin{{tabular}}{{{''.join(sides)}}}",
        "    \\toprule",
        line(map(_heading, table.header, sides, strict=True)),
    )
    body = "    \\midrule", *(line(map(_latex_cell, row)) for row in rows), "    \\bottomrule"
    return "\n".join([*opening, *head, *body, "  \\end{tabular}}", "\\end{table}\n"])


def _heading(text: str, side: str) -> str:
    lines = list(map(_latex_cell, textwrap.wrap(text, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)))
    stacked = " \\\\ ".join(lines)
    return f"\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\\end{{tabular}}" if len(lines) > 1 else stacked


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return re.sub("-(?=-)", "-{}", cell.translate(_ESCAPES))  # two would join into a dash
    return re.sub(r"(.*)e\+?(-?)0*(\d+)", r"$\1 \\times 10^{\2\3}$", rounded(cell))

"""Tables as CSV and LaTeX, so that users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from solve.formats import csv_lines
from solve.reporting.tables import Cell, Table, rounded

_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
_COMMANDS |= {"<": "textless", ">": "textgreater", "|": "textbar"}
_ESCAPES = (
    dict.fromkeys([*range(32), *range(127, 160)], " ")
    | {ord(symbol): f"\\{command}{{}}" for symbol, command in _COMMANDS.items()}
    | {ord(symbol): f"\\{symbol}" for symbol in "#$%&_{}"}
    | {ord(symbol): f"{{{symbol}}}" for symbol in "[]*"}  # after a row's end they would be its arguments
)


def as_csv(table: Table) -> bytes:
    return csv_lines([table.header, *table.rows])


def as_latex(tables: Iterable[Table]) -> bytes:
    return "\n".join(["% This needs \\usepackage{booktabs}.", *map(_latex, tables)]).encode(errors="replace")


def _latex(table: Table) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return f"    {' & '.join(map(_latex_cell, cells))} \\\\"

    columns = "".join("r" if table.is_numeric(column) else "l" for column in range(len(table.header)))
    opening = "\\begin{table}", "  \\centering", f"  \\caption{{{_latex_cell(table.caption)}}}"
    head = f"  \\begin{{tabular}}{{{columns}}}", "    \\toprule", line(table.header), "    \\midrule"
    return "\n".join(
        [*opening, *head, *map(line, table.rows), "    \\bottomrule", "  \\end{tabular}", "\\end{table}\n"]
    )


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.translate(_ESCAPES)
    return re.sub(r"(.*)e\+?(-?)0*(\d+)", r"$\1 \\times 10^{\2\3}$", rounded(cell))

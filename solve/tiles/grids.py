"""Boards written as a grid, a row on each line, perhaps below a size line or a name."""

from collections.abc import Iterator, Sequence

from pdbgen.tiles.grid import Grid
from pdbgen.tiles.notation import tile_spellings
from solve.kind import Instance
from solve.lines import invalid
from solve.tiles.records import instance_of_words


class GridReader:
    """Takes short lines one by one, and yields each board when it is whole or cut short."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._spellings = grid, tile_spellings(grid.cells)
        orders = (grid.width, grid.height), (grid.height, grid.width)
        self._sizes = {f"{a}{by}{b}" for a, b in orders for by in ("x", " ", " x ")}
        self._sizes |= {str(grid.width)} if grid.width == grid.height else set()
        self._rows: list[tuple[Sequence[str], str]] = []
        self._heading, self._heading_place = "", ""
        self._follows_gap = self._is_double_spaced = self._heading_is_apart = False

    @property
    def has_rows(self) -> bool:
        return bool(self._rows)

    @property
    def is_under_way(self) -> bool:
        return bool(self._rows or self._heading)

    def takes(self, words: Sequence[str]) -> bool:
        """Whether a short line is a row or a heading, and not prose."""
        is_row = all(word in self._spellings or not any(map(str.isalpha, word)) for word in words)
        return bool(words) and (is_row or self.has_rows or self._is_heading(words) or words[-1] in self._spellings)

    def add(self, words: Sequence[str], place: str) -> Iterator[Instance]:
        follows_gap, self._follows_gap = self._follows_gap, False
        if self._is_heading(words) and (follows_gap or not self._rows):
            if self._rows or not (self._has_prose_heading() and " ".join(words).lower() in self._sizes):
                yield from self.end()
            self._heading, self._heading_place, self._heading_is_apart = " ".join(words), place, False
            return
        if self._is_double_spaced and not follows_gap:  # the gap was between two grids after all
            last = self._rows.pop()
            yield from self.end()
            self._rows = [last]
        self._is_double_spaced = bool(self._rows) and follows_gap
        self._rows.append((words, place))
        if len(self._rows) == self._grid.height:
            yield from self.end()

    def add_gap(self) -> Iterator[Instance]:
        """Rows may all be double-spaced, so only a gap after two adjacent rows cuts a grid short."""
        self._follows_gap = True
        self._heading_is_apart |= not self._rows
        if len(self._rows) > 1 and not self._is_double_spaced:
            yield from self.end()

    def drop_heading(self) -> str | None:
        """The place of a heading in words that has no rows below it."""
        if self._rows or not self._has_prose_heading():
            return None
        self._heading = ""
        return self._heading_place

    def drop_size_line(self) -> str | None:
        """For a size line that is followed by a board on one line: the doubt that it raises."""
        if self._rows or self._heading.lower() not in self._sizes:
            return None
        self._heading = ""
        return f"{self._heading_place}: there is a size line"

    def end(self) -> Iterator[Instance]:
        if self.is_under_way:
            instance = self._instance()
            self._rows, self._heading, self._is_double_spaced = [], "", False
            yield instance

    def _instance(self) -> Instance:
        grid, rows, is_size = self._grid, [row for row, _ in self._rows], self._heading.lower() in self._sizes
        place = self._rows[0][1] if rows else self._heading_place
        is_title = self._heading_is_apart and self._has_prose_heading()
        name = self._heading if rows and not (is_size or is_title) else ""
        if len(rows) > 1 and [len(row) for row in rows] != [grid.width] * grid.height:
            lengths = " ".join(str(len(row)) for row in rows)
            return invalid(
                name, place, f"the board needs {grid.height} rows of {grid.width}, but has rows of {lengths}"
            )
        instance = instance_of_words(name, [word for row in rows for word in row] or self._heading.split(), grid, place)
        if is_size and instance.error is None:
            instance.doubt = f"{self._heading_place}: there is a size line"
        return instance

    def _is_heading(self, words: Sequence[str]) -> bool:
        """A size, one word, or a word and a number such as `Puzzle 2`."""
        is_numbered = len(words) == 2 and len(words[0]) > 1 and words[0].isalpha() and words[1].isdecimal()
        is_size = " ".join(words).lower() in self._sizes and len(words) != self._grid.width
        return len(words) == 1 or is_numbered or is_size

    def _has_prose_heading(self) -> bool:
        return self._heading[:1].isalpha()

"""Tables as plain bytes in lexicographic order, for solvers in other languages."""

import json
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import CapacityError, InputError
from pdbgen.events import Listener, Progress
from pdbgen.kernels.compiling import helper, kernel
from pdbgen.kernels.intrinsics import Pointer, lowest_bit, on_stack, pointer, shifted
from pdbgen.notation import Pattern
from pdbgen.puzzles import is_tiles
from pdbgen.sizes import format_size
from pdbgen.tiles.catalogue import Catalogue, Sum, View
from pdbgen.tiles.classic import ClassicCatalogue, both_halves
from pdbgen.tiles.index import place_tiles
from pdbgen.tiles.lookup import OpenCatalogue, TileLookup, ViewRecord, entry_at
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.puzzle import Goal, TilePuzzle
from pdbgen.tiles.table import TileTable
from storage.cache import NodeCache
from storage.files import Location, free_bytes, replacing
from storage.streaming import mapped_ahead
from storage.tables import MISSING, UNREACHABLE, TableStore
from workers.resources import usable_cores

_PIECE, _SAMPLES = 1 << 18, 8
_RANKING = (
    "List the cells of `tiles` in that order; 0 is the blank, and cells count row by row from 0. The index is that "
    "list's lexicographic rank: start at 0, and for the i-th cell c (from 0) multiply by width * height - i and add c "
    "less the number of earlier cells below c."
)


@dataclass(frozen=True)
class _OneTable(Catalogue):
    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        return tuple((view,) for view in both_halves(View.of(self.puzzle, self.partitions[0][0], self.name)))


def export_tables(
    name: str,
    folder: Path,
    listener: Listener,
    *,
    heuristic: str | None,
    patterns: Sequence[Pattern] | None,
    goal: Goal | None,
    blank: str,
    store: Location | None,
    cache: Location | None,
) -> Iterator[tuple[Path, int]]:
    """Each pattern of a puzzle's heuristic, in the user's own tiles and cells; or one table, as it is stored."""
    tables = TableStore(store)
    if not is_tiles(name) and not name.startswith("tiles-"):
        raise InputError(f"export is for sliding tiles, and not for {name}; any zarr client reads the other tables")
    if name.startswith("tiles-"):
        puzzle, blank, wanted = _as_stored(TileTable.from_name(name))
    else:
        puzzle = TilePuzzle.parse(name, goal)
        catalogue = (catalogues := Catalogues(puzzle, blank)).named(heuristic, patterns)
        catalogue = catalogues.strongest_stored(tables) if isinstance(catalogue, str) else catalogue
        if isinstance(catalogue, ClassicCatalogue) or not catalogue.tables:
            names = ", ".join(table.name for table in catalogue.tables)
            raise InputError(
                f"{catalogue.name} has no additive tables" + f"; export these by name: {names}" * bool(names)
            )
        wanted = list(dict.fromkeys(pattern for partition in catalogue.partitions for pattern in partition))
    for pattern in wanted:
        opened = OpenCatalogue(_OneTable(puzzle, blank, ((pattern,),)), tables, NodeCache(cache), for_search=False)
        yield _write(opened, [*sorted(pattern), *[0] * (blank != "ignore")], folder, listener)


def _as_stored(table: TileTable) -> tuple[TilePuzzle, str, list[tuple[int, ...]]]:
    goal = [*range(1, table.blank_cell + 1), 0, *range(table.blank_cell + 1, table.grid.cells)]
    return TilePuzzle(table.grid, bytes(goal)), table.blank, [tuple(goal[cell] for cell in table.goal_cells)]


def _write(opened: OpenCatalogue, tiles: list[int], folder: Path, listener: Listener) -> tuple[Path, int]:
    puzzle, table = opened.catalogue.puzzle, opened.catalogue.tables[0]
    count = math.perm(puzzle.grid.cells, len(tiles))
    if count > (free := free_bytes(folder)):
        raise CapacityError(f"exporting needs {format_size(count)}, but {folder} has {format_size(free)} free")
    folder.mkdir(parents=True, exist_ok=True)
    file, order = folder / f"tiles-{'_'.join(str(tile) for tile in tiles if tile)}-{table.blank}.bin", np.array(tiles)

    def values(first: int, length: int) -> tuple[NDArray[np.uint8], list[int]]:
        """And the cells of the last."""
        places, cells = np.full(length, -1), np.empty(len(tiles), np.int64)
        _locate(opened.lookup, order, first, cells, places)
        out = opened.entries[table].take(places)  # apart from the ranking, so that its cache misses overlap
        out[places < 0] = MISSING
        return out, cells.tolist()

    pieces = mapped_ahead(
        lambda first: values(first, min(_PIECE, count - first)), range(0, count, _PIECE), usable_cores()
    )
    with replacing(file) as scratch, scratch.open("wb") as stream:
        for piece, _ in pieces:
            stream.write(piece.data)
            listener(Progress(f"exporting {file.name}", stream.tell(), count))
    samples = ((index, *values(index, 1)) for index in sorted(random.Random(0).choices(range(count), k=_SAMPLES)))
    description: dict[str, Any] = {
        "file": file.name,
        "entries": count,
        "width": puzzle.grid.width,
        "height": puzzle.grid.height,
        "goal": list(puzzle.goal),
        "tiles": tiles,
        "ranking": _RANKING,
        "blank": table.blank,
        "counted_moves": table.definition["abstraction"]["counted_moves"],
        "unreachable": UNREACHABLE,
        "not_kept": MISSING,
        "samples": [{"cells": cells, "index": index, "value": int(value[0])} for index, value, cells in samples],
    }
    file.with_suffix(".json").write_text(json.dumps(description, indent=1) + "\n")
    return file, count


@kernel
def _locate(
    lookup: TileLookup, tiles: NDArray[np.int64], first: int, cells: NDArray[np.int64], out: NDArray[np.int64]
) -> None:
    """Writes where the table keeps each entry, if it does. `cells` ends as those of the last.

    In each *run* the last tile goes through its free cells, while the others stay.
    """
    digits, free, cell_of_tile, size, last = on_stack(32), on_stack(32), on_stack(32), lookup.cells, len(tiles) - 1
    for place in range(last, -1, -1):
        first, digits[place] = divmod(first, size - place)
    free[0], changed, done = (1 << size) - 1, 0, 0
    while done < len(out):
        for place in range(changed, last):
            cells[place] = cell_of_tile[tiles[place]] = lowest_bit(_without_lowest(free[place], digits[place]))
            free[place + 1] = free[place] ^ 1 << cells[place]
        run, count = _without_lowest(free[last], digits[last]), min(size - last - digits[last], len(out) - done)
        for view in lookup.views:
            _locate_run(view, cell_of_tile, tiles[last], run, count, shifted(pointer(out), done))
        cells[last], done = cell_of_tile[tiles[last]], done + count
        digits[last], changed = 0, max(last - 1, 0)
        while changed and digits[changed] == size - changed - 1:
            digits[changed], changed = 0, changed - 1
        digits[changed] += 1


@helper
def _without_lowest(cells: int, count: int) -> int:
    for _ in range(count):
        cells &= cells - 1
    return cells


@helper
def _locate_run(view: ViewRecord, cell_of_tile: Pointer, moving: int, run: int, count: int, out: Pointer) -> None:
    """If it is the blank that moves, the tiles are ranked once."""
    labelled, occupied, slot = on_stack(32), 0, 0
    for number in range(count):
        cell_of_tile[moving], run = lowest_bit(run), run & run - 1
        if moving or not number:
            for label in range(view.tiles):
                labelled[label] = view.cell_map[cell_of_tile[view.tile_of_label[label]]]
            occupied, slot = place_tiles(labelled, view.tiles)
        entry = entry_at(view, occupied, slot, view.cell_map[0 if moving else cell_of_tile[0]] & 31)
        if entry >= 0:
            out[number] = entry

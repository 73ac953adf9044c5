"""Tables as plain bytes in lexicographic order, for solvers in other languages."""

import json
import math
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import CapacityError, InputError
from pdbgen.events import Listener, Progress
from pdbgen.kernels.compiling import kernel
from pdbgen.kernels.intrinsics import lowest_bit, on_stack, pointer_at
from pdbgen.notation import Pattern
from pdbgen.puzzles import is_tiles
from pdbgen.sizes import format_size
from pdbgen.tiles.catalogue import Catalogue, Sum, View
from pdbgen.tiles.classic import ClassicCatalogue, both_halves
from pdbgen.tiles.lookup import OpenCatalogue, TileLookup, entry_of
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.puzzle import Goal, TilePuzzle
from pdbgen.tiles.table import TileTable
from storage.cache import NodeCache
from storage.files import Location, free_bytes, replacing
from storage.tables import MISSING, UNREACHABLE, TableStore
from workers.resources import usable_cores

_PIECE, _SAMPLES = 1 << 22, 8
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
        out, cells = np.empty(length, np.uint8), np.empty(len(tiles), np.int64)
        _fill(opened.lookup, order, first, cells, out)
        return out, cells.tolist()

    workers, firsts = usable_cores(), range(0, count, _PIECE)
    with replacing(file) as scratch, scratch.open("wb") as stream, ThreadPoolExecutor(workers) as executor:
        for done in range(0, len(firsts), workers):  # a round at a time, so that a slow disk fills no memory
            for piece, _ in executor.map(
                lambda first: values(first, min(_PIECE, count - first)), firsts[done:][:workers]
            ):
                stream.write(piece.data)
            listener(Progress(f"exporting {file.name}", firsts[done], count))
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
def _fill(
    lookup: TileLookup, tiles: NDArray[np.int64], first: int, cells: NDArray[np.int64], out: NDArray[np.uint8]
) -> None:
    digits, cell_of_tile, labelled, size = on_stack(32), on_stack(32), on_stack(32), lookup.cells
    for place in range(len(tiles) - 1, -1, -1):
        first, digits[place] = divmod(first, size - place)
    cell_of_tile[0] = 0  # it stays so if the table ignores the blank
    for number in range(len(out)):
        free = (1 << size) - 1
        for place in range(len(tiles)):
            later = free
            for _ in range(digits[place]):
                later &= later - 1
            cells[place] = cell_of_tile[tiles[place]] = lowest_bit(later)
            free ^= later & -later
        out[number] = MISSING
        for view in lookup.views:
            for label in range(view.tiles):
                labelled[label] = view.cell_map[cell_of_tile[view.tile_of_label[label]]]
            entry = entry_of(view, labelled, view.cell_map[cell_of_tile[0]] & 31)
            if entry >= 0:
                out[number] = pointer_at(view.entries, np.uint8)[entry]
        place = len(tiles) - 1
        while place and digits[place] == size - place - 1:
            digits[place], place = 0, place - 1
        digits[place] += 1

"""`build --heuristic auto`: searches for the catalogue that solves fastest within some memory.

It builds trial tables in a scratch store, and keeps only their values on a sample of search trees. A table serves
every pattern that is an image of it, so a few dozen tables combine into thousands of partitions. Each round
chooses among those, and the next round's trials vary what it chose.
"""

import itertools
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pdbgen.building import BuiltTable, ensure_tables
from pdbgen.capacity import Capacity
from pdbgen.events import Notice, Progress, ignore
from pdbgen.tiles.catalogue import MAX_SUMS, Catalogue, View
from pdbgen.tiles.handle import TileHeuristic
from pdbgen.tiles.naming import Catalogues
from pdbgen.tiles.patterns import Partition, format_partition
from pdbgen.tiles.table import MAX_PATTERN_TILES, TileTable
from solve.ida.sampling import Numbers, Rows, TreeSample, sample_trees
from solve.ida.selection import Candidate, Choice, choose
from solve.kind import Setting
from solve.tiles.automaton import learn_automaton
from solve.tiles.generating import uniform_board
from solve.tiles.partitions import compact_partition, exact_covers, part_sizes, varied
from storage.cache import NodeCache
from storage.files import make_folder, remove_all, write_whole
from storage.tables import TableStore

TRIAL_ENTRIES = 30 * 10**9
"""What all the trial tables may hold between them: a few minutes of building."""
LEAST_TRIALS, MOST_TRIALS, ROUNDS = 12, 120, 6
SAMPLED_TREES = 200
BOUND_OVER_ESTIMATE = 1.17
"""A random board's cost is about this many times its estimate."""
MAX_CANDIDATES = 4000
_SAMPLING_RULE_LENGTH = 8


def select_catalogue(catalogues: Catalogues, setting: Setting, seed: int) -> list[BuiltTable]:
    capacity, puzzle = setting.capacity, catalogues.puzzle
    largest = _largest_pattern(catalogues, capacity)
    if largest in (0, puzzle.grid.cells - 1):  # no table fits, or one holds every tile
        partitions: tuple[Partition, ...] = ((tuple(range(1, largest + 1)),) if largest else (),)
    else:
        with _scratch_store(capacity.store) as store:
            trial_setting = replace(setting, capacity=replace(capacity, store=store))
            partitions = _Trials(catalogues, trial_setting, largest, seed).run()
    if not largest:
        setting.listener(Notice("no table fits in this memory, so the heuristic is manhattan"))
        return []
    built = ensure_tables(catalogues.of("", partitions).tables, capacity, setting.pool, setting.listener)
    file = catalogues.selection_file(capacity.store)
    make_folder(file.parent)
    write_whole(
        file, "".join(f"{line}\n" for line in (f"# {puzzle.title}", *map(format_partition, partitions))).encode()
    )
    for line in (f"selected this catalogue, which is saved in {file}:", *map(format_partition, partitions)):
        setting.listener(Notice(line))
    return built


def _largest_pattern(catalogues: Catalogues, capacity: Capacity) -> int:
    """The most tiles for which a partition fits, and enough trials can be afforded."""
    tiles, found = range(1, catalogues.puzzle.grid.cells), 0
    for size in range(1, min(len(tiles), MAX_PATTERN_TILES) + 1):
        bands = catalogues.of("", (tuple(tuple(tiles[first : first + size]) for first in range(0, len(tiles), size)),))
        if not capacity.fitting([bands]) or bands.tables[0].searched_entries * LEAST_TRIALS > TRIAL_ENTRIES:
            break
        found = size
    return found


@contextmanager
def _scratch_store(store: TableStore) -> Iterator[TableStore]:
    """Inside the store, where every worker can see it. The next search clears what a killed one left."""
    folder = store.root / ".trials"
    with store.writing("trials"):
        try:
            yield TableStore(str(folder))
        finally:
            remove_all(folder)


class _Trials:
    def __init__(self, catalogues: Catalogues, setting: Setting, largest: int, seed: int) -> None:
        self._catalogues, self._setting, self._largest = catalogues, setting, largest
        self._puzzle, self._tiles = catalogues.puzzle, range(1, catalogues.puzzle.grid.cells)
        root = setting.capacity.store.root
        self._generator = random.Random(seed)
        self._cache = NodeCache(root / ".cache" if isinstance(root, Path) else None)
        self._gains: dict[tuple[int, ...], NDArray[np.int8]] = {}
        """For each pattern, what its table adds to the Manhattan distance of each sampled node."""
        self._table_of: dict[tuple[int, ...], TileTable] = {}
        self._spent = 0.0

        presets = setting.capacity.fitting(catalogues.presets())
        self._first = [each.partitions for each in presets if all(table.tiles <= largest for table in each.tables)][-1]
        self._sample = self._sampled(catalogues.of("", self._first[:1]), seed)
        self._manhattan = self._heuristic(catalogues.of("", ((),)))(self._sample.states)

    def run(self) -> tuple[Partition, ...]:
        for partition in self._first:
            self._measure(partition)
        chosen = [partition for partition in self._first if partition]
        for round_number in range(1, ROUNDS + 1):
            for _ in range(4 * MOST_TRIALS // ROUNDS):  # small boards run out of new tables
                if self._spent >= round_number / ROUNDS and self._gains:
                    break
                self._measure(self._proposal(chosen))
            chosen = [member.name for member in self._choice(chosen).members] or chosen
        return tuple(chosen)

    def _proposal(self, chosen: list[Partition]) -> Partition:
        generator = self._generator
        if chosen and generator.random() < 0.6:
            return varied(self._puzzle, generator.choice(chosen), self._largest, generator)
        return compact_partition(
            self._puzzle, self._tiles, part_sizes(len(self._tiles), self._largest, generator), generator
        )

    def _heuristic(self, catalogue: Catalogue) -> TileHeuristic:
        capacity = self._setting.capacity
        ensure_tables(catalogue.tables, capacity, self._setting.pool, ignore)
        return TileHeuristic(catalogue, capacity.store, self._cache.root)

    def _measure(self, partition: Partition) -> None:
        """Records the gains of its patterns and of all the others that their tables serve."""
        puzzle, blank = self._puzzle, self._catalogues.blank
        for pattern in (pattern for pattern in partition if pattern not in self._gains):
            table = View.of(puzzle, pattern, blank).table
            for cell_map in puzzle.grid.maps_onto(puzzle.grid):
                image = tuple(sorted(puzzle.goal[cell_map[puzzle.homes[tile]]] for tile in pattern))
                if 0 not in image and image not in self._gains and View.of(puzzle, image, blank).table == table:
                    values = self._heuristic(Catalogue(puzzle, "", ((image,),), blank, mirror=False))(
                        self._sample.states
                    )
                    self._gains[image], self._table_of[image] = (values - self._manhattan).astype(np.int8), table
            self._setting.capacity.store.remove(table.name)
            self._cache.remove(table.name)
            self._spent += max(table.searched_entries / TRIAL_ENTRIES, 1 / MOST_TRIALS)
            self._setting.listener(Progress("trying patterns", round(1000 * min(self._spent, 1)), 1000))

    def _choice(self, chosen: list[Partition]) -> Choice[Partition]:
        parts = -(-len(self._tiles) // self._largest)
        covers = list(itertools.islice(exact_covers(self._gains, len(self._tiles), parts), 50 * MAX_CANDIDATES))
        covers = self._generator.sample(covers, min(len(covers), MAX_CANDIDATES))
        catalogue = self._catalogues.of("", ())
        slack = (self._sample.room - self._manhattan).clip(-128, 127).astype(np.int8)
        candidates: dict[frozenset[frozenset[tuple[int, ...]]], Candidate[Partition]] = {}
        for partition in (*chosen, *covers):
            images = catalogue.images_of(partition)
            if (key := frozenset(map(frozenset, images))) not in candidates:
                gains = np.max([reduce(np.add, map(self._gains.__getitem__, image)) for image in images], axis=0)
                lookups = {pattern: len(pattern) / len(self._tiles) for image in images for pattern in image}
                tables = {self._table_of[pattern]: self._table_of[pattern].search_bytes for pattern in partition}
                candidates[key] = Candidate(partition, gains <= slack, lookups, tables)
        most = MAX_SUMS // len(catalogue.images_of(()))
        return choose(list(candidates.values()), self._sample.weights, self._setting.capacity.memory, most)

    def _sampled(self, catalogue: Catalogue, seed: int) -> TreeSample:
        """A node is a board, and then the four bytes of its state in the move automaton."""
        puzzle, cells, estimate = self._puzzle, self._puzzle.grid.cells, self._heuristic(catalogue)
        automaton, neighbours = learn_automaton(puzzle.grid, _SAMPLING_RULE_LENGTH), np.array(puzzle.grid.neighbours)

        def nodes_of(boards: Rows, states: Numbers) -> Rows:
            return np.hstack([boards, states.astype(np.int32)[:, None].view(np.uint8)])

        def children(nodes: Rows) -> tuple[Rows, Numbers]:
            transitions = automaton[nodes[:, cells:].copy().view(np.int32)[:, 0]]
            parents, moves = np.nonzero(transitions)
            boards, rows = nodes[parents, :cells], np.arange(len(parents))
            blanks = boards.argmin(axis=1)
            boards[rows, blanks], boards[rows, neighbours[blanks, moves]] = boards[rows, neighbours[blanks, moves]], 0
            return nodes_of(boards, transitions[parents, moves] >> 8), parents

        boards = np.array([list(uniform_board(puzzle, self._generator)) for _ in range(SAMPLED_TREES)], np.uint8)
        bounds = estimate(boards) + 2 * np.round(estimate(boards) * (BOUND_OVER_ESTIMATE - 1) / 2).astype(np.int64)
        roots = nodes_of(boards, boards.argmin(axis=1) + 1)
        return sample_trees(
            roots, lambda nodes: nodes[:, :cells], children, estimate, bounds, np.random.default_rng(seed)
        )

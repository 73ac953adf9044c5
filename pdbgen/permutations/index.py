"""Lays out a table's index for the kernels of `pdbgen.permutations.ranking`."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.buffers import aligned_zeros, in_huge_pages
from pdbgen.kernels.vectors import LANES
from pdbgen.permutations.groups import IDENTITY, MAX_POINTS, compose, inverse
from pdbgen.permutations.ranking import FRAME_BYTES, LISTED, SINGLE, SUMMED, Index, Place, Term, fold_blocks
from pdbgen.permutations.table import Digit, PermutationTable

_MOST_LISTED_LANES = 14
_BINOMIALS = np.array([[min(math.comb(n, k), 1 << 62) for n in range(LANES)] for k in range(LANES + 1)])


class TableIndex:
    """Owns the memory of an `Index`."""

    def __init__(self, table: PermutationTable) -> None:
        self.table, mechanism, orbits = table, table.mechanism, range(len(table.abstraction))
        self.lane_points = [point for orbit in orbits for point in table.points_of(orbit)]
        self.lane_orbits = [orbit for orbit in orbits for _ in table.points_of(orbit)]
        self.first_classes = [sum(map(len, table.abstraction[:orbit])) for orbit in (*orbits, len(orbits))]
        stickers = np.zeros((self.first_classes[-1], MAX_POINTS), np.uint8)
        for row, members in zip(stickers, (each for orbit in table.abstraction for each in orbit), strict=True):
            row[:] = np.resize(
                [
                    mechanism.turned(members.stickers[0], twist)
                    for twist in range(len(mechanism.slots[mechanism.slot_of[members.stickers[0]]]))
                ],
                MAX_POINTS,
            )
        self._codes = np.array([0 if each is None else self.code_of(*each) for each in table.colours], np.uint8)
        is_folded = len(table.folds) > 1
        self.index = Index.of(
            vectors=-(-mechanism.points // LANES),
            lanes=len(self.lane_points),
            block_terms=self._terms(table.digits[: table.split]),
            slot_terms=self._terms(table.digits[table.split :]),
            block_digits=self._places(table.digits[: table.split]),
            slot_digits=self._places(table.digits[table.split :]),
            fold_count=len(table.folds),
            folded=in_huge_pages(np.full(table.blocks * is_folded, -1, np.int32)),
            lane_points=np.array(self.lane_points, np.uint8),
            lane_twists=np.array([table.twists_in(orbit) for orbit in self.lane_orbits], np.uint8),
            last_classes=np.array([self.first_classes[orbit + 1] - 1 for orbit in self.lane_orbits], np.uint8),
            stickers=stickers,
        )
        self.blocks = np.arange(table.blocks * is_folded, dtype=np.int32)
        self.weights = np.ones(table.blocks * is_folded, np.int64)
        """Of a folded table: each row's block, and how many it stands for."""
        if is_folded:
            undone = self.frames([(inverse(each.stickers), inverse(each.points)) for each in table.folds])
            rows = fold_blocks(self.index.address, undone, self.blocks, self.weights, new_state())
            self.blocks, self.weights = self.blocks[:rows].copy(), self.weights[:rows].copy()

    def frames(self, renamings: Sequence[tuple[bytes, bytes]]) -> NDArray[np.uint8]:
        """For each pair, a row with which `rank` reads a state as `compose(first, state, second)`."""
        rows, points = aligned_zeros(np.uint8, len(renamings), FRAME_BYTES), len(self._codes)
        stickers, places = (
            np.frombuffer(b"".join(side), np.uint8).reshape(-1, MAX_POINTS) for side in zip(*renamings, strict=True)
        )
        rows[:, : len(self.lane_points)] = places[:, self.lane_points]
        rows[:, LANES : LANES + points] = self._codes[stickers[:, :points]]
        return rows

    def folded_frames(self, stickers: bytes = IDENTITY, points: bytes = IDENTITY) -> NDArray[np.uint8]:
        """For `locate`, of the state `compose(stickers, state, points)`."""
        return self.frames(
            [(compose(each.stickers, stickers), compose(points, each.points)) for each in self.table.folds]
        )

    def lanes_of(self, orbit: int, count: int = LANES) -> int:
        mask = sum([1 << lane for lane, own in enumerate(self.lane_orbits) if own == orbit][:count])
        return mask - (mask >> 63 << 64)

    def code_of(self, orbit: int, piece_class: int, twist: int = 0) -> int:
        return self.first_classes[orbit] + piece_class << self.table.twist_bits | twist

    def _terms(self, digits: Sequence[Digit]) -> Term | int:
        following: Term | int = 0
        weight = 1
        for digit in reversed(digits):
            for fields in self._twist_terms(digit, weight) if digit.twists else [self._place_term(digit, weight)]:
                # Half the width halves the misses in the first cache. No rank reads a value that is cut.
                fields["values"] = fields["values"].clip(max=np.iinfo(np.int32).max).astype(np.int32)
                following = Term.of(following=following, **fields)
            weight *= digit.radix
        return following

    def _place_term(self, digit: Digit, weight: int) -> dict[str, Any]:
        code = self.code_of(digit.orbit, digit.piece_class or 0)
        free = sum(len(each.stickers) for each in self.table.abstraction[digit.orbit][digit.piece_class :])
        form, values = SINGLE if digit.count == 1 else LISTED if free <= _MOST_LISTED_LANES else SUMMED, _BINOMIALS
        if form == LISTED:  # sets of one size are in the order of their combination ranks
            values = weight * (np.cumsum(np.bitwise_count(np.arange(1 << free)) == digit.count) - 1)
        test = {"tested_bits": -1 << self.table.twist_bits, "wanted_bits": code}
        return {
            "form": form,
            "lanes": self.lanes_of(digit.orbit),
            "least_code": code,
            "code_span": 255 - code,
            "weight": weight,
            "values": values,
            **test,
        }

    def _twist_terms(self, digit: Digit, weight: int) -> Iterator[dict[str, Any]]:
        """One for each bit of a twist."""
        read = {"lanes": self.lanes_of(digit.orbit, digit.count), "code_span": 255}
        if digit.piece_class is not None:
            read = {
                "lanes": self.lanes_of(digit.orbit),
                "least_code": self.code_of(digit.orbit, digit.piece_class),
                "code_span": (1 << self.table.twist_bits) - 1,
            }
        for bit in (1 << place for place in range((digit.twists - 1).bit_length())):
            yield {
                "form": LISTED,
                "tested_bits": bit,
                "wanted_bits": bit,
                "values": weight * bit * _in_base(digit.twists, digit.count),
                **read,
            }

    def _places(self, digits: Sequence[Digit]) -> Place | int:
        following: Place | int = 0
        for orbit, piece_class, count, twists, radix in reversed(digits):
            twist_sum = self.table.twist_sum(orbit) if piece_class is None else None
            following = Place.of(
                following=following,
                lanes=self.lanes_of(orbit),
                piece_class=-1 if piece_class is None else self.first_classes[orbit] + piece_class,
                count=count,
                twists=twists,
                radix=radix,
                binomials=_BINOMIALS,
                twist_sum=-1 if twist_sum is None else twist_sum,
            )
        return following


def _in_base(base: int, digits: int) -> NDArray[np.int64]:
    values = np.zeros(1, np.int64)
    for place in range(digits):
        values = np.concatenate([values, values + base**place])
    return values


def new_state() -> NDArray[np.uint8]:
    return np.arange(MAX_POINTS).astype(np.uint8)


@functools.lru_cache(8)
def index_of(table: PermutationTable) -> TableIndex:
    return TableIndex(table)

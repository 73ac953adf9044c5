"""What is known of a table, and of a heuristic made of tables, before anything is built."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from storage.tables import digest_of

if TYPE_CHECKING:
    from pdbgen.bfs.space import BlockSpace, StateSpace
    from storage.forms import Form

AUTO, BEST, EXACT = "auto", "best", "exact"
_MAX_FOREIGN_BITMAPS = 4
PACKED_FROM = 1 << 16
"""A table of fewer entries stays in the processor's cache as it is, so a search does not pack it."""
VAST_FROM = 1 << 30
"""A table of so many entries might not fit as bytes, so a search packs it whatever that rounds."""


class Table(Protocol):
    """A table's definition. It is small, and pickles."""

    @property
    def name(self) -> str: ...
    @property
    def definition(self) -> Mapping[str, Any]: ...
    @property
    def description(self) -> str: ...
    @property
    def excess(self) -> str | None:
        """The limit that it passes, if no machine could build it."""

    @property
    def searched_entries(self) -> int: ...
    @property
    def stored_entries(self) -> int: ...
    @property
    def search_form(self) -> Form: ...
    @property
    def search_bytes(self) -> int:
        """A bound, for before it is built. See `pdbgen.packing`."""

    def build_bytes(self, workers: int) -> float: ...
    def space(self) -> BlockSpace | StateSpace: ...


class TableSet(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def tables(self) -> Sequence[Table]: ...
    def form_of(self, table: Any) -> Form:
        """What a search wants of one of its tables."""


def foreign_bitmaps(workers: int) -> int:
    """How many times over the shards buffer one another's blocks."""
    return min(workers - 1, _MAX_FOREIGN_BITMAPS)


def name_for(label: str, definition: Mapping[str, Any]) -> str:
    """For a definition that is too long to spell out."""
    return f"{re.sub(r'[^a-z0-9]+', '-', label.lower()).strip('-')}-{digest_of(definition)}"


def lossy_compression(factor: int) -> dict[str, int] | None:
    return {"least_of_neighbours": factor} if factor > 1 else None


def compression_in(definition: Mapping[str, Any]) -> int:
    return int((definition["lossy_compression"] or {}).get("least_of_neighbours", 1))

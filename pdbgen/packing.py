"""Whether a stored table can take the form that a search wants, and the memory that the search then needs."""

from collections.abc import Mapping
from contextlib import suppress

from pdbgen.tables import VAST_FROM, Table, TableSet, compression_in
from storage.errors import StorageError
from storage.forms import Form, window_base
from storage.tables import StoredTable, TableStore

_MOST_ROUNDED = 1 / 12
"""With 2% to 8% of the entries rounded down, cubes take up to 17% more nodes. With 10%, pancakes take ten times."""


def usable_form(wanted: Form, stored: StoredTable) -> Form:
    """Bytes, if the table's distances are too great for the wanted form, or too widely spread."""
    layout = stored.layout
    if layout.width > 1 + (wanted is Form.RESIDUES):
        return Form.BYTES
    if wanted is Form.WINDOW and layout.rows * layout.columns * compression_in(stored.definition) < VAST_FROM:
        rounded = sum(stored.histogram[: window_base(stored) + 1])
        return Form.BYTES if rounded > _MOST_ROUNDED * stored.entries else wanted
    return wanted


def search_sizes(heuristic: TableSet, store: TableStore) -> Mapping[Table, int]:
    """In bytes. A table that is missing counts at its bound; so does a damaged one, which only its use reports."""
    sizes = {table: table.search_bytes for table in heuristic.tables}
    for table in sizes:
        with suppress(StorageError):
            layout = (stored := store.open(table.name)).layout
            form = usable_form(heuristic.form_of(table), stored)
            sizes[table] = form.size(layout.rows, layout.columns, layout.width)
    return sizes

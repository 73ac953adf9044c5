import numpy as np
import pytest

from storage.cache import NodeCache
from storage.chunks import write_chunk
from storage.forms import Form
from storage.tables import ArrayLayout, TableStore


@pytest.mark.parametrize(("columns", "chunk_rows"), [(27, 3), (10, 1), (16, 2)])
def test_packed_chunks_join_up_whatever_their_length(columns, chunk_rows, tmp_path):
    store, distances = TableStore(tmp_path / "store"), np.random.default_rng(1).integers(0, 9, (41, columns), np.uint8)
    layout = ArrayLayout(store.path_of("table"), 41, columns, chunk_rows)
    layout.path.mkdir(parents=True)
    digests = [write_chunk(layout, chunk, distances[layout.rows_of(chunk)]) for chunk in range(layout.chunks)]
    table = store.finish(layout, {}, np.bincount(distances.ravel()).tolist(), digests, 1)
    for form, width, expected in ((Form.RESIDUES, 2, distances % 3), (Form.BITS, 1, distances >> 1 & 1)):
        bits = np.unpackbits(NodeCache(tmp_path / "cache").open(table, form, threads=2), bitorder="little")
        assert (bits.reshape(-1, width) @ [1, 2][:width])[: distances.size].tolist() == expected.ravel().tolist()

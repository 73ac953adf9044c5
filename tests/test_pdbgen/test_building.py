import itertools
import math

import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st

import pdbgen
import reference
from running import stored_files


@st.composite
def small_patterns(draw):
    width, height = draw(st.sampled_from([(2, 2), (3, 2), (2, 4), (3, 3), (4, 3), (5, 2), (4, 4), (5, 5), (12, 2)]))
    goal = tuple(draw(st.permutations(range(width * height))))
    most = max(k for k in range(1, min(width * height, 7)) if math.perm(width * height, k + 1) < 70_000)
    return width, height, goal, sorted(draw(st.sets(st.integers(1, width * height - 1), min_size=1, max_size=most)))


@given(small_patterns(), st.sampled_from(["region", "ignore"]), st.integers(1, 3))
def test_any_zarr_client_reads_the_true_distances_by_the_documented_index(case, blank, workers):
    width, height, goal, pattern = case
    table = pdbgen.build(f"tiles:{width}x{height}", patterns=[pattern], goal=goal, blank=blank, workers=workers)[0]
    array = zarr.open_array(table.path, mode="r")
    puzzle, abstraction = (array.attrs["definition"][key] for key in ("puzzle", "abstraction"))
    size, cells = (puzzle["width"], puzzle["height"]), tuple(abstraction["goal_cells"])
    truth = reference.pattern_distances(*size, cells, abstraction["blank_goal_region"][0])

    rows = {}
    for occupied, region in reference.documented_rows(*size, len(cells)):
        orders = sorted(itertools.permutations(occupied), key=reference.documented_slot)
        row = [truth.get((order, region[0]), array.attrs["unreachable"]) for order in orders]
        key = occupied if blank == "ignore" else (occupied, region[0])
        rows[key] = np.minimum(rows.get(key, row), row)
    expected = np.array(list(rows.values()))
    assert np.array_equal(array[:], expected)
    assert table.histogram == tuple(np.bincount(expected[expected < 254]))


def test_nine_tiles_reach_half_of_all_boards():
    (table,) = pdbgen.build("tiles:5x2", patterns=["1-9"])
    assert table.entries == 1_814_400
    assert len(table.histogram) - 1 == 55  # the published diameter


def test_the_whole_eight_puzzle_has_the_histogram_of_plain_search():
    (table,) = pdbgen.build("8-puzzle", "8")
    assert table.histogram == tuple(np.bincount(list(reference.distances(3, 3, tuple(range(9))).values())))


@reference.needs_published
def test_published_histograms():
    lines = (reference.PUBLISHED / "table-histograms.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line[0] != "#"]
    assert len(rows) == 6
    for name, entries, _, _, _, *counts in rows:
        size, _, pattern, mode = name.split("_", 3)
        blank = "region" if mode == "zero_aware" else "ignore"
        (table,) = pdbgen.build(f"{size[1:]}-puzzle", patterns=[pattern], blank=blank)
        assert (table.entries, table.histogram) == (int(entries), tuple(map(int, counts))), name


@pytest.mark.parametrize("blank", ["region", "ignore"])
def test_stored_bytes_do_not_depend_on_the_shards(tmp_path, blank):
    for workers in (1, 2, 5):
        pdbgen.build("15-puzzle", "5-5-5", blank=blank, store=tmp_path / str(workers), workers=workers)
    one = stored_files(tmp_path / "1")
    assert len(one) > 15
    assert one == stored_files(tmp_path / "2") == stored_files(tmp_path / "5")


def test_images_of_a_table_are_stored_once(own_store):
    first = pdbgen.build("tiles:4x3", patterns=["1,2,3"])
    turned = pdbgen.build("tiles:4x3", patterns=["9,10,11"], goal="blank-last")
    transposed = pdbgen.build("tiles:3x4", patterns=["3,6,9"])
    assert [table.built for table in (*first, *turned, *transposed)] == [True, False, False]


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        (["1-4", "4-8"], r"overlap.*\(4\)"),
        (["0-3"], "no tile 0"),
        (["14-16"], "no tile 16"),
        (["5-2"], "backwards"),
        (["1;2"], "not a tile or a range"),
        ([""], "at least one tile"),
        ([1, 2], "each pattern is"),
    ],
)
def test_bad_patterns_are_refused(patterns, cause):
    with pytest.raises(pdbgen.InputError, match=cause):
        pdbgen.build("15-puzzle", patterns=patterns)


def test_a_table_that_does_not_fit_is_refused_with_its_needs(own_store, monkeypatch):
    with pytest.raises(pdbgen.CapacityError, match=r"needs [\d.]+ GiB of memory.*limit is 1\.0 GiB"):
        pdbgen.build("15-puzzle", "7-8", memory="1G")
    with pytest.raises(pdbgen.CapacityError, match="iB of memory"):
        pdbgen.build("24-puzzle", patterns=["1-24"])
    monkeypatch.setattr("pdbgen.capacity.free_bytes", lambda folder: 1000)
    with pytest.raises(pdbgen.CapacityError, match=r"MiB of disk.*1000 bytes free"):
        pdbgen.build("15-puzzle", "6-6-3")
    assert not own_store.exists()


def test_the_default_is_the_strongest_preset_that_fits(own_store):
    assert [table.name for table in pdbgen.build("15-puzzle", memory="100M")] == [
        table.name for table in pdbgen.build("15-puzzle", "6-6-3")
    ]

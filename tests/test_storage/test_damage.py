import random
import shlex
import shutil

import pytest

import pdbgen
import running
import solve
from storage.errors import DamagedError, MissingTableError
from storage.tables import TableStore

BOARD = "8 7 6 0 4 1 2 5 3"


def flip(file, generator):
    content = bytearray(file.read_bytes())
    content[generator.randrange(len(content))] ^= 1 << generator.randrange(8)
    file.write_bytes(content)


def test_no_flipped_bit_in_a_store_goes_unnoticed(own_store, tmp_path):
    (table,) = pdbgen.build("8-puzzle", "8")
    generator = random.Random(1)
    for file in [*table.path.iterdir()] * 15:
        good = file.read_bytes()
        flip(file, generator)
        with pytest.raises(DamagedError, match=file.name):
            pdbgen.load("8-puzzle", "8")
        file.write_bytes(good)


@pytest.mark.parametrize(
    "harm", ["flipped chunk", "lost chunk", "swapped chunk", "metadata", "flipped copy", "cut copy"]
)
def test_damage_is_named_with_a_command_that_mends_it(own_store, tmp_path, harm):
    (table,) = pdbgen.build("8-puzzle", "8")
    file = table.path / ("zarr.json" if harm == "metadata" else "c.1.0")
    if "copy" in harm:
        list(solve.batch("8-puzzle", [BOARD]))
        (file,) = (tmp_path / "cache").glob("*.bits")
    if harm == "lost chunk":
        file.unlink()
    elif harm == "swapped chunk":
        shutil.copy(table.path / "c.2.0", file)
    elif harm in ("cut copy", "metadata"):
        file.write_bytes(file.read_bytes()[:100])
    else:
        flip(file, random.Random(2))

    failed = running.pdbgen("solve", "8-puzzle", BOARD, "--json", status=2)
    assert str(file) in failed.stderr and not failed.stdout
    assert str(file) in running.pdbgen("tables", "verify", status=1).stdout
    running.pdbgen(*shlex.split(failed.stderr.partition("run: pdbgen")[2]))
    assert running.records("solve", "8-puzzle", BOARD)[0]["cost"] == 31
    assert running.records("tables", "verify")[0]["ok"]


def test_a_table_in_another_tables_folder_does_not_open(own_store):
    first, second = pdbgen.build("8-puzzle", "4-4")
    shutil.copytree(first.path, second.path, dirs_exist_ok=True)
    with pytest.raises(DamagedError, match=f"belongs to the table {first.name}"):
        pdbgen.load("8-puzzle", "4-4")
    repairs = [running.start("tables", "verify", second.name, "--repair") for _ in range(3)]
    assert [(repair.communicate()[1], repair.returncode) for repair in repairs] == [("", 0)] * 3
    assert pdbgen.load("8-puzzle", "4-4")(range(9)) == 0


def test_a_killed_build_leaves_no_table_and_the_next_one_finishes_it(own_store):
    arguments = "build", "15-puzzle", "--pattern", "1-7", "--workers", 1
    builder = running.start(*arguments)
    running.wait_until(lambda: any(own_store.glob("*/c.1.0")))
    builder.kill()
    builder.communicate()
    (name,) = TableStore().names()
    with pytest.raises(MissingTableError):
        TableStore().open(name)
    assert running.records("tables", "list") == []
    assert running.records(*arguments)[0]["entries"] == 139_849_920
    assert running.records("tables", "verify")[0]["ok"] and not any(own_store.glob("*/*.partial"))


def test_two_processes_that_want_one_table_build_it_once(own_store):
    builders = [running.start("build", "15-puzzle", "--pattern", "1-7", "--json") for _ in range(2)]
    outputs = [builder.communicate()[0] for builder in builders]
    assert [builder.returncode for builder in builders] == [0, 0]
    assert sorted('"built":true' in output for output in outputs) == [False, True]
    assert running.records("tables", "verify")[0]["ok"]


def test_removing_tables_spares_other_files(own_store):
    pdbgen.build("8-puzzle", "4-4")
    (own_store / "notes").mkdir()
    assert "no table notes" in running.pdbgen("tables", "remove", "notes", status=2).stderr
    assert len(running.records("tables", "remove", "--all")) == 2
    assert {path.name for path in own_store.iterdir()} == {"notes", ".locks"}

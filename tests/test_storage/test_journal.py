import pytest

from storage.errors import StorageError
from storage.jobs import JobFolder
from storage.journal import Journal


def reopen(path):
    journal = Journal(path, {"input": "a"}, "1")
    journal.load()
    return journal


def test_a_journal_cut_at_any_byte_keeps_every_whole_record(tmp_path):
    journal = reopen(tmp_path / "whole")
    journal.append([(b"final", 2, b"two"), (b"retry", 1, b"one"), (b"final", 0, b"zero")])
    journal.close()
    content = (tmp_path / "whole").read_bytes()
    for size in range(len(content) + 1):
        (tmp_path / "cut").write_bytes(content[:size])
        journal = reopen(tmp_path / "cut")
        journal.append([(b"final", 3, b"three")])
        journal.close()
        journal = reopen(tmp_path / "cut")
        found = [journal.read(position) for position in range(4) if journal.has(position)]
        assert found == [text for text in (b"zero\n", b"two\n") if text in content[:size]] + [b"three\n"]
        journal.close()


def test_two_runs_cannot_share_a_journal(tmp_path):
    first = reopen(tmp_path / "journal")
    with pytest.raises(StorageError, match="another run"):
        reopen(tmp_path / "journal")
    first.close()


def test_a_driver_that_was_cut_off_adds_nothing_once_it_has_a_successor(tmp_path):
    folder = JobFolder(tmp_path, "job")
    folder.write_attempt(1, {})
    folder.write_segment(1, 0, b"early")
    folder.write_attempt(2, {})
    folder.write_segment(2, 0, b"resumed")
    folder.write_segment(1, 1, b"late")
    folder.write_attempt(3, {})
    assert list(folder.segments()) == [b"early", b"resumed"]

import pytest

from storage.errors import StorageError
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

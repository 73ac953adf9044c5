"""A batch's results and long searches, as a journal keeps them."""

import base64
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from solve.bundles import Packed, journal_text, result_in_journal
from solve.results import RETRIED, Result
from storage.journal import Journal

_GROUP = 4096


class ResultLog:
    def __init__(self, journal: Journal, result_type: type[Result]) -> None:
        self.journal, self.has, self._result_type = journal, journal.has, result_type

    @property
    def kept(self) -> int:
        return self.journal.kept

    def saved(self, position: int) -> Result:
        return result_in_journal(self.journal.read(position), self._result_type)

    def all_saved(self) -> Iterator[Sequence[Result]]:
        """The last word on each instance that has one, in input order and some at a time."""
        group: list[Result] = []
        for result in map(self.saved, self.journal.positions()):
            if isinstance(result.solution, Packed):
                yield result.solution
                continue
            group.append(result)
            if len(group) == _GROUP:
                yield group
                group = []
        if group:
            yield group

    def save(self, finished: Sequence[tuple[int, Result]]) -> None:
        self._append(
            [(b"retry" if each.status in RETRIED else b"final", at, journal_text(each)) for at, each in finished]
        )

    def saved_progress(self, position: int) -> Any:
        text = self.journal.progress(position)
        return None if text is None else orjson.loads(zlib.decompress(base64.b64decode(text)))

    def save_progress(self, position: int, progress: Mapping[str, Any]) -> None:
        self._append([(b"progress", position, base64.b64encode(zlib.compress(orjson.dumps(progress), 1)))])

    def _append(self, records: Sequence[tuple[bytes, int, bytes]]) -> None:
        self.journal.append(records)

    def write(self, results: Sequence[Result]) -> None:
        """The next results in input order, for a log that also keeps a view of them."""

"""Sets results beside their instances, and has the kind replay or certify each."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from solve.kind import UNCHECKED, Instance, Kind
from solve.results import ANSWERS, Result


@dataclass(frozen=True)
class Verdict:
    id: str
    ok: bool
    message: str | None


def check_results(kind: Kind, instances: Iterable[Instance], results: Iterator[Result]) -> Iterator[Verdict]:
    """Matches by id. Results in input order are never held in memory.

    An instance that is alone in a file is named for it, but in a pipe for its position. Either name serves.
    """
    early: defaultdict[str, deque[Result]] = defaultdict(deque)
    for position, instance in enumerate(instances, 1):
        while instance.id not in early and (result := next(results, None)) is not None:
            early[result.id].append(result)
        name = str(position) if instance.is_named_for_file and instance.id not in early else instance.id
        if name in early:
            fault = _fault(kind, instance, early[name].popleft())
            if not early[name]:
                del early[name]
        else:
            fault = "it has no result"
        yield Verdict(instance.id, fault in (None, UNCHECKED), fault)
    for strays in (*early.values(), results):
        for result in strays:
            yield Verdict(result.id, False, "this result has no instance, or is a second one")


def _fault(kind: Kind, instance: Instance, result: Result) -> str | None:
    if instance.error is not None:
        return f"the instance is invalid: {instance.error}"
    if result.status not in ANSWERS:
        return f"it has no answer: its status is {result.status}"
    return kind.fault_in(instance, result)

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
    """Matches by id. Results in input order are never held in memory."""
    early: defaultdict[str, deque[Result]] = defaultdict(deque)
    for instance in instances:
        while instance.id not in early and (result := next(results, None)) is not None:
            early[result.id].append(result)
        if instance.id in early:
            fault = _fault(kind, instance, early[instance.id].popleft())
            if not early[instance.id]:
                del early[instance.id]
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

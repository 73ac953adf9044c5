"""A table of an abstracted rule system.

The index, version 1, is a state's place in lexicographic order: among all vectors of values, or if the rules only
shuffle values, among the arrangements of the goal's.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pdbgen.rules.system import RuleSystem
from pdbgen.tables import PACKED_FROM, compression_in, lossy_compression, name_for
from storage.forms import Form

if TYPE_CHECKING:
    from pdbgen.rules.space import RuleSpace

_MOST_OUTCOMES = 1 << 18
ValueMaps = tuple[tuple[int, ...] | None, ...]


@dataclass(frozen=True)
class RuleTable:
    label: str
    whole: RuleSystem
    value_maps: ValueMaps
    compression: int = 1

    @classmethod
    def from_definition(cls, name: str, record: Mapping[str, Any]) -> RuleTable:
        maps = tuple(each and tuple(each) for each in record["abstraction"]["value_maps"])
        return cls(name.rpartition("-")[0], RuleSystem.from_definition(record["puzzle"]), maps, compression_in(record))

    @functools.cached_property
    def system(self) -> RuleSystem:
        """It arranges the goal's values only if the whole does, since another state may hold other ones."""
        may_arrange = self.whole.counts is not None and len(set(self.value_maps)) == 1
        return replace(self.whole.abstracted(self.value_maps), may_arrange=may_arrange)

    @property
    def definition(self) -> dict[str, Any]:
        return {
            "puzzle": {
                "family": "rules",
                "sizes": self.whole.sizes,
                "rules": self.whole.rules,
                "goals": self.whole.goals,
            },
            "abstraction": {"value_maps": self.value_maps},
            "index": "all-vectors/1" if self.system.counts is None else "arrangements/1",
            "folding": None,
            "lossy_compression": lossy_compression(self.compression),
        }

    @functools.cached_property
    def name(self) -> str:
        return name_for(self.label, self.definition)

    @property
    def description(self) -> str:
        return f"a table of {self.label}"

    @property
    def excess(self) -> str | None:
        system = self.system
        outcomes = sum(math.prod(system.free_symbols(rule.before, rule.after).values()) for rule in system.rules)
        return (
            f"its rules can be undone in over {_MOST_OUTCOMES:,} ways, the limit" if outcomes > _MOST_OUTCOMES else None
        )

    @property
    def searched_entries(self) -> int:
        return self.system.states

    @property
    def stored_entries(self) -> int:
        return self.searched_entries // self.compression

    @functools.cached_property
    def search_form(self) -> Form:
        is_packed = self.compression == 1 and self.stored_entries >= PACKED_FROM and self.system.is_undirected
        return Form.RESIDUES if is_packed else Form.BYTES

    @property
    def search_bytes(self) -> int:
        dearest = max((rule.cost for rule in self.system.rules), default=1)
        return self.search_form.size(1, self.stored_entries, 1 if dearest <= 2 else 2 if dearest <= 500 else 4)

    def build_bytes(self, workers: int) -> float:
        return 5 * self.searched_entries

    def space(self) -> RuleSpace:
        from pdbgen.rules.space import RuleSpace

        return RuleSpace(self.system)

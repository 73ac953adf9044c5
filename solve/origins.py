"""What a result file was solved from, as its journal notes it, so that a report can find the instances again."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from solve.kind import Kind, Options
from solve.kinds import is_definition, open_kind


@dataclass(frozen=True)
class Origin:
    kind: str
    goal: Any = None
    choices: Mapping[str, Any] = field(default_factory=dict)
    instances: Sequence[str] = ()
    """Files, folders, or instances as they were typed."""

    @classmethod
    def of(cls, kind: str, options: Options, instances: Sequence[str] = ()) -> Origin:
        choices = {name: value for name, value in options.choices.items() if value is not None}
        return cls(kind, options.goal, choices, [each for each in instances if each != "-"])

    def seen_from(self, folder: Path) -> Origin:
        """With paths from that folder, so that results can move with their instances."""

        def relative(name: str) -> str:
            return os.path.relpath(os.path.realpath(name), folder.resolve()) if os.path.exists(name) else name  # noqa: PTH110

        return replace(
            self,
            kind=relative(self.kind) if is_definition(self.kind) else self.kind,
            instances=list(map(relative, self.instances)),
        )

    def found_in(self, folder: Path) -> Origin:
        """The inverse of `seen_from`."""

        def whole(name: str) -> str:
            return str(folder / name) if os.path.exists(folder / name) else name  # noqa: PTH110 (it may be too long)

        return replace(
            self,
            kind=whole(self.kind) if is_definition(self.kind, folder) else self.kind,
            instances=list(map(whole, self.instances)),
        )

    def open_kind(self) -> Kind:
        return open_kind(self.kind, Options(goal=self.goal, choices=self.choices))

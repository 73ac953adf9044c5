"""Where a command runs, and within what limits."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pdbgen.events import Listener
    from solve.kind import Setting
    from workers.pool import Pool


@dataclass(frozen=True)
class Site:
    store: str | None
    cache: str | None
    address: str | None
    workers: int | None
    memory: str | None
    timeout: float | None
    detach: bool | None

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Site:
        """It removes its options from those of the command."""
        return cls(*(given.pop(field.name, None) for field in fields(cls)))

    @property
    def is_job(self) -> bool:
        return self.detach or (self.address or "").startswith(("http://", "https://"))

    def pool(self) -> Pool:
        from cluster.connection import connect

        return connect(self.address, workers=self.workers)

    def setting(self, pool: Pool, listener: Listener) -> Setting:
        from solve.kind import Setting

        return Setting.of(pool, self.store, self.cache, self.memory, self.timeout, listener)

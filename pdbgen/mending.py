"""Finds and mends damage to a stored table and to its unpacked copies."""

from collections.abc import Mapping
from typing import Any

from pdbgen.capacity import Capacity
from pdbgen.events import Listener
from pdbgen.puzzles import table_named
from storage.cache import NodeCache, cache_for_nodes
from storage.chunks import ChunkReader
from storage.errors import DamagedError, MissingTableError
from storage.files import Location, make_folder
from storage.tables import TableStore, damage
from workers.pool import Host, Pool


def _store_faults(name: str, store: TableStore) -> list[DamagedError]:
    if name not in store:
        return [damage(store.path_of(name), "it is unfinished")]
    try:
        return ChunkReader(store.open(name)).faults()
    except DamagedError as error:
        return [error]
    except MissingTableError, FileNotFoundError:
        return [damage(store.path_of(name), "it was removed while it was being checked")]


def _definition_of(name: str, store: TableStore) -> Mapping[str, Any] | None:
    try:
        return store.open(name).definition
    except DamagedError, MissingTableError:
        return None


def _cache_faults(name: str, store: TableStore, cache: Location | None) -> list[DamagedError]:
    try:
        return NodeCache(cache).faults(store.open(name)) if name in store else []
    except DamagedError:
        return []  # a fault of the store


def faults_of(name: str, store: TableStore, cache: Location | None) -> list[str]:
    return [str(fault) for fault in (*_store_faults(name, store), *_cache_faults(name, store, cache))]


def _drop_if_damaged(host: Host | None, name: str, store: TableStore, cache: Location | None) -> list[DamagedError]:
    if faults := _cache_faults(name, store, cache):
        NodeCache(cache).remove(name)
    return faults


def mend(name: str, capacity: Capacity, cache: Location | None, pool: Pool, listener: Listener) -> list[str]:
    """Returns what was wrong."""
    store = capacity.store
    if faults := _store_faults(name, store):
        from pdbgen.bfs.search import search_and_store

        with store.writing(name):
            if _store_faults(name, store):  # another process may have mended it while we waited
                table = table_named(name, _definition_of(name, store))
                capacity.require_room_for([table])
                store.clear(name)
                make_folder(store.path_of(name))  # so that others see it as unfinished, and not as absent
                search_and_store(table, store, pool, listener)
    faults += _drop_if_damaged(None, name, store, cache)
    pool.on_each(_drop_if_damaged, name, store, cache_for_nodes(cache))
    return list(map(str, faults))

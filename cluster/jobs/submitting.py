"""Checks a build or a batch, puts it in the store, and hands it to a cluster."""

import dataclasses
import os
import secrets
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from cluster.jobs.gateway import Gateway
from cluster.jobs.job import Job, Limits, NotStartedError
from cluster.jobs.request import Request, as_json, upload, write_values
from pdbgen.events import ignore
from solve.batches import require_one_supply, stamp_of
from solve.kind import Options
from solve.kinds import open_kind, open_puzzle
from solve.parts import Part
from solve.sources import Source, sources_of
from storage.files import Location
from storage.jobs import JobFolder
from storage.journal import Journal
from storage.tables import TableStore


def submit_build(
    puzzle: str,
    heuristic: str | None = None,
    *,
    address: str,
    store: Location | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    seed: int = 0,
    **options: Any,
) -> Job:
    """Starts `pdbgen.build` as a job, or with the heuristic `auto`, `solve.select`. See `submit_batch`."""
    return send_build(puzzle, {"heuristic": heuristic, **options}, seed, address, store, Limits(workers, memory))


def submit_batch(
    kind: str,
    instances: Iterable[Any] | Location | None = None,
    *,
    address: str,
    store: Location | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    timeout: float | None = None,
    cache: Location | None = None,
    **options: Any,
) -> Job:
    """Starts `solve.batch` as a job, and returns once the cluster has taken it up. The instances are read at once.

    Args:
        address: `http://HOST:8265`; or from one of the cluster's nodes, `auto` or `HOST:6379`.
        store: One that this machine and every node can reach. It takes the job as well as the tables.

    Raises:
        InputError: For a bad name or option.
        PoolError: If the cluster cannot be reached, or cannot run the job. Nothing is left in the store.
    """
    limits = Limits(workers, memory, timeout, None if cache is None else os.fspath(cache))
    require_one_supply(open_kind(kind, Options.of(**options)), instances)
    if instances is None or isinstance(instances, str | os.PathLike):
        return send_batch(kind, options, [] if instances is None else sources_of([instances]), address, store, limits)
    values = [instances] if isinstance(instances, Mapping) else instances
    return send_batch(kind, options, [], address, store, limits, values=values)


def send_build(
    puzzle: str, options: Mapping[str, Any], seed: int, address: str | None, store: Location | None, limits: Limits
) -> Job:
    request = _request("build", puzzle, {**options, "seed": seed}, open_puzzle(puzzle, Options.of(**options)).files)
    return _start(_new_folder(store), request, Gateway(address), limits)


def send_batch(
    kind: str,
    options: Mapping[str, Any],
    sources: Sequence[Source],
    address: str | None,
    store: Location | None,
    limits: Limits,
    *,
    values: Iterable[Any] | None = None,
    part: Part | None = None,
    earlier: Journal | None = None,
) -> Job:
    """`earlier` holds results of the same batch, which the job then keeps."""
    opened, gateway, folder = open_kind(kind, Options.of(**options)), Gateway(address), _new_folder(store)
    gateway.details(folder.id)  # a wrong address or token shows before the upload
    with tempfile.TemporaryDirectory(prefix="pdbgen-") as scratch:
        (inputs := Path(scratch, "inputs")).mkdir()
        copies = [source.copy_to(inputs, str(number)) for number, source in enumerate(sources)]
        count, digests = None, [Source.copied(inputs, copy).digest() for copy in copies]
        if values is not None:
            count, *digests = write_values(values, inputs)
        request = _request("solve", kind, options, getattr(opened, "files", {}))
        request = dataclasses.replace(request, stamp=stamp_of(opened, digests, part), sources=copies, values=count)
        if earlier is None or not earlier.kept:
            opened.screen([instance for _, instance in request.feed(opened, inputs, ignore).sample()])
        upload(inputs, folder.inputs)
    for number, lines in enumerate([] if earlier is None else earlier.segments()):
        folder.write_segment(0, number, lines)
    return _start(folder, request, gateway, limits)


def _request(command: str, kind: str, options: Mapping[str, Any], files: Mapping[str, Path]) -> Request:
    texts = {option: (file.name, file.read_text("utf-8-sig")) for option, file in files.items()}
    return Request(command, kind, orjson.loads(as_json(options, "an option")), texts, time.time())


def _new_folder(store: Location | None) -> JobFolder:
    return JobFolder(TableStore(store).root, f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}")


def _start(folder: JobFolder, request: Request, gateway: Gateway, limits: Limits) -> Job:
    folder.create(dataclasses.asdict(request))
    job = Job(folder, gateway)
    try:
        job.launch(gateway, limits)
    except NotStartedError:
        folder.remove()
        raise
    return job

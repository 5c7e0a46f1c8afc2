"""Runs the whole pipeline from Python, with no services."""

import os
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from pagegate.api.inputs import StrPath, existing_file, name_of, paths_of, readings, save
from pagegate.connectors.files import announce, find_inputs
from pagegate.connectors.passwords import unlock
from pagegate.connectors.store.folder import FolderStore, local_file, write_whole
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata, OcrMode, Reading
from pagegate.schemas.policy import Policy, load_policy
from pagegate.settings import Settings, cores
from pagegate.streams.local import LocalRuntime
from pagegate.streams.sandbox import Sandbox

_threads = threading.local()
"""Each thread's idle `_Pool`. Starting a process and loading its models costs more than most documents do."""


def parse(
    source: StrPath | bytes | BinaryIO,
    *,
    name: str | None = None,
    document_id: str | None = None,
    ocr: OcrMode | None = None,
    languages: str | Sequence[str] | None = None,
    pages: str | None = None,
    password: str | None = None,
    metadata: Metadata | None = None,
    policy: StrPath | None = None,
    artifacts: StrPath | None = None,
    workers: int | None = None,
) -> Document:
    """Parses one file, given as a path, bytes or a binary file object.

    A bad file raises nothing: the document's `status` is "quarantined". Attachments and archive members are listed in
    `children`, and only `parse_all` reads them.
    """
    with _thread_pool(policy, artifacts, workers) as pool:
        source = existing_file(source) if isinstance(source, str | os.PathLike) else source
        arrival, path = _arrival(source, pool.scratch, metadata or Metadata(), readings(ocr, languages, pages))
        arrival.name, arrival.document_id = name or arrival.name, document_id or arrival.document_id
        [document] = pool.run([unlock(arrival, path, password, pool.store)])
        return document


def parse_all(
    sources: StrPath | Iterable[StrPath] | bytes | BinaryIO,
    *,
    ocr: OcrMode | None = None,
    languages: str | Sequence[str] | None = None,
    pages: str | None = None,
    password: str | None = None,
    metadata: Metadata | None = None,
    policy: StrPath | None = None,
    artifacts: StrPath | None = None,
    workers: int | None = None,
) -> Iterator[Document]:
    """Parses files and folders in parallel, and the attachments and members of each accepted file.

    Yields the documents in the order in which they finish.
    """
    in_memory = isinstance(sources, bytes) or (hasattr(sources, "read") and not isinstance(sources, os.PathLike))
    files = [cast(bytes | BinaryIO, sources)] if in_memory else find_inputs(paths_of(cast(StrPath, sources))).files
    asked = readings(ocr, languages, pages)
    with _thread_pool(policy, artifacts, workers) as pool:
        arrivals = (_arrival(file, pool.scratch, metadata or Metadata(), asked) for file in files)
        yield from pool.run_with_children(unlock(arrival, path, password, pool.store) for arrival, path in arrivals)


def _arrival(
    source: StrPath | bytes | BinaryIO, scratch: Path, metadata: Metadata, asked: list[Reading]
) -> tuple[DocumentArrived, Path]:
    """Returns an arrival for the source and the path of its file. Bytes are first written to `scratch`."""
    if isinstance(source, str | os.PathLike):
        return announce(path := Path(source), local_file(path), metadata, asked), path
    by_content = save(source, path := scratch / "document")
    arrival = announce(path, local_file(path), metadata, asked)
    arrival.name, arrival.document_id = name_of(source) or arrival.name, by_content
    return arrival, path


class _Pool:
    """Worker processes and a scratch folder that are reused between calls, and released with this object."""

    def __init__(self, settings: Settings, policy: Policy, artifacts: Path | None, workers: int) -> None:
        self.config_key = os.getpid(), settings, policy.model_dump_json(), artifacts, workers
        self.scratch = Path(tempfile.mkdtemp(prefix="pagegate-"))
        self.store = FolderStore(artifacts or self.scratch)
        deliver = partial(_write_result, self.scratch)
        self._runtime = LocalRuntime(settings, policy, self.store, lambda arrival: deliver, workers)
        self._sandboxes = self._runtime.new_pool()
        self.close = weakref.finalize(self, _release, os.getpid(), self._sandboxes, self.scratch)

    def run(self, arrivals: Iterable[DocumentArrived]) -> Iterator[Document]:
        return map(_read_result, self._runtime.run(arrivals, self._sandboxes))

    def run_with_children(self, arrivals: Iterable[DocumentArrived]) -> Iterator[Document]:
        begun: dict[str, DocumentArrived] = {}
        for document in self.run(begun.setdefault(arrival.document_id, arrival) for arrival in arrivals):
            arrival = begun.pop(document.document_id)
            if document.children and document.status == "accepted":
                from pagegate.lifecycle import children

                inside = children.arrivals(arrival, document)
                begun |= {child.document_id: child for child in inside}
                self._runtime.follow_ups += inside
            yield document


def _write_result(scratch: Path, document: Document) -> Path:
    """Runs in the sandbox. To return the JSON itself would put two more copies of it in memory."""
    write_whole(path := scratch / f"{uuid.uuid4().hex}.json", document.json_pieces())
    return path


def _read_result(path: Path) -> Document:
    document = Document.decode(path.read_bytes())
    path.unlink()
    return document


@contextmanager
def _thread_pool(policy_file: StrPath | None, artifacts: StrPath | None, workers: int | None) -> Iterator[_Pool]:
    """Lends this thread's pool, or a new one if that is in use or was made for other settings."""
    if workers is not None and workers < 1:
        raise ValueError("workers must be at least 1")
    settings, count = Settings(), workers or cores()
    policy = load_policy(Path(policy_file) if policy_file else settings.policy)
    folder = Path(artifacts).absolute() if artifacts else None
    pool: _Pool | None = vars(_threads).pop("pool", None)
    if pool is None or pool.config_key != (os.getpid(), settings, policy.model_dump_json(), folder, count):
        pool = _Pool(settings, policy, folder, count)
    pool.scratch.mkdir(mode=0o700, exist_ok=True)
    try:
        yield pool
    except BaseException:
        pool.close()
        raise
    for entry in pool.scratch.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    _threads.pool = pool


def _release(owner: int, sandboxes: list[Sandbox], scratch: Path) -> None:
    if os.getpid() == owner:  # A fork of the caller has a copy of the pool, but the processes are not its own.
        for sandbox in sandboxes:
            sandbox.close()
        shutil.rmtree(scratch, ignore_errors=True)

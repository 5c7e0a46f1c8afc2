"""The HTTP API with no services, on a folder such as `parse` writes. Uploads wait in its `inbox`."""

import asyncio
import logging
import os
import shutil
import threading
import uuid
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from pagegate.connectors.store.folder import local_file, lock_or_fail
from pagegate.schemas.base import PagegateError
from pagegate.schemas.catalog import Record
from pagegate.schemas.events import DocumentArrived, OperatorAction
from pagegate.schemas.policy import Policy
from pagegate.server.backend import Answer, Pending
from pagegate.settings import Settings
from pagegate.streams.folder import FolderRuntime
from pagegate.streams.sandbox import Sandbox
from pagegate.streams.topology import STAGES

log = logging.getLogger(__name__)

LARGE = 4 << 20
"""Bytes. A larger file has its pages read by several processes, which takes a second to start."""
MAX_WAITING = 10_000
RETRY_SECONDS = 5
ANSWERS_KEPT = 1000
"""An answer may come before its request has begun to wait for it."""


@dataclass(eq=False)
class _Upload:
    arrival: DocumentArrived
    answer: Future[Answer] = field(default_factory=Future)
    is_running: bool = False
    withdrawal: OperatorAction | None = None
    """One that came while it was being read."""


class FolderBackend:
    """Parses uploads on a pool of threads, one document each. Uploads of one document are read in order."""

    def __init__(self, root: Path, settings: Settings, policy: Policy, workers: int) -> None:
        self._inbox = root / "inbox"
        self._inbox.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.scratch: Path | None = self._inbox
        in_use = f"Another `pagegate serve` is using {root}. Stop it, or give another --dir."
        self._lock_file = lock_or_fail(self._inbox / ".lock", in_use)
        self._serial = FolderRuntime(root, settings, policy, workers=1, replace=False)
        self._parallel = replace(self._serial, workers=workers)
        self.store = self._serial.store
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._uploads = [_Upload(arrival) for arrival in self._unfinished_uploads()]
        self._answers: OrderedDict[str, Future[Answer]] = OrderedDict()
        self._pools = [self._serial.new_pool() for _ in range(workers)]
        _warm_up([sandbox for pool in self._pools for sandbox in pool], settings.page_seconds)
        for pool in self._pools:
            threading.Thread(target=self._work, args=(pool,), daemon=True).start()

    def look_up(self, document_id: str) -> tuple[Record, Pending | None]:
        with self._changed:
            own = [each for each in self._uploads if each.arrival.document_id == document_id and not each.withdrawal]
        return self._serial.catalog.read(document_id), Pending.of(own[-1].arrival) if own else None

    def submit(self, arrival: DocumentArrived, file: BinaryIO) -> None:
        if len(self._uploads) >= MAX_WAITING:
            raise PagegateError(f"{MAX_WAITING:,} uploads are waiting already.")
        path = self._inbox / arrival.arrival_id
        arrival.blob = local_file(path).model_copy(update={"sha256": arrival.blob.sha256, "size": arrival.blob.size})
        try:
            with path.open("wb") as copy, path.with_suffix(".part").open("w", encoding="utf-8") as note:
                shutil.copyfileobj(file, copy)
                note.write(arrival.model_dump_json())
                for written in (copy, note):
                    written.flush()
                    os.fsync(written.fileno())
            path.with_suffix(".part").replace(path.with_suffix(".json"))
        except OSError:
            self._discard(arrival)
            raise
        with self._changed:
            self._uploads.append(upload := _Upload(arrival))
            self._keep_answer(arrival.arrival_id, upload.answer)
            self._changed.notify()

    def withdraw(self, action: OperatorAction) -> None:
        with self._changed:
            for upload in [each for each in self._uploads if each.arrival.document_id == action.document_id]:
                upload.withdrawal = action
                if not upload.is_running:
                    self._finish(upload, Answer("withdrawn"))
                else:  # It must not be read again after a restart.
                    (self._inbox / f"{upload.arrival.arrival_id}.json").unlink(missing_ok=True)
        self._serial.act(action)
        answer: Future[Answer] = Future()
        answer.set_result(Answer("withdrawn"))
        with self._changed:
            self._keep_answer(action.action_id, answer)

    async def answer(self, document_id: str, request_id: str, seconds: float) -> Answer | None:
        if (answer := self._answers.get(request_id)) is None:
            return None
        await asyncio.wait([asyncio.wrap_future(answer)], timeout=seconds)
        return answer.result() if answer.done() else None

    def check(self) -> None:
        self._inbox.stat()

    def close(self) -> None:
        """Stops the threads. An unfinished upload stays in the inbox and is read at the next start."""
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
        self._lock_file.close()

    def _unfinished_uploads(self) -> list[DocumentArrived]:
        """Returns the uploads that an earlier process accepted. A file without its .json was never confirmed."""
        for path in self._inbox.glob("[!.]*"):
            if not path.with_suffix(".json").exists():
                path.unlink()
        arrivals = [DocumentArrived.decode(path.read_bytes()) for path in self._inbox.glob("*.json")]
        for arrival in arrivals:  # The folder may have been moved.
            arrival.blob.key = local_file(self._inbox / arrival.arrival_id).key
        return sorted(arrivals, key=lambda arrival: arrival.arrived_at)

    def _work(self, pool: list[Sandbox]) -> None:
        while upload := self._next():
            try:
                answer = self._read(upload, pool)
            except Exception as error:  # A bad file is a verdict, so this is a full disk or the like.
                expected = isinstance(error, PagegateError | OSError)
                log.error("An upload waits, since it could not be read: %s", error, exc_info=not expected)
                self._closed.wait(RETRY_SECONDS)
                with self._changed:
                    self._postpone(upload)
            else:
                with self._changed:
                    self._finish(upload, answer)
        for sandbox in pool:
            sandbox.close()

    def _read(self, upload: _Upload, pool: list[Sandbox]) -> Answer:
        arrival = upload.arrival
        if (arrival.blob.size or 0) > LARGE:
            results = list(self._parallel.parse([arrival]))
        else:
            results = list(self._serial.parse([arrival], pool=pool))
        if upload.withdrawal:  # The reading may have begun just after it, and so outrank it.
            again = {"action_id": uuid.uuid4().hex, "at": datetime.now(UTC)}
            self._serial.act(upload.withdrawal.model_copy(update=again))
            return Answer("withdrawn")
        return next(Answer(each.outcome) for each in results if each.document_id == arrival.document_id)

    def _next(self) -> _Upload | None:
        with self._changed:
            while not self._closed.is_set():
                busy = {each.arrival.document_id for each in self._uploads if each.is_running}
                if upload := next((each for each in self._uploads if each.arrival.document_id not in busy), None):
                    upload.is_running = True
                    return upload
                self._changed.wait()
        return None

    def _postpone(self, upload: _Upload) -> None:
        """Moves a failed upload, and the others of its document, to the end of the queue."""
        upload.is_running = False
        self._uploads.sort(key=lambda each: each.arrival.document_id == upload.arrival.document_id)
        if upload.withdrawal:
            self._finish(upload, Answer("withdrawn"))

    def _finish(self, upload: _Upload, answer: Answer) -> None:
        self._discard(upload.arrival)
        self._uploads.remove(upload)
        upload.answer.set_result(answer)
        self._changed.notify()

    def _discard(self, arrival: DocumentArrived) -> None:
        for suffix in (".json", ".part", ""):
            (self._inbox / f"{arrival.arrival_id}{suffix}").unlink(missing_ok=True)

    def _keep_answer(self, request_id: str, answer: Future[Answer]) -> None:
        self._answers[request_id] = answer
        if len(self._answers) > ANSWERS_KEPT:
            self._answers.popitem(last=False)


def _warm_up(sandboxes: list[Sandbox], seconds: float) -> None:
    for sandbox in sandboxes:
        sandbox.start(seconds, _import_stages)
    for sandbox in sandboxes:
        sandbox.wait()


def _import_stages(_: object) -> None:
    for name in ("streams.batch", *(f"processors.{stage}" for stage in STAGES)):
        import_module(f"pagegate.{name}")

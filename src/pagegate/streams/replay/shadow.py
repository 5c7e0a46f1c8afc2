"""A replay in this process, with its own code, models and policy. It only reads the store, and never touches Kafka.

So a new release can be tried on real documents before any worker runs it.
"""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from pagegate import __version__
from pagegate.connectors.result_folder import STATUSES, ResultFolder, ResultWriter
from pagegate.connectors.results import Result
from pagegate.connectors.store.folder import FolderStore, write_whole
from pagegate.connectors.store.s3 import S3Store
from pagegate.lifecycle import Documents
from pagegate.lifecycle.decisions import carry_over, decisions_on
from pagegate.lifecycle.runs import rerun_of
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef, Model, PagegateError
from pagegate.schemas.catalog import Decision
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.policy import load_policy
from pagegate.settings import Settings
from pagegate.streams.checkpoints import checkpoints
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.catalog.retention import cited
from pagegate.streams.local import LocalRuntime
from pagegate.streams.replay.changes import Change, Summary, compare
from pagegate.streams.replay.selection import Selection, entry_of, target_of

PLAN, CHANGES, SIDES = "plan.json", "changes", ("baseline", "candidate")


class ShadowPlan(Model):
    """What a shadow replay was asked to do. Its folder holds this, and a file for each finished document."""

    stage: str
    targets: list[tuple[str, str]]
    """Each entry's document ID and input ID."""
    policy: Path | None
    revision: str
    """Of the parser and the policy, since results of two revisions must not mix."""
    temporary: bool
    """The folder is removed at the end."""

    @classmethod
    def make(cls, folder: Path, selection: Selection, stage: str, settings: Settings, *, temporary: bool) -> Self:
        if (folder / PLAN).exists() or (folder / "candidate").exists():
            raise PagegateError(
                f"{folder} holds an earlier shadow replay. Go on with it by --resume, or give a new folder."
            )
        newest: dict[str, str] = {}
        for entry in selection.entries(Catalog(S3Store(settings))):  # Of a document's two, the newer comes first.
            newest.setdefault(*target_of(entry))
        policy = settings.policy and settings.policy.absolute()
        plan = cls(
            stage=stage, targets=[*newest.items()], policy=policy, revision=_revision(policy), temporary=temporary
        )
        write_whole(folder / PLAN, plan.encode())
        return plan

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / PLAN).is_file():
            raise PagegateError(f"{folder} holds no shadow replay. Give the folder that it named when it began.")
        plan = cls.decode((folder / PLAN).read_bytes())
        if plan.revision != _revision(plan.policy):
            raise PagegateError("pagegate or the policy has changed since this shadow replay began. Start a new one.")
        return plan


def _revision(policy: Path | None) -> str:
    return f"{__version__} {load_policy(policy).revision}"


@dataclass
class ShadowStore:
    """Writes to a folder, and reads from S3 what is not there."""

    folder: FolderStore
    settings: Settings

    @cached_property
    def _s3(self) -> S3Store:
        return S3Store(self.settings)

    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        try:
            return (self.folder if ref.bucket is None else self._s3).get(ref, limit)
        except BlobMissingError:
            return self._s3.get(ref, limit)

    def put(self, key: str, data: bytes) -> BlobRef:
        return self.folder.put(key, data)


def shadow(plan: ShadowPlan, folder: Path, settings: Settings, workers: int) -> Iterator[Change]:
    """Writes `folder`/baseline and `folder`/candidate as `parse` would, and tells how each document differs.

    The documents that an earlier call finished come first, and are not read again.
    """
    finished = [Change.decode(path.read_bytes()) for path in (folder / CHANGES).glob("*.json")]
    done = {change.document_id for change in finished}
    _remove_unfinished(folder, done)
    yield from finished

    s3, (baseline, candidate) = S3Store(settings), (ResultFolder(folder / side) for side in SIDES)
    store = ShadowStore(candidate.store, settings)
    resume: dict[str, dict[int, tuple[str, BlobRef]]] = {}
    deliveries: dict[str, Callable[[Document], Change]] = {}

    def admit(target: tuple[str, str]) -> DocumentArrived | None:
        record = Catalog(s3).read(target[0])
        if (entry := entry_of(record, target)) is None:  # It has been replaced or removed since the plan was made.
            return None
        arrival = rerun_of(entry, "shadow", "replay", datetime.now(UTC)).job.arrival
        decisions = decisions_on(record, entry.version, Documents(s3))
        old = Document.decode(s3.get(entry.canonical))
        for blob in cited(old):
            baseline.store.put(blob.key, s3.get(blob))
        baseline.reserve(arrival)(old)
        resume[target[0]] = checkpoints(old, plan.stage)
        deliveries[target[0]] = partial(_deliver, Summary.of(old), decisions, candidate.reserve(arrival), store)
        return arrival

    policy = load_policy(plan.policy)
    runtime = LocalRuntime(settings, policy, store, lambda arrival: deliveries.pop(arrival.document_id), workers)
    runtime.resume = lambda job: resume.pop(job.arrival.document_id)
    for change in runtime.run(filter(None, (admit(target) for target in plan.targets if target[0] not in done))):
        name = hashlib.sha256(change.document_id.encode()).hexdigest()[:32]
        write_whole(folder / CHANGES / f"{name}.json", change.encode())
        yield change


def _remove_unfinished(folder: Path, done: set[str]) -> None:
    """An interruption may leave a result on one side only, which `pagegate compare` would take for a lost document."""
    for path in [path for side in SIDES for status in STATUSES for path in (folder / side / status).glob("*.json")]:
        if Result(path).identity.document_id not in done:
            path.with_suffix(".md").unlink(missing_ok=True)
            path.unlink()


def _deliver(old: Summary, decisions: list[Decision], write: ResultWriter, store: ShadowStore, new: Document) -> Change:
    if outdated := carry_over(new, decisions).outdated:
        new.status, new.reasons = "quarantined", outdated + new.reasons
    write(new)
    for blob in cited(new):
        store.put(blob.key, store.get(blob))
    return compare(old, Summary.of(new))

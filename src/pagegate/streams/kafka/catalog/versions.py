"""Which result subscribers hold. Arrivals are ranked by when they came, so the order of finishing does not matter."""

import hashlib
from datetime import UTC, datetime

from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.document import Document, Status
from pagegate.schemas.events import Cause, Job, RerunRequested, Run, Skip

UPLOADS = "incoming/"
"""What a producer puts here, in pagegate's own bucket, goes with the document when that is purged."""
KEPT_TEXT = 0.9
"""A replay that finds less than this share of the published characters has lost text."""
EARLIER_IDS = 20


def input_id(job: Job) -> str:
    """The same for two arrivals that would be read in the same way."""
    declared = job.arrival.model_dump(mode="json", include={"name", "metadata", "readings"})
    declared["metadata"]["labels"] = sorted(job.arrival.metadata.labels.items())
    return hashlib.sha256(f"{job.document_version_id}{declared}".encode()).hexdigest()[:32]


def same_input(record: Record, run: Run) -> Entry | None:
    return next((entry for entry in reversed(record.entries) if entry.run.input_id == run.input_id), None)


def decided(record: Record, run: Run) -> Entry | None:
    """The entry of a run whose verdict is in the record, though its transaction may never have committed."""
    return next((entry for entry in record.entries if entry.run.run_id == run.run_id), None)


def rights(record: Record, run: Run, declared: list[str]) -> list[str]:
    """An operator's change holds until a later arrival declares other rights than those that it replaced."""
    change = record.access_change
    if change and change.replaces is None:
        change.replaces = declared
    return change.access if change and (run.order < change.order or declared == change.replaces) else declared


def note(record: Record, job: Job) -> None:
    """Remembers where the job has objects, for a purge."""
    blob = job.arrival.blob
    if job.document_version_id not in record.versions:
        record.versions.append(job.document_version_id)
    if blob.bucket is None and blob.key.startswith(UPLOADS) and blob.key not in record.uploads:
        record.uploads.append(blob.key)


def settle(record: Record, entry: Entry) -> Status | Skip:
    """Puts a run's result in its place in the record, if it has one."""
    run, twin = entry.run, same_input(record, entry.run)
    if twin and run.cause != "arrival":
        run.order = max(run.order, twin.run.order)
    if run.order < record.withdrawn:
        return "withdrawn"
    if entry.job.document_version_id in record.excluded:
        return "excluded"
    if twin and run.cause == "arrival" and (twin is record.published or _same_verdict(twin, entry)):
        twin.run.order = max(run.order, twin.run.order)
        _drop_outdated_hold(record)
        return "unchanged"
    if record.published and run.order < record.published.run.order:
        return "superseded"
    if run.cause == "replay" and twin and twin is record.published and is_worse(entry, twin):
        return "worse"
    if entry.status == "quarantined" and record.held and run.order < record.held.run.order:
        return "superseded"
    if twin:
        follow(entry, twin)
    if entry.status == "accepted":
        publish(record, entry)
    else:
        record.held = entry
    return entry.status


def publish(record: Record, entry: Entry) -> None:
    record.published = entry
    if record.held and record.held.run.order <= entry.run.order:
        record.held = None
    change = record.access_change
    if change and entry.run.order > change.order and entry.job.arrival.metadata.access != change.access:
        record.access_change = None


def follow(entry: Entry, before: Entry) -> None:
    entry.earlier = [*before.earlier, before.job.arrival.arrival_id][-EARLIER_IDS:]


def rerun_of(entry: Entry, request_id: str, cause: Cause, stage: str = "classify") -> RerunRequested:
    """A request to read the entry's stored source again. Its result ranks where the entry does."""
    job = entry.job.model_copy(deep=True)
    run = entry.run.model_copy(update={"run_id": request_id, "cause": cause, "follows": job.arrival.arrival_id})
    job.arrival.arrival_id, job.arrival.arrived_at = request_id, datetime.now(UTC)
    job.arrival.blob = job.snapshot or job.arrival.blob
    return RerunRequested(run=run, job=job, stage=stage, earlier=entry.canonical)


def is_worse(new: Entry | Document, old: Entry | Document) -> bool:
    return new.status != "accepted" or new.fingerprint.characters < KEPT_TEXT * old.fingerprint.characters


def _same_verdict(old: Entry, new: Entry) -> bool:
    return (old.status, old.reasons, old.revisions) == (new.status, new.reasons, new.revisions)


def _drop_outdated_hold(record: Record) -> None:
    if record.held and record.published and record.held.run.order < record.published.run.order:
        record.held = None

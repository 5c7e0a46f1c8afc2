"""Queries that a runtime makes on a record before it reads a document."""

import hashlib
from datetime import datetime
from typing import Any

from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.document import Fingerprint
from pagegate.schemas.events import Cause, DocumentArrived, Job, RerunRequested, Run
from pagegate.schemas.reasons import ReasonCode

TRANSIENT = {
    ReasonCode.PAGE_MISSING,
    ReasonCode.PAGE_CRASHED,
    ReasonCode.PAGE_TIMEOUT,
    ReasonCode.PAGE_MEMORY,
    ReasonCode.UNSUPPORTED_SCRIPT,
    ReasonCode.CONVERTER_MISSING,
    ReasonCode.OUTSIDE_VALIDITY,
}
"""Reasons that depend on the machine, its models or the day, so that the same bytes may pass another time."""
FORMAT_1_FIELDS = {
    *("producer", "owner", "access", "valid_from", "valid_until", "document_class", "labels"),
    *("pages", "ocr", "engine", "languages", "rotate", "crop"),
}
"""Of `Metadata` and `Reading`. Later fields count in `input_id` only if they are set, so stored digests stay valid."""


def input_id(version: str, arrival: DocumentArrived) -> str:
    """Returns a digest that is equal for two arrivals with the same bytes, name, metadata and readings."""
    metadata = _fields(arrival.metadata) | {"labels": sorted(arrival.metadata.labels.items())}
    declared = {"name": arrival.name, "metadata": metadata, "readings": list(map(_fields, arrival.readings))}
    if arrival.parent and arrival.parent.refusal:  # All members that cannot be unpacked have the same empty bytes.
        declared["refusal"] = arrival.parent.refusal.message
    return hashlib.sha256(f"{version}{declared}".encode()).hexdigest()[:32]


def _fields(model: Model) -> dict[str, Any]:
    counted = FORMAT_1_FIELDS | set(model.model_dump(exclude_defaults=True))
    return model.model_dump(mode="json", include=counted)


def same_input(record: Record, run: Run) -> Entry | None:
    """Returns the entry that was made from the same input, preferring the published one."""
    return next((entry for entry in reversed(record.entries) if entry.run.input_id == run.input_id), None)


def may_pass_now(entry: Entry) -> bool:
    """Whether reading the same input again, with the same parser and policy, could give more than this entry."""
    return any(reason.code in TRANSIENT for reason in entry.open_reasons)


def restore_readings(record: Record, version: str, arrival: DocumentArrived) -> None:
    """Gives an arrival the readings of an operator's retry of the same bytes, unless it asks for new ones itself."""
    review = record.reviews.get(version)
    if review and review.readings is not None and arrival.readings == review.sent_readings:
        arrival.readings = review.readings


def previous_fingerprint(record: Record, run: Run, job: Job) -> Fingerprint | None:
    """Returns the fingerprint that the gate should compare with: that of the same bytes, except on a retry."""
    published = record.published
    if published and run.cause != "retry" and published.job.sha256 == job.sha256:
        return published.fingerprint
    return None


def rerun_of(entry: Entry, request_id: str, cause: Cause, now: datetime, stage: str = "classify") -> RerunRequested:
    """Returns a request to read the entry's stored source again. Its result keeps the entry's order."""
    job = entry.job.model_copy(deep=True)
    run = entry.run.model_copy(update={"run_id": request_id, "cause": cause, "follows": entry.arrival_id})
    job.arrival.arrival_id, job.arrival.arrived_at = request_id, now
    job.arrival.blob = job.snapshot or job.arrival.blob
    return RerunRequested(run=run, job=job, stage=stage, earlier=entry.canonical)

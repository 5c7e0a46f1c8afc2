"""Builds the events that answer a request. They derive from the record alone, so a repeated request gets them again."""

from collections.abc import Iterator

from pagegate.lifecycle import children, runs
from pagegate.lifecycle.step import ActionReceived, Step
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Entry, Receipt, Record
from pagegate.schemas.events import (
    DocumentAccepted,
    DocumentQuarantined,
    DocumentSkipped,
    DocumentWithdrawn,
    PartRef,
    RerunRequested,
)

INLINE_BYTES = 512 << 10
"""A larger payload goes to the store, so that an event stays under Kafka's default limit of 1 MB."""


def was_applied(record: Record, key: str) -> bool:
    keys = [*(receipt.key for receipt in record.receipts), *map(_announcer, record.entries), record.removed_by]
    return key in keys or key in record.excluded.values()


def _announcer(entry: Entry) -> str:
    """Returns the key of the request that last announced the entry. For a format 1 record it is inferred."""
    by_action = entry.run.cause in ("approve", "change_access")
    return entry.announced_by or (entry.arrival_id if by_action else entry.run.run_id)


def verdict(entry: Entry) -> DocumentAccepted | DocumentQuarantined:
    """Returns the entry's accepted or quarantined event, without the inline document."""
    arrival = entry.job.arrival
    shared = {
        "arrival": arrival,
        "document_id": arrival.document_id,
        "document_version_id": entry.version,
        "decided_at": entry.decided_at or arrival.arrived_at,
        "canonical": entry.canonical,
        "cause": entry.run.cause,
        "follows": entry.run.follows,
    }
    if entry.status == "quarantined":
        return DocumentQuarantined.model_validate({**shared, "stage": entry.stage, "reasons": entry.reasons})
    shared["arrival"] = arrival.model_copy(update={"path": None})  # The ledger takes it from the record.
    return DocumentAccepted.model_validate({**shared, "approved_by": entry.approved_by})


def build(step: Step) -> list[Model]:
    """Returns all events that the request causes, with its direct answer first."""
    record, event = step.record, step.event
    receipt = next((each for each in record.receipts if each.key == event.key), Receipt(key=event.key))
    skipped = receipt.skipped
    announced = [entry for entry in record.entries if _announcer(entry) == event.key]
    events: list[Model] = [skipped] if skipped else []
    events += [_with_document(step, entry) for entry in announced]
    answered = bool(skipped) or any(entry.arrival_id == event.request_id for entry in announced)
    if isinstance(event, ActionReceived):
        own = [*_withdrawal(record, event, skipped, answered), *_rerun(record, event)]
        answered, events = answered or bool(own), events + own
    if not answered:  # It was applied before, and what it did has been replaced since.
        events.insert(0, step.skip("superseded"))
    events += [receipt.original_requested] if receipt.original_requested else []
    return [*events, *_withheld_part_events(record, event.key), *children.directives(step)]


def _with_document(step: Step, entry: Entry) -> Model:
    event = verdict(entry)
    if isinstance(event, DocumentAccepted) and (entry.canonical.size or 0) <= INLINE_BYTES:
        event.document = step.documents.view(entry.canonical)
    return event


def _withdrawal(
    record: Record, event: ActionReceived, skipped: DocumentSkipped | None, answered: bool
) -> Iterator[DocumentWithdrawn]:
    action = event.action
    if record.published is None and not skipped and (record.removed_by == event.key or action.action == "withdraw"):
        purged = action.purge if action.action == "withdraw" else action.action == "republish" and bool(record.purged)
        yield DocumentWithdrawn(
            request_id=action.action_id + "-withdrawn" * answered,
            document_id=record.document_id,
            actor=action.actor,
            decided_at=event.now,
            purged=purged,
        )


def _rerun(record: Record, event: ActionReceived) -> Iterator[RerunRequested]:
    for entry in record.entries:
        if entry.retry and entry.retry.action.action_id == event.key:
            request = runs.rerun_of(entry, event.key, "retry", event.now)
            request.run.run_id, request.pages = event.run_id, entry.retry.pages
            request.job.arrival.readings += entry.retry.readings
            yield request


def _withheld_part_events(record: Record, key: str) -> Iterator[DocumentQuarantined]:
    if (entry := record.published) is None:
        return
    for part in entry.open_parts:
        if part.found_by == key:
            ref = PartRef(
                document_id=record.document_id,
                document_version_id=entry.version,
                withheld_id=part.withheld_id,
                canonical=entry.canonical,
            )
            yield DocumentQuarantined(stage="gate", reasons=[part.reason], decided_at=part.since, part=ref)

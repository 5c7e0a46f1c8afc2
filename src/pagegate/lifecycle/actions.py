"""Applies operators' actions to a record. Each function changes the record or raises `RequestRefusedError`."""

from collections.abc import Callable
from datetime import timedelta

from pagegate.lifecycle import decisions, removal, results, rights, undo
from pagegate.lifecycle.conflicts import conflict_with, named_entry
from pagegate.lifecycle.step import ActionReceived, RequestRefusedError, Step
from pagegate.schemas.catalog import AccessChange, Entry, PendingRetry, Review
from pagegate.schemas.events import Action

RETRY_LOCK = timedelta(hours=1)
"""How long a pending retry blocks other decisions. The lock expires in case the retry's events were lost."""
READINGS_BYTES = 64 << 10
"""The limit on the readings of all of an entry's retries, which travel with each of its pages."""


def apply_action(step: Step, event: ActionReceived) -> None:
    before = undo.snapshot(step.record)
    TRANSITIONS[event.action.action](step, event)
    if event.action.action != "republish" and not (step.skipped and step.skipped.outcome == "superseded"):
        step.record.last_action = event.ref
        undo.remember(step.record, event, before)


def _refuse_during_retry(entry: Entry, event: ActionReceived, pages: set[int | None] | None = None) -> None:
    """Raises if a retry is under way. With `pages`, only a retry of one of those pages counts."""
    retry = entry.retry
    if retry is None or event.now.timestamp() - retry.action.at.timestamp() > RETRY_LOCK.total_seconds():
        return
    if pages is None or retry.pages is None or pages & set(retry.pages):
        raise conflict_with(retry.action, "Wait for its result, or undo it.")


def _retry(step: Step, event: ActionReceived) -> None:
    record, action = step.record, event.action
    _refuse_during_retry(entry := named_entry(record, action), event)
    if action.preview and record.held not in (None, entry):
        raise RequestRefusedError("Another result of this document waits in quarantine. Decide that one first.")
    if sum(len(each.model_dump_json()) for each in entry.job.arrival.readings + action.readings) > READINGS_BYTES:
        raise RequestRefusedError("It has been retried in too many ways. Ask for a better original.")
    entry.retry = PendingRetry(action=event.ref, readings=action.readings, preview=action.preview)
    entry.confirmed = True


def _approve(step: Step, event: ActionReceived) -> None:
    record, action = step.record, event.action
    _refuse_during_retry(entry := named_entry(record, action), event)
    if entry is record.published:
        if not action.corrections:
            raise conflict_with(entry.action) if entry.action else RequestRefusedError("It is published already.")
        _correct(step, event, entry)
        entry.confirmed = True
        step.announce(entry, "approve")
        return
    review = record.reviews.setdefault(entry.version, Review())
    entry.as_read = entry.as_read or entry.canonical
    document = step.documents.load(entry.as_read)
    carried = decisions.carry_over(document, review.decisions)
    entry.approved_by = action.actor if document.status == "quarantined" else carried.approved_by
    review.decisions = [*carried.decisions, decisions.make(document, action, event.ref)]
    entry.confirmed, entry.requested = True, None
    step.store(entry, document)
    step.announce(entry, "approve")
    step.publish(entry)
    results.keep_readings(record, entry)


def _settle(step: Step, event: ActionReceived) -> None:
    """Decides withheld parts. The action is stale only if one of the parts that it names is already settled."""
    record, action = step.record, event.action
    if (entry := record.published) is None:
        named_entry(record, action)
        raise RequestRefusedError("It is in quarantine, so it has no withheld parts. Approve it with corrections.")
    if not action.corrections:
        raise RequestRefusedError("The action names no withheld part.")
    targets = {correction.target for correction in action.corrections}
    pages = {part.reason.page for part in entry.parts if part.withheld_id in targets}
    still_open = {part.withheld_id for part in entry.open_parts}
    for decision in record.reviews.get(entry.version, Review()).decisions:
        settled = {target for target, anchor in decision.anchors.items() if anchor.is_part}
        if targets & (settled - still_open) and not (pages and action.arrival_id in (None, entry.arrival_id)):
            raise conflict_with(decision.action)
    if not pages:
        named_entry(record, action)
        raise RequestRefusedError("The document withholds no such part.")
    _refuse_during_retry(entry, event, pages)
    _correct(step, event, entry)
    step.announce(entry, "approve", same_reading=True)


def _correct(step: Step, event: ActionReceived, published: Entry) -> None:
    document = step.documents.load(published.canonical)
    decision = decisions.make(document, event.action, event.ref)
    step.record.reviews.setdefault(published.version, Review()).decisions.append(decision)
    published.as_read = published.as_read or published.canonical
    step.store(published, document)


def _confirm(step: Step, event: ActionReceived) -> None:
    """Marks the published result as right, and drops a new reading of it that awaits review."""
    record = step.record
    entry, published = named_entry(record, event.action), record.published
    if published is None or not (entry is published or (entry.awaits_person and entry.version == published.version)):
        raise RequestRefusedError("It is in quarantine. Approve it to publish it.")
    record.held = record.held if entry is published else None
    published.confirmed, published.requested = True, None
    if entry.run.input_id == published.run.input_id:
        step.skip("recorded", published)
        return
    # The new reading came with new metadata, which holds although the text stays.
    published.run.input_id, published.run.order = entry.run.input_id, entry.run.order
    published.job.arrival.metadata, published.sent_access = entry.job.arrival.metadata, entry.sent_access
    step.set_access(published, entry.access)
    step.announce(published, "approve")


def _request_original(step: Step, event: ActionReceived) -> None:
    entry = named_entry(step.record, event.action)
    if entry.requested:
        raise conflict_with(entry.requested)
    entry.requested = event.ref
    step.tell_producer(entry, event.ref, event.action.note)
    step.skip("recorded", entry)


def _change_access(step: Step, event: ActionReceived) -> None:
    record, access, before = step.record, event.action.access, step.record.access_change
    if access is None:
        raise RequestRefusedError("The action names no access rights.")
    if before and event.order < before.order:
        step.skip("superseded")
        return
    change = record.access_change = before or AccessChange(order=event.order, access=access)
    change.order, change.access = event.order, access
    for entry in record.entries:
        rights.note_replaced(change, rights.declared(entry))
        step.set_access(entry, access)
    for removed in record.removed:
        rights.note_replaced(change, rights.declared(removed.entry))
    if record.published:
        step.announce(record.published, "change_access", same_reading=True)
    else:
        step.skip("recorded", message="No version is published. The rights will apply to the one that is waiting.")


def _republish(step: Step, event: ActionReceived) -> None:
    """Sends the published document, or its withdrawal, to subscribers again."""
    step.purges = bool(step.record.purged)  # A purge of format 1 left names in the record.
    if published := step.record.published:
        step.documents.view(published.canonical)
        action = published.action
        step.announce(published, "change_access", same_reading=True)
        published.action = action
    else:
        step.record.removed_by = event.key


TRANSITIONS: dict[Action, Callable[[Step, ActionReceived], None]] = {
    "retry": _retry,
    "approve": _approve,
    "settle": _settle,
    "confirm": _confirm,
    "request_original": _request_original,
    "change_access": _change_access,
    "republish": _republish,
    "exclude": removal.exclude,
    "withdraw": removal.withdraw,
    "restore": removal.restore,
    "undo": undo.undo,
}

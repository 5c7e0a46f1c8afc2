"""Applies a finished run to a record. Versions rank by arrival, so the order in which runs finish does not matter."""

from collections import Counter
from datetime import timedelta

from pagegate.lifecycle import decisions, purging, rights, runs
from pagegate.lifecycle.step import EARLIER_IDS, RunFinished, Step, words_in
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Entry, Record, Review
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, Job, Run
from pagegate.schemas.options import Metadata
from pagegate.schemas.reasons import Reason, ReasonCode

KEPT_TEXT = 0.9
"""A replay that finds less than this share of the published characters has lost text."""
SAME_SENDER = timedelta(seconds=1)
"""Two events of one millisecond whose own times are further apart than this were not stamped by one clock."""
PREVIEW = Reason(code=ReasonCode.RETRY_PREVIEW, message="This is the result of a retry. It is not published yet.")


def must_be_read(record: Record, event: RunFinished) -> bool:
    """Whether intake skipped the run as a duplicate of an entry that has since been replaced."""
    if event.document or event.run.cause != "arrival" or event.job.document_version_id in record.excluded:
        return False
    if runs.same_input(record, event.run):
        return False
    return rank(record, event.run.order, event.job.arrival) > record.withdrawn


def rank(record: Record, order: list[int], arrival: DocumentArrived) -> list[int]:
    """Returns the arrival's order, moved after the last withdrawal if it really followed it.

    Within one millisecond the broker cannot tell which came first. The withdrawal then wins, unless the sender's own
    times show that the arrival was later.
    """
    withdrawn, at = record.withdrawn, record.withdrawn_at
    tied = order < withdrawn and order[0] == withdrawn[0] and arrival.parent is None
    if tied and at and 0 < arrival.arrived_at.timestamp() - at.timestamp() < SAME_SENDER.total_seconds():
        return [*withdrawn, *order]
    return order


def apply_result(step: Step, event: RunFinished) -> None:
    record, run, job = step.record, event.run.model_copy(deep=True), event.job.model_copy(deep=True)
    if run.cause == "arrival":
        same_input = None if event.replace else runs.same_input(record, run)
        run.order = rank(record, run.order, job.arrival)
    elif same_input := _rerun_source(record, run, job):
        run.order = same_input.run.order
    owner = None if event.replace else _other_producer(record, run, job)
    purging.note_objects(record, job, event.document, with_upload=owner is None)
    if run.order < record.withdrawn:
        step.purges = run.order < record.purged
        step.skip("withdrawn")
    elif owner:
        message = f"The source {owner} has a document with this ID. Choose another ID, or withdraw that one first."
        step.skip("refused", message=message)
    elif job.document_version_id in record.excluded or _excluded_unread(record, run, job):
        step.skip("excluded")
    elif run.cause != "arrival" and not (same_input and event.document):
        step.skip("superseded")
    elif same_input and run.cause == "arrival" and _repeats(same_input, event.document):
        _repeat(step, same_input, run, job.arrival.metadata.access)
    else:
        _decide(step, event, _new_entry(step, event, run, job, same_input), same_input)


def _rerun_source(record: Record, run: Run, job: Job) -> Entry | None:
    """Returns the entry that a retry or a replay was made from, or None if its result is no longer wanted."""
    if run.cause == "retry":
        for entry in record.entries:
            unmarked = entry.announced_by is None and entry.arrival_id == run.follows  # as format 1 began a retry
            if unmarked or (entry.retry and entry.retry.action.action_id == job.arrival.arrival_id):
                return entry
        return None
    same_input = runs.same_input(record, run)
    if same_input is None or same_input.retry or same_input.job.arrival.readings != job.arrival.readings:
        return None
    previewed = (each for each in record.entries if each.run.input_id == run.input_id and PREVIEW in each.reasons)
    return None if any(previewed) else same_input


def _other_producer(record: Record, run: Run, job: Job) -> str | None:
    """Returns the other producer that owns the document ID, if any. A named one may take over from "default"."""
    sender = job.arrival.metadata.producer.strip().casefold()
    for entry in record.entries if run.cause == "arrival" else ():
        holder = entry.job.arrival.metadata.producer
        unnamed = holder == Metadata().producer and entry.job.sha256 == job.sha256
        if entry.job.snapshot and holder.strip().casefold() != sender and not unnamed:
            return holder
    return None


def _excluded_unread(record: Record, run: Run, job: Job) -> bool:
    """Whether its bytes could not be taken in, and the same input was excluded for the same reason before."""
    excluded = (each.entry for each in record.removed if each.action.action == "exclude")
    same = ((each.run.input_id, each.job.problems) == (run.input_id, job.problems) for each in excluded)
    return job.snapshot is None and any(same)


def _repeats(same_input: Entry, document: Document | None) -> bool:
    if document is None:
        return True
    if same_input.status == "accepted":
        return not runs.may_pass_now(same_input)
    same = (same_input.status, same_input.revisions) == (document.status, document.revisions)
    return same and same_input.reasons == document.reasons[: len(same_input.reasons)]


def _repeat(step: Step, same_input: Entry, run: Run, sent_access: list[str]) -> None:
    """Handles a duplicate of a current entry.

    The entry takes the new order, so it outranks anything sent in between.
    """
    record, newest = step.record, all(entry.run.order < run.order for entry in step.record.entries)
    for entry in record.entries:
        if entry.run.input_id == run.input_id:
            entry.run.order = max(entry.run.order, run.order)
    if record.held and record.published and record.held.run.order < record.published.run.order:
        record.held = None
    record.undo_stack = []
    access = rights.in_force(record, run.order, sent_access)
    if newest and access and same_input is record.published and not rights.same(access, same_input.access):
        step.set_access(same_input, access)
        step.announce(same_input, "change_access", same_reading=True)
    else:
        step.skip("unchanged", same_input)


def _new_entry(step: Step, event: RunFinished, run: Run, job: Job, same_input: Entry | None) -> Entry:
    """Builds and stores the run's entry, with the access rights in force and the decisions that still apply."""
    record, document, arrival = step.record, event.document, job.arrival
    assert document is not None
    seconds: Counter[str] = Counter()
    for page in document.pages:
        seconds.update(page.trace.timings)
    entry = Entry(
        run=run,
        job=job,
        status=document.status,
        stage=event.stage,
        reasons=[],
        canonical=BlobRef(key=""),
        revisions=document.revisions,
        fingerprint=document.fingerprint,
        seconds=dict(seconds),
    )
    review = record.reviews.get(entry.version, Review())
    entry.confirmed = any(each.confirmed for each in record.entries if each.version == entry.version)
    if same_input:
        entry.earlier = [*same_input.earlier, same_input.arrival_id][-EARLIER_IDS:]
    if same_input and run.cause != "arrival":
        entry.sent_access, arrival.metadata.access = rights.declared(same_input), same_input.access
        entry.sent_readings = (
            same_input.job.arrival.readings if same_input.sent_readings is None else same_input.sent_readings
        )
        entry.action = same_input.retry.action if same_input.retry else None
        entry.requested = same_input.requested if run.cause == "replay" else None
    else:
        entry.sent_access, change = arrival.metadata.access, record.access_change
        arrival.metadata.access = rights.in_force(record, run.order, entry.sent_access)
        entry.sent_readings = review.sent_readings if arrival.readings == review.readings else None
        if change and (change.replaces is None or run.order < change.order):
            rights.note_replaced(change, entry.sent_access)
    preview = bool(run.cause == "retry" and same_input and same_input.retry and same_input.retry.preview)
    if review.decisions or preview:
        entry.as_read = step.documents.save(entry.version, document)
        carried = decisions.carry_over(document, review.decisions)
        entry.approved_by = carried.approved_by
        if waiting := [PREVIEW] * preview + carried.outdated:
            document.status, document.reasons = "quarantined", waiting + document.reasons
    step.store(entry, document)
    return entry


def _decide(step: Step, event: RunFinished, entry: Entry, same_input: Entry | None) -> None:
    record, cause = step.record, entry.run.cause
    if same_input and cause == "retry":
        same_input.retry = None
    if same_input and cause == "arrival":
        entry.run.order = max(entry.run.order, same_input.run.order)
    if same_input and same_input is record.published and not entry.awaits_person and _is_regression(entry, same_input):
        if cause == "arrival":
            _repeat(step, same_input, entry.run, rights.declared(entry))
        else:
            step.skip("worse", entry)
    elif is_outranked(record, entry):
        step.skip("superseded", entry)
    else:
        step.announce(entry)
        if entry.status == "accepted":
            step.publish(entry)
        else:
            record.held = entry
            if event.replace and cause == "arrival" and not entry.awaits_person:
                record.published = None
            _pass_rights_on(step, entry)
        if cause != "retry":
            record.undo_stack = []
            record.last_action = record.last_action if same_input or entry.as_read else None
        elif PREVIEW not in entry.reasons:
            keep_readings(record, entry)


def is_outranked(record: Record, entry: Entry) -> bool:
    """Whether a newer entry takes precedence. A newer quarantined entry does not outrank an accepted one."""
    others = [record.published, record.held if entry.status == "quarantined" else None]
    return any(entry.run.order < other.run.order for other in others if other)


def _is_regression(entry: Entry, published: Entry) -> bool:
    """Whether the entry is worse than the published one. A retry is meant to differ, so only its status counts."""
    return entry.status != "accepted" if entry.run.cause == "retry" else is_worse(entry, published)


def is_worse(new: Entry | Document, old: Entry | Document) -> bool:
    """Whether a new reading of an accepted document is quarantined, has lost text, or withholds more."""
    lost_text = new.fingerprint.characters < KEPT_TEXT * old.fingerprint.characters
    return new.status != "accepted" or lost_text or _withheld_words(new) > _withheld_words(old)


def _withheld_words(result: Entry | Document) -> int:
    if isinstance(result, Entry):
        return sum(part.words for part in result.parts)
    return sum(map(words_in, result.withheld))


def keep_readings(record: Record, entry: Entry) -> None:
    """Makes a retry's readings those of every later arrival of the same bytes."""
    if entry.sent_readings not in (None, entry.job.arrival.readings):
        review = record.reviews.setdefault(entry.version, Review())
        review.readings, review.sent_readings = entry.job.arrival.readings, entry.sent_readings


def _pass_rights_on(step: Step, held: Entry) -> None:
    """Applies new rights to the published entry when the same bytes arrive with them and are quarantined."""
    published = step.record.published
    if published and published.version == held.version and held.access and held.access != published.access:
        step.set_access(published, held.access)
        step.announce(published, "change_access", "-access", same_reading=True)

"""What becomes of a run's result. Versions rank by when they arrived, so the order of finishing does not matter."""

from collections import Counter
from datetime import timedelta

from pagegate.lifecycle import decisions, purging, rights, runs
from pagegate.lifecycle.step import EARLIER_IDS, Finished, Step, words_in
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


def must_be_read(record: Record, event: Finished) -> bool:
    """Whether intake took it for a repeat of an entry that has been replaced since."""
    if event.document or event.run.cause != "arrival" or event.job.document_version_id in record.excluded:
        return False
    if runs.same_input(record, event.run):
        return False
    return rank(record, event.run.order, event.job.arrival) > record.withdrawn


def rank(record: Record, order: list[int], arrival: DocumentArrived) -> list[int]:
    """An arrival's order against the last withdrawal.

    Within one millisecond the broker cannot tell which came first. The withdrawal then wins, unless the sender's own
    times show that the arrival followed it.
    """
    withdrawn, at = record.withdrawn, record.withdrawn_at
    tied = order < withdrawn and order[0] == withdrawn[0] and arrival.parent is None
    if tied and at and 0 < arrival.arrived_at.timestamp() - at.timestamp() < SAME_SENDER.total_seconds():
        return [*withdrawn, *order]
    return order


def place(step: Step, event: Finished) -> None:
    record, run, job = step.record, event.run.model_copy(deep=True), event.job.model_copy(deep=True)
    if run.cause == "arrival":
        twin = None if event.replace else runs.same_input(record, run)
        run.order = rank(record, run.order, job.arrival)
    elif twin := _reconsidered(record, run, job):
        run.order = twin.run.order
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
    elif run.cause != "arrival" and not (twin and event.document):
        step.skip("superseded")
    elif twin and run.cause == "arrival" and _repeats(twin, event.document):
        _repeat(step, twin, run, job.arrival.metadata.access)
    else:
        _decide(step, event, _new_entry(step, event, run, job, twin), twin)


def _reconsidered(record: Record, run: Run, job: Job) -> Entry | None:
    """The entry that a retry or a replay was made from, if its result is still wanted."""
    if run.cause == "retry":
        for entry in record.entries:
            unmarked = entry.announced_by is None and entry.arrival_id == run.follows  # as format 1 began a retry
            if unmarked or (entry.retry and entry.retry.action.action_id == job.arrival.arrival_id):
                return entry
        return None
    twin = runs.same_input(record, run)
    if twin is None or twin.retry or twin.job.arrival.readings != job.arrival.readings:
        return None
    previewed = (each for each in record.entries if each.run.input_id == run.input_id and PREVIEW in each.reasons)
    return None if any(previewed) else twin


def _other_producer(record: Record, run: Run, job: Job) -> str | None:
    """The producer that holds the ID, if it is another. A file that was sent under no name may be given one."""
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


def _repeats(twin: Entry, document: Document | None) -> bool:
    if document is None:
        return True
    if twin.status == "accepted":
        return not runs.may_pass_now(twin)
    same = (twin.status, twin.revisions) == (document.status, document.revisions)
    return same and twin.reasons == document.reasons[: len(twin.reasons)]


def _repeat(step: Step, twin: Entry, run: Run, sent_access: list[str]) -> None:
    """The producer has sent again what stands already, which thereby outranks all that it sent in between."""
    record, newest = step.record, all(entry.run.order < run.order for entry in step.record.entries)
    for entry in record.entries:
        if entry.run.input_id == run.input_id:
            entry.run.order = max(entry.run.order, run.order)
    if record.held and record.published and record.held.run.order < record.published.run.order:
        record.held = None
    record.undo_stack = []
    access = rights.in_force(record, run.order, sent_access)
    if newest and access and twin is record.published and not rights.same(access, twin.access):
        step.set_access(twin, access)
        step.announce(twin, "change_access", same_reading=True)
    else:
        step.skip("unchanged", twin)


def _new_entry(step: Step, event: Finished, run: Run, job: Job, twin: Entry | None) -> Entry:
    """The result as an entry, with the rights in force and the earlier decisions that still apply."""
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
    if twin:
        entry.earlier = [*twin.earlier, twin.arrival_id][-EARLIER_IDS:]
    if twin and run.cause != "arrival":
        entry.sent_access, arrival.metadata.access = rights.declared(twin), twin.access
        entry.sent_readings = twin.job.arrival.readings if twin.sent_readings is None else twin.sent_readings
        entry.action = twin.retry.action if twin.retry else None
        entry.requested = twin.requested if run.cause == "replay" else None
    else:
        entry.sent_access, change = arrival.metadata.access, record.access_change
        arrival.metadata.access = rights.in_force(record, run.order, entry.sent_access)
        entry.sent_readings = review.sent_readings if arrival.readings == review.readings else None
        if change and (change.replaces is None or run.order < change.order):
            rights.note_replaced(change, entry.sent_access)
    preview = bool(run.cause == "retry" and twin and twin.retry and twin.retry.preview)
    if review.decisions or preview:
        entry.as_read = step.documents.save(entry.version, document)
        carried = decisions.carry_over(document, review.decisions)
        entry.approved_by = carried.approved_by
        if waiting := [PREVIEW] * preview + carried.outdated:
            document.status, document.reasons = "quarantined", waiting + document.reasons
    step.store(entry, document)
    return entry


def _decide(step: Step, event: Finished, entry: Entry, twin: Entry | None) -> None:
    record, cause = step.record, entry.run.cause
    if twin and cause == "retry":
        twin.retry = None
    if twin and cause == "arrival":
        entry.run.order = max(entry.run.order, twin.run.order)
    if twin and twin is record.published and not entry.awaits_person and _loses_to(entry, twin):
        if cause == "arrival":
            _repeat(step, twin, entry.run, rights.declared(entry))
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
            record.last_action = record.last_action if twin or entry.as_read else None
        elif PREVIEW not in entry.reasons:
            keep_readings(record, entry)


def is_outranked(record: Record, entry: Entry) -> bool:
    """A newer version in quarantine does not keep an accepted one from being published."""
    others = [record.published, record.held if entry.status == "quarantined" else None]
    return any(entry.run.order < other.run.order for other in others if other)


def _loses_to(entry: Entry, published: Entry) -> bool:
    """A retry is meant to change the text, so only the gate can reject its result."""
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
    """The published bytes, sent again with new rights, take on those rights even if the gate now holds them."""
    published = step.record.published
    if published and published.version == held.version and held.access and held.access != published.access:
        step.set_access(published, held.access)
        step.announce(published, "change_access", "-access", same_reading=True)

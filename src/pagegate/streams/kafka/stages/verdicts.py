"""The gate stage on Kafka: judges a document, sets the result against its record, and says what came of it."""

from collections import Counter
from datetime import UTC, datetime

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import (
    Cause,
    DocumentAccepted,
    DocumentAssembled,
    DocumentQuarantined,
    DocumentSkipped,
    RerunRequested,
    Skip,
)
from pagegate.schemas.reasons import Reason
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import versions
from pagegate.streams.kafka.catalog.retention import purge
from pagegate.streams.kafka.stages.site import INLINE_BYTES, Site, expect
from pagegate.streams.steps import failed_document

EVENT_REASONS = 100
"""The most reasons in an event. The canonical document has them all."""


def work(site: Site, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    assembled = expect(site.codec, event, DocumentAssembled)
    document_id = assembled.job.arrival.document_id
    return site.catalog.update(
        document_id, lambda record: _decide(site, record, assembled.model_copy(deep=True), failure)
    )


def _decide(site: Site, record: Record, assembled: DocumentAssembled, failure: Reason | None) -> list[Outgoing]:
    run, job = assembled.run, assembled.job
    if done := versions.decided(record, run):
        return [announce(site, done), *_pass_rights_on(site, record, done)]
    versions.note(record, job)
    if run.order < record.purged:
        purge(site.store, record)
        return [skip(site, record, job.arrival.arrival_id, "withdrawn")]
    if assembled.document or assembled.failure:
        document = _judge(site, record, assembled, failure)
        stage = "reconcile" if assembled.failure else "classify" if job.problems else "gate"
        entry = _entry(site, assembled, document, stage)
    elif twin := versions.same_input(record, run):
        document, entry = None, twin.model_copy(update={"run": run, "job": job})
    else:  # Intake took it for a repeat, but what it repeated has been replaced since.
        return [site.record(topology.RERUN, record.document_id, RerunRequested(run=run, job=job))]
    outcome = versions.settle(record, entry)
    if outcome == "accepted" or outcome == "quarantined":
        return [announce(site, entry, document), *_pass_rights_on(site, record, entry)]
    standing = {"unchanged": versions.same_input(record, run), "withdrawn": None, "excluded": None}.get(outcome, entry)
    return [skip(site, record, job.arrival.arrival_id, outcome, standing)]


def _judge(site: Site, record: Record, assembled: DocumentAssembled, failure: Reason | None) -> Document:
    from pagegate.processors.gate import gate

    job, published = assembled.job, record.published
    metadata = job.arrival.metadata
    metadata.access = versions.rights(record, assembled.run, metadata.access)
    if reason := assembled.failure or failure:
        return failed_document(job, site.context.policy, reason)
    assert assembled.document is not None
    document = Document.decode(site.unpack(assembled.document))
    document.metadata = metadata
    # A new version may differ as it likes, and a retry is meant to. The same bytes read in the same way should not.
    comparable = published and published.job.sha256 == job.sha256 and assembled.run.cause != "retry"
    job.previous = published.fingerprint if published and comparable else None
    gate(document, job, site.context)
    return document


def _entry(site: Site, assembled: DocumentAssembled, document: Document, stage: str) -> Entry:
    seconds: Counter[str] = Counter()
    for page in document.pages:
        seconds.update(page.trace.timings)
    return Entry(
        run=assembled.run,
        job=assembled.job,
        status=document.status,
        stage=stage,
        reasons=document.reasons[:EVENT_REASONS],
        canonical=site.keep(assembled.job, "document", document.model_dump_json().encode()),
        revisions=document.revisions,
        fingerprint=document.fingerprint,
        seconds=dict(seconds),
    )


def _pass_rights_on(site: Site, record: Record, entry: Entry) -> list[Outgoing]:
    """The published bytes, sent again with new rights, take on those rights even if the gate now holds them."""
    published, arrival = record.published, entry.job.arrival
    if not published or entry is not record.held or published.job.sha256 != entry.job.sha256:
        return []
    request_id, access = f"{arrival.arrival_id}-access", arrival.metadata.access
    if published.job.arrival.arrival_id != request_id and access in ([], published.job.arrival.metadata.access):
        return []
    return [republish(site, published, request_id, access)]


def rewrite(site: Site, entry: Entry, access: list[str], document: Document | None = None) -> Document:
    """Stores the entry's document anew, with these rights and the entry's status. The old one stays beside it."""
    document = document or Document.decode(site.store.get(entry.canonical))
    document.status = entry.status
    document.metadata.access = entry.job.arrival.metadata.access = access
    entry.canonical = site.keep(entry.job, "document", document.model_dump_json().encode())
    return document


def rename(entry: Entry, request_id: str, cause: Cause) -> None:
    """Makes the entry the answer to another request."""
    arrival = entry.job.arrival
    if arrival.arrival_id != request_id:
        versions.follow(entry, entry)
        entry.run.cause, entry.run.follows, arrival.arrival_id = cause, arrival.arrival_id, request_id


def republish(site: Site, entry: Entry, request_id: str, access: list[str]) -> Outgoing:
    rename(entry, request_id, "change_access")
    return announce(site, entry, rewrite(site, entry, access))


def announce(site: Site, entry: Entry, document: Document | None = None) -> Outgoing:
    arrival = entry.job.arrival
    shared = {
        "arrival": arrival,
        "document_id": arrival.document_id,
        "document_version_id": entry.job.document_version_id,
        "decided_at": datetime.now(UTC),
        "canonical": entry.canonical,
        "cause": entry.run.cause,
        "follows": entry.run.follows,
    }
    if entry.status == "quarantined":
        held = DocumentQuarantined.model_validate({**shared, "stage": entry.stage, "reasons": entry.reasons})
        return site.record(topology.QUARANTINED, arrival.document_id, held)
    if (entry.canonical.size or 0) <= INLINE_BYTES:
        shared["document"] = document or Document.decode(site.store.get(entry.canonical))
    accepted = DocumentAccepted.model_validate({**shared, "approved_by": entry.approved_by})
    return site.record(topology.ACCEPTED, arrival.document_id, accepted)


def skip(
    site: Site, record: Record, request_id: str, outcome: Skip, entry: Entry | None = None, message: str | None = None
) -> Outgoing:
    skipped = DocumentSkipped(
        request_id=request_id,
        document_id=record.document_id,
        outcome=outcome,
        decided_at=datetime.now(UTC),
        message=message,
    )
    if entry:
        skipped.document_version_id, skipped.status = entry.job.document_version_id, entry.status
        skipped.canonical = entry.canonical
    return site.record(topology.SKIPPED, record.document_id, skipped)

"""The classify stage on Kafka: an arrival, or a request to run one again, becomes pages."""

from pagegate.connectors.kafka.codec import UndecodableError
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.classify import classify, refused
from pagegate.processors.reconcile.shell import empty_document
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, DocumentAssembled, Job, Payload, RerunRequested, Run
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import versions
from pagegate.streams.kafka.stages.pages import checkpoints, send_page
from pagegate.streams.kafka.stages.site import Site, expect, order, run_id

FAN_OUT_BYTES = 128 << 20
"""All of a document's pages leave intake in one transaction, which must stay short."""
PASSING = {
    ReasonCode.PAGE_MISSING,
    ReasonCode.PAGE_CRASHED,
    ReasonCode.PAGE_TIMEOUT,
    ReasonCode.PAGE_MEMORY,
    ReasonCode.UNSUPPORTED_SCRIPT,
    ReasonCode.OUTSIDE_VALIDITY,
}
"""Reasons that depend on the machine, its models or the day, so that the same bytes may pass another time."""


def work(site: Site, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    if event.topic == site.settings.topic(topology.RERUN):
        return _rerun(site, expect(site.codec, event, RerunRequested), failure)
    arrival = expect(site.codec, event, DocumentArrived, topology.REQUEST_BYTES)
    if not (arrival.document_id and arrival.arrival_id):
        raise UndecodableError("its document_id or its arrival_id is empty")
    job = refused(arrival, failure) if failure else classify(arrival, site.context)
    if job.page_count * len(event.value) > FAN_OUT_BYTES:
        message = "Its metadata is too large to travel with each of so many pages. Send less of it, or split the file."
        job.page_count, job.problems = 0, [Reason(code=ReasonCode.TOO_LARGE, message=message)]
    run = Run(run_id=run_id(event), order=order(event), input_id=versions.input_id(job))
    record = site.catalog.read(arrival.document_id)
    if record.purged and run.order > record.purged:
        site.catalog.update(record.document_id, lambda now: now.returned.update({job.document_version_id: run.order}))
    if _is_known(site, record, run, job):
        return [site.record(topology.STAGES["gate"].topic, arrival.document_id, DocumentAssembled(run=run, job=job))]
    return _split(site, run, job, {})


def _is_known(site: Site, record: Record, run: Run, job: Job) -> bool:
    """Whether the verdict would be one that stands already. A new policy or parser may decide a held one anew."""
    twin = versions.same_input(record, run)
    if twin is None or twin.status == "accepted":
        return twin is not None
    ours, theirs = empty_document(job, site.context.policy).revisions, twin.revisions
    lasting = not any(reason.code in PASSING for reason in twin.reasons)
    return lasting and (ours.parser, ours.policy, job.problems) == (theirs.parser, theirs.policy, twin.job.problems)


def _rerun(site: Site, request: RerunRequested, failure: Reason | None) -> list[Outgoing]:
    job = request.job
    if failure:
        return _split(site, request.run, refused(job.arrival, failure), {})
    if request.stage == "classify" or request.earlier is None or not job.page_count:
        return _split(site, request.run, classify(job.arrival, site.context), {})
    earlier = Document.decode(site.store.get(request.earlier))
    return _split(site, request.run, job, checkpoints(earlier, request.stage))


def _split(site: Site, run: Run, job: Job, resume: dict[int, tuple[str, BlobRef]]) -> list[Outgoing]:
    """Page 0 opens the join. It is there before any page, since pages become visible only with this transaction."""
    outputs = [send_page(site, run, job, 0, "reconcile", Payload())]
    for number in range(1, job.page_count + 1):
        stage, blob = resume.get(number, ("extract", None))
        outputs.append(send_page(site, run, job, number, stage, Payload(blob=blob)))
    return outputs

"""The classify stage on Kafka: an arrival, or a request to run one again, becomes pages."""

from pagegate.connectors.kafka.codec import UndecodableError
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.lifecycle import purging, runs
from pagegate.processors.classify import classify, refused
from pagegate.processors.contract import BlobMissingError
from pagegate.processors.reconcile.empty import empty_document
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, DocumentAssembled, Job, Payload, RerunRequested, Run
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.streams import topology
from pagegate.streams.checkpoints import checkpoints
from pagegate.streams.kafka.catalog import uploads
from pagegate.streams.kafka.stages.pages import send_page
from pagegate.streams.kafka.stages.resources import StageResources, expect, order, run_id

FAN_OUT_BYTES = 128 << 20
"""All of a document's pages leave intake in one transaction, which must stay short."""


def work(resources: StageResources, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    if event.topic != resources.settings.topic(topology.RERUN):
        arrival = expect(resources.codec, event, DocumentArrived, topology.REQUEST_BYTES)
        if not (arrival.document_id and arrival.arrival_id):
            raise UndecodableError("its document_id or its arrival_id is empty")
        arrival.parent = None  # Only a parent's own record makes a document its child.
        return _arrive(resources, event, arrival, order(event), failure)
    request = expect(resources.codec, event, RerunRequested)
    if request.run.input_id:
        return _rerun(resources, request, failure)
    return _arrive(resources, event, request.job.arrival, request.run.order, failure)


def _classify(resources: StageResources, arrival: DocumentArrived, failure: Reason | None) -> Job:
    reason = failure or uploads.claim(resources.store, arrival)
    return refused(arrival, reason) if reason else classify(arrival, resources.context)


def _arrive(
    resources: StageResources, event: Incoming, arrival: DocumentArrived, rank: list[int], failure: Reason | None
) -> list[Outgoing]:
    job = _classify(resources, arrival, failure)
    if len(job.page_numbers) * len(event.value) > FAN_OUT_BYTES:
        message = "Its metadata is too large to travel with each of so many pages. Send less of it, or split the file."
        job.page_count, job.problems = 0, [Reason(code=ReasonCode.TOO_LARGE, message=message)]
    version = job.document_version_id
    run = Run(run_id=run_id(event), order=rank, input_id=runs.input_id(version, arrival))
    record = resources.catalog.read(arrival.document_id)
    runs.restore_readings(record, version, job.arrival)
    if record.purged and run.order > record.purged:
        resources.catalog.update(record.document_id, lambda now: (purging.note_return(now, version, run.order), None))
    if version in record.excluded or _is_known(resources, record, run, job):
        return [
            resources.record(topology.STAGES["gate"].topic, arrival.document_id, DocumentAssembled(run=run, job=job))
        ]
    return _split(resources, run, job, {})


def _is_known(resources: StageResources, record: Record, run: Run, job: Job) -> bool:
    """Whether this input already has a verdict that reading it again would not change.

    A quarantined document is read again under a new policy or parser.
    """
    known = runs.same_input(record, run)
    if known is None or runs.may_pass_now(known):
        return False
    ours, theirs = empty_document(job, resources.context.policy).revisions, known.revisions
    same = (ours.parser, ours.policy, job.problems) == (theirs.parser, theirs.policy, known.job.problems)
    return same or known.status == "accepted"


def _rerun(resources: StageResources, request: RerunRequested, failure: Reason | None) -> list[Outgoing]:
    job, stage = request.job, request.stage
    if failure or stage == "classify" or not job.page_count:
        job = _classify(resources, job.arrival, failure)
    if request.earlier is None or not job.page_count or (stage == "classify" and request.pages is None):
        return _split(resources, request.run, job, {})
    try:
        earlier = Document.decode(resources.store.get(request.earlier))
    except BlobMissingError:  # It has been purged or cleaned away since.
        return _split(resources, request.run, job, {})
    return _split(resources, request.run, job, checkpoints(earlier, stage, request.pages))


def _split(resources: StageResources, run: Run, job: Job, resume: dict[int, tuple[str, BlobRef]]) -> list[Outgoing]:
    """Makes an event for each page, after a page 0 that opens the join.

    Page 0 reaches the join first, because the other pages become visible only when this transaction commits.
    """
    outputs = [send_page(resources, run, job, 0, "reconcile", Payload())]
    for number in job.page_numbers:
        stage, blob = resume.get(number, ("extract", None))
        outputs.append(send_page(resources, run, job, number, stage, Payload(blob=blob)))
    return outputs

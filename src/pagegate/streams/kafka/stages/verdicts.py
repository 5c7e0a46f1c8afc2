"""The gate stage on Kafka: judges a document, and hands the result to the lifecycle."""

from datetime import UTC, datetime

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.lifecycle import RunFinished, rights, runs
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentAssembled
from pagegate.schemas.reasons import Reason
from pagegate.streams.kafka.stages.resources import StageResources, expect
from pagegate.streams.kafka.stages.transition import advance
from pagegate.streams.steps import failed_document


def work(resources: StageResources, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    assembled = expect(resources.codec, event, DocumentAssembled)
    run, job = assembled.run, assembled.job
    stage = "reconcile" if assembled.failure else "classify" if job.problems else "gate"

    def finished(record: Record) -> RunFinished:
        return RunFinished(run, job, _judge(resources, record, assembled, failure), datetime.now(UTC), stage)

    return advance(resources, job.arrival.document_id, finished)


def _judge(
    resources: StageResources, record: Record, assembled: DocumentAssembled, failure: Reason | None
) -> Document | None:
    """Returns the document with the gate's verdict. None if nothing was read, or if a purge has deleted it."""
    from pagegate.processors.gate import gate

    run, job = assembled.run, assembled.job.model_copy(deep=True)
    if not (assembled.document or assembled.failure):
        return None
    metadata = job.arrival.metadata
    metadata.access = rights.in_force(record, run.order, metadata.access)
    if reason := assembled.failure or failure:
        return failed_document(job, resources.context.policy, reason)
    assert assembled.document is not None
    try:
        document = Document.decode(resources.unpack(assembled.document))
    except BlobMissingError:
        if not record.purged:
            raise
        return None
    document.metadata, job.previous = metadata, runs.previous_fingerprint(record, run, job)
    gate(document, job, resources.context)
    return document

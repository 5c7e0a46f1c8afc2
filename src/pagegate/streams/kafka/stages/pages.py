"""The page stages on Kafka."""

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.contract import SHORT_DOCUMENT
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import Job, PageEvent, Payload, Run
from pagegate.schemas.page import PageContent
from pagegate.schemas.reasons import Reason
from pagegate.streams.kafka.stages.resources import StageResources, expect
from pagegate.streams.steps import failed_page, run_page_stage
from pagegate.streams.topology import BULK, CHECKPOINTS, STAGES, next_stage


def work(stage: str, resources: StageResources, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    sent = expect(resources.codec, event, PageEvent)
    if failure:
        page = failed_page(sent.page, failure)
    else:
        content = resources.unpack(sent.content)
        page = PageContent.decode(content) if content else PageContent(sent.page)
        if stage in CHECKPOINTS:
            page.trace.artifacts[CHECKPOINTS[stage]] = sent.content.blob or store_page(resources, sent, content)
        run_page_stage(stage, page, sent.job, resources.context)
    payload = resources.pack(sent.job, f"pages/{sent.page}", page.encode())
    return [send_page(resources, sent.run, sent.job, sent.page, next_stage(stage, page).name, payload)]


def store_page(resources: StageResources, sent: PageEvent, content: bytes) -> BlobRef:
    return resources.store_artifact(sent.job, f"pages/{sent.page}", content)


def send_page(resources: StageResources, run: Run, job: Job, number: int, stage: str, content: Payload) -> Outgoing:
    event, topic = PageEvent(run=run, job=job, page=number, content=content), STAGES[stage].topic
    if stage == "reconcile":
        return resources.record(topic, run.run_id, event)
    bulk = run.cause == "replay" or number > SHORT_DOCUMENT
    return resources.record(topic + BULK * bulk, f"{job.arrival.document_id}/{number}", event)

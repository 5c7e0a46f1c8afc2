"""The page stages on Kafka."""

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.contract import SHORT_DOCUMENT
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import Job, PageEvent, Payload, Run
from pagegate.schemas.page import PageContent
from pagegate.schemas.reasons import Reason
from pagegate.streams.kafka.stages.site import Site, expect
from pagegate.streams.steps import failed_page, run_page_stage
from pagegate.streams.topology import BULK, CHECKPOINTS, STAGES, next_stage


def work(stage: str, site: Site, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    sent = expect(site.codec, event, PageEvent)
    if failure:
        page = failed_page(sent.page, failure)
    else:
        content = site.unpack(sent.content)
        page = PageContent.decode(content) if content else PageContent(sent.page)
        if stage in CHECKPOINTS:
            page.trace.artifacts[CHECKPOINTS[stage]] = sent.content.blob or keep_page(site, sent, content)
        run_page_stage(stage, page, sent.job, site.context)
    payload = site.pack(sent.job, f"pages/{sent.page}", page.encode())
    return [send_page(site, sent.run, sent.job, sent.page, next_stage(stage, page).name, payload)]


def keep_page(site: Site, sent: PageEvent, content: bytes) -> BlobRef:
    return site.keep(sent.job, f"pages/{sent.page}", content)


def send_page(site: Site, run: Run, job: Job, number: int, stage: str, content: Payload) -> Outgoing:
    event, topic = PageEvent(run=run, job=job, page=number, content=content), STAGES[stage].topic
    if stage == "reconcile":
        return site.record(topic, run.run_id, event)
    bulk = run.cause == "replay" or number > SHORT_DOCUMENT
    return site.record(topic + BULK * bulk, f"{job.arrival.document_id}/{number}", event)

"""The reconcile stage on Kafka: waits for a document's pages, then makes them one.

It holds references only. Each change to them goes to a compacted topic in the transaction of the event that caused it,
in the partition with the same number as the event's, so whoever is given that partition next can restore them.
"""

import time
from dataclasses import dataclass, field

from confluent_kafka import OFFSET_BEGINNING, KafkaError, KafkaException, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import StoreUnavailableError
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentAssembled, PageEvent, Payload
from pagegate.schemas.page import PageContent
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.pages import keep_page
from pagegate.streams.kafka.runner import Runner, WorkFailedError
from pagegate.streams.kafka.site import Site, expect
from pagegate.streams.steps import failed_page

AFTER_OUTAGE_SECONDS = 900
"""No deadline falls this soon after a start or a pause, so that the other stages can catch up first."""


@dataclass
class Waiting:
    opening: PageEvent
    partition: int
    heard: float
    """When its last page came."""
    pages: dict[int, BlobRef] = field(default_factory=dict)


class Join:
    def __init__(self, settings: Settings, partitions: list[TopicPartition]) -> None:
        self._settings, self._codec = settings, codec_for(settings)
        self._state = settings.topic(topology.JOIN_STATE)
        self._waiting: dict[str, Waiting] = {}
        if partitions:
            self._restore([TopicPartition(self._state, each.partition, OFFSET_BEGINNING) for each in partitions])
        self._next_look = 0.0
        self.excuse()

    def handle(self, event: Incoming, runner: Runner, failure: Reason | None) -> list[Outgoing]:
        sent = expect(self._codec, event, PageEvent)
        run_id = sent.run.run_id
        if sent.page == 0:
            self._waiting.setdefault(run_id, Waiting(sent, event.partition, time.time()))
        waiting = self._waiting.get(run_id)
        if waiting is None or sent.page in waiting.pages:
            return []  # The deadline has already answered for this page.
        if failure:
            return self._fail(waiting, failure)
        try:
            return self._add(waiting, sent, runner)
        except WorkFailedError as failed:
            return self._fail(waiting, failed.reason)

    def excuse(self) -> None:
        """The stream has been held up, so pages are late through no fault of theirs."""
        self._next_look = time.time() + min(self._settings.join_seconds, AFTER_OUTAGE_SECONDS)

    def overdue(self) -> list[Outgoing]:
        """Stand-ins for the pages that are past the deadline, sent to the join itself."""
        now, deadline = time.time(), self._settings.join_seconds
        if now < self._next_look:
            return []
        self._next_look = now + min(deadline / 4, 60)
        message = f"The page did not come back from its stage within {deadline:g} seconds."
        reason, topic = Reason(code=ReasonCode.PAGE_MISSING, message=message), topology.STAGES["reconcile"].topic
        late = {run_id: waiting for run_id, waiting in self._waiting.items() if now - waiting.heard > deadline}
        if late and not self._store_answers():
            self.excuse()
            return []
        outputs = []
        for run_id, waiting in late.items():
            waiting.heard = now
            for number in sorted(set(range(1, waiting.opening.job.page_count + 1)) - set(waiting.pages)):
                content = Payload(inline=failed_page(number, reason).encode())
                event = waiting.opening.model_copy(update={"page": number, "content": content})
                outputs.append(self._codec.record(self._settings.topic(topic), run_id, event, waiting.partition))
        return outputs

    def _store_answers(self) -> bool:
        try:
            S3Store(self._settings).check()
        except StoreUnavailableError:
            return False
        return True

    def _add(self, waiting: Waiting, sent: PageEvent, runner: Runner) -> list[Outgoing]:
        waiting.heard = time.time()
        if len(waiting.pages) + (sent.page > 0) == sent.job.page_count:
            assembled = runner.call(_assemble, sent, waiting.pages, pages=sent.job.page_count)
            return [assembled, *self._close(waiting)]
        if sent.page:
            waiting.pages[sent.page] = sent.content.blob or runner.call(keep_page, sent, sent.content.inline)
        entry = sent.model_copy(update={"content": Payload(blob=waiting.pages.get(sent.page))})
        return [self._codec.record(self._state, f"{sent.run.run_id}/{sent.page}", entry, waiting.partition)]

    def _fail(self, waiting: Waiting, reason: Reason) -> list[Outgoing]:
        job, topic = waiting.opening.job, self._settings.topic(topology.STAGES["gate"].topic)
        failed = DocumentAssembled(run=waiting.opening.run, job=job, failure=reason)
        return [self._codec.record(topic, job.arrival.document_id, failed), *self._close(waiting)]

    def _close(self, waiting: Waiting) -> list[Outgoing]:
        run_id = waiting.opening.run.run_id
        del self._waiting[run_id]
        keys = (f"{run_id}/{number}".encode() for number in (0, *waiting.pages))
        return [Outgoing(self._state, key, None, partition=waiting.partition) for key in keys]

    def _restore(self, partitions: list[TopicPartition]) -> None:
        """Reads to the true end of each partition: the last owner's transaction may not have been closed there yet."""
        ends = {number: end for (_, number), end in clients.end_offsets(self._settings, partitions).items() if end}
        if not ends:
            return
        live: dict[bytes | None, Incoming] = {}
        reader = clients.consumer(self._settings, self._state, enable_partition_eof=True, fetch_wait_max_ms=20)
        try:
            reader.assign(partitions)
            while ends:
                if (message := reader.poll(clients.REQUEST_SECONDS)) is None:
                    raise KafkaException(KafkaError(KafkaError._TIMED_OUT, "The join's state could not be read"))
                if (error := message.error()) is None:
                    record = live[message.key()] = Incoming.of(message)
                    if not record.value:
                        del live[record.key]
                elif error.code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(error)
                elif (message.offset() or 0) >= ends.get(number := message.partition() or 0, 0):
                    ends.pop(number, None)
        finally:
            reader.close()
        for record in live.values():
            sent = expect(self._codec, record, PageEvent)
            waiting = self._waiting.setdefault(sent.run.run_id, Waiting(sent, record.partition, 0.0))
            waiting.heard = max(waiting.heard, record.timestamp / 1000)
            if sent.content.blob:
                waiting.pages[sent.page] = sent.content.blob


def _assemble(site: Site, last: PageEvent, stored: dict[int, BlobRef]) -> Outgoing:
    job, pages = last.job, []
    for number in range(1, job.page_count + 1):
        content = site.store.get(stored[number]) if number in stored else site.unpack(last.content)
        page = PageContent.decode(content)
        if not page.failed:
            blob = stored.get(number) or last.content.blob or keep_page(site, last, content)
            page.trace.artifacts[topology.CHECKPOINTS["reconcile"]] = blob
        pages.append(page)
    document = site.pack(job, "assembled", reconcile(pages, job, site.context).model_dump_json().encode())
    assembled = DocumentAssembled(run=last.run, job=job, document=document)
    return site.record(topology.STAGES["gate"].topic, job.arrival.document_id, assembled)

"""The reconcile stage on Kafka: waits for a document's pages, then makes them one.

It holds references only. Each change to them goes to a compacted topic in the transaction of the event that caused it,
in the partition with the same number as the event's, so whoever is given that partition next can restore them.
"""

import logging
import time
from collections.abc import Iterator

from confluent_kafka import OFFSET_BEGINNING, KafkaError, KafkaException, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import DocumentAssembled, PageEvent, Payload
from pagegate.schemas.page import PageContent
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.barrier import Barrier
from pagegate.streams.kafka.stages.join_state import JoinState
from pagegate.streams.kafka.stages.pages import store_page
from pagegate.streams.kafka.stages.resources import StageResources, expect
from pagegate.streams.kafka.worker.runner import Runner, WorkFailedError
from pagegate.streams.steps import failed_page

log = logging.getLogger(__name__)

GATE = topology.STAGES["gate"].topic
PAGE_ROUTE = [*(stage for stage in topology.STAGES.values() if stage.unit == "page"), topology.STAGES["reconcile"]]
EXPIRED_AT_ONCE = 500
"""Documents given up in one transaction."""


class Join:
    def __init__(self, settings: Settings, partitions: list[TopicPartition]) -> None:
        self._settings, self._codec = settings, codec_for(settings)
        self._state = settings.topic(topology.JOIN_STATE)
        self._waiting = JoinState()
        if partitions:
            self._restore([TopicPartition(self._state, each.partition, OFFSET_BEGINNING) for each in partitions])
        self._next_look = 0.0
        self._barrier: Barrier | None = None

    def handle(self, event: Incoming, runner: Runner, failure: Reason | None) -> list[Outgoing]:
        sent = expect(self._codec, event, PageEvent)
        run_id = sent.run.run_id
        if self._waiting.has(run_id, sent.page) or (sent.page and not self._waiting.has(run_id, 0)):
            return []  # The deadline has already answered for this page.
        try:
            if failure:
                raise WorkFailedError(failure)
            if self._waiting.count(run_id) + (sent.page > 0) < len(sent.job.page_numbers):
                return [self._add(sent, event.partition, runner)]
            assembled = runner.call(_assemble, sent, self._waiting.pages(run_id), pages=sent.job.workload)
        except WorkFailedError as failed:
            lost = DocumentAssembled(run=sent.run, job=sent.job, failure=failed.reason)
            assembled = self._codec.record(self._settings.topic(GATE), sent.job.arrival.document_id, lost)
        return [assembled, *self._close(run_id, event.partition)]

    def overdue(self) -> list[Outgoing]:
        """Returns stand-in events, sent to the join, for pages that are past the deadline and in no stage's queue."""
        now, deadline = time.time(), self._settings.join_seconds
        if now < self._next_look:
            return []
        self._next_look = now + min(deadline / 4, 60)
        if self._barrier is None and self._waiting.silent_since(now - deadline, 1):
            self._barrier = Barrier(self._settings, PAGE_ROUTE)
        try:
            if self._barrier is None or not self._barrier.is_through():
                return []
        except (KafkaException, PagegateError) as error:
            log.warning("The join cannot tell whether late pages are lost, so it waits on: %s", error)
            return []
        lost, self._barrier = self._waiting.silent_since(self._barrier.started - deadline, EXPIRED_AT_ONCE), None
        return [output for opening, partition in lost for output in self._stand_ins(opening, partition)]

    def _stand_ins(self, opening: PageEvent, partition: int) -> Iterator[Outgoing]:
        run_id, topic = opening.run.run_id, self._settings.topic(topology.STAGES["reconcile"].topic)
        message = "The page never came back from its stage, and is in no queue. The topic's retention may be too short."
        self._waiting.put(opening, partition, time.time())
        for number in opening.job.page_numbers:
            if not self._waiting.has(run_id, number):
                page = failed_page(number, Reason(code=ReasonCode.PAGE_MISSING, message=message))
                event = opening.model_copy(update={"page": number, "content": Payload(inline=page.encode())})
                yield self._codec.record(topic, run_id, event, partition)

    def _add(self, sent: PageEvent, partition: int, runner: Runner) -> Outgoing:
        if sent.content.inline is not None:
            sent = sent.model_copy(update={"content": Payload(blob=runner.call(store_page, sent, sent.content.inline))})
        self._waiting.put(sent, partition, time.time())
        return self._codec.record(self._state, f"{sent.run.run_id}/{sent.page}", sent, partition)

    def _close(self, run_id: str, partition: int) -> Iterator[Outgoing]:
        for number in (0, *self._waiting.pages(run_id)):
            self._waiting.remove(run_id, number)
            yield Outgoing(self._state, f"{run_id}/{number}".encode(), None, partition=partition)

    def _restore(self, partitions: list[TopicPartition]) -> None:
        """Restores the join's state from its compacted topic.

        It reads to the true end of each partition, since the last owner's transaction may still be open there.
        """
        ends = {number: end for (_, number), end in clients.end_offsets(self._settings, partitions).items() if end}
        if not ends:
            return
        reader = clients.consumer(self._settings, self._state, enable_partition_eof=True, fetch_wait_max_ms=20)
        try:
            reader.assign(partitions)
            while ends:
                if (message := reader.poll(clients.REQUEST_SECONDS)) is None:
                    raise KafkaException(KafkaError(KafkaError._TIMED_OUT, "The join's state could not be read"))
                if (error := message.error()) is None:
                    self._apply(Incoming.of(message))
                elif error.code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(error)
                elif (message.offset() or 0) >= ends.get(number := message.partition() or 0, 0):
                    ends.pop(number, None)
        finally:
            reader.close()

    def _apply(self, record: Incoming) -> None:
        if record.value:
            self._waiting.put(expect(self._codec, record, PageEvent), record.partition, record.timestamp / 1000)
        else:
            run_id, _, number = (record.key or b"").decode().rpartition("/")
            self._waiting.remove(run_id, int(number))


def _assemble(resources: StageResources, last: PageEvent, stored: dict[int, BlobRef]) -> Outgoing:
    def pages() -> Iterator[PageContent]:
        for number in job.page_numbers:
            content = resources.store.get(stored[number]) if number in stored else resources.unpack(last.content)
            page = PageContent.decode(content)
            if not page.failed:
                blob = stored.get(number) or last.content.blob or store_page(resources, last, content)
                page.trace.artifacts[topology.CHECKPOINTS["reconcile"]] = blob
            yield page

    job = last.job
    document = resources.pack(job, "assembled", reconcile(pages(), job, resources.context).encode())
    assembled = DocumentAssembled(run=last.run, job=job, document=document)
    return resources.record(GATE, job.arrival.document_id, assembled)

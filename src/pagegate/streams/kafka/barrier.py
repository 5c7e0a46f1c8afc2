"""Tells when the stages have finished all the events that were in their topics at some moment."""

import time
from collections.abc import Iterable
from contextlib import closing

from confluent_kafka import OFFSET_BEGINNING, KafkaError, KafkaException, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.settings import Settings
from pagegate.streams.topology import Stage


class Barrier:
    """Follows the events in flight down through some stages, like the markers of a Chandy-Lamport snapshot.

    It notes the end offsets of the first stage's topics, and waits until that stage has committed up to them. Those
    events are then in later topics, so it does the same for the next stage, and so on.
    """

    def __init__(self, settings: Settings, stages: Iterable[Stage]) -> None:
        self.started = time.time()
        self._settings, self._stages = settings, list(stages)
        self._ends: dict[tuple[str, int], int] | None = None

    def is_through(self) -> bool:
        """Advances the barrier, and returns whether it has passed every stage. Blocks for a few broker requests."""
        while self._stages and self._stage_has_passed():
            self._stages, self._ends = self._stages[1:], None
        return not self._stages

    def _stage_has_passed(self) -> bool:
        """Whether the current stage has consumed every record up to the noted end offsets.

        Transaction markers and aborted records keep committed offsets short of the ends, so the rest is read to check.
        """
        settings, stage = self._settings, self._stages[0]
        options = {"enable_partition_eof": True, "fetch_wait_max_ms": 20}
        with closing(clients.consumer(settings, settings.topic(stage.name), **options)) as reader:
            if self._ends is None:
                partitions = clients.partitions_of(reader, settings, map(settings.topic, stage.inputs))
                self._ends = clients.end_offsets(settings, partitions)
            ends = self._ends
            committed = reader.committed([TopicPartition(*where) for where in ends], clients.REQUEST_SECONDS)
            starts = {(each.topic, each.partition): max(each.offset, 0) for each in committed}
            unread = {where for where, end in ends.items() if starts[where] < end}
            reader.assign([TopicPartition(*where, starts[where] or OFFSET_BEGINNING) for where in unread])
            while unread:
                if (message := reader.poll(clients.REQUEST_SECONDS)) is None:
                    return False
                if (error := message.error()) and error.code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(error)
                where = message.topic() or "", message.partition() or 0
                if (message.offset() or 0) < ends[where]:
                    return False
                unread.discard(where)
        return True

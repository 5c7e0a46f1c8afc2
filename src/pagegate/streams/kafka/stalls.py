"""How a stalled worker reports to `pagegate status` and `pagegate doctor`.

It repeats a short JSON report on a topic for as long as the trouble lasts, and sends an empty one when it is over.
Kafka carries it because the store may be what is down. The report of a worker that has died lapses by itself.
"""

import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import Literal

from confluent_kafka import KafkaError, KafkaException, Producer, TopicPartition
from pydantic import ValidationError

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.records import Outgoing
from pagegate.connectors.logs import masked
from pagegate.schemas.base import Model
from pagegate.settings import Settings
from pagegate.streams.topology import STALLS

LOOK_SECONDS, REPEAT_SECONDS, LAPSE_SECONDS = 1, 10, 45


class Stall(Model):
    kind: Literal["stage_paused", "events_set_aside", "no_worker"]
    stage: str
    message: str


def report_stalls(settings: Settings, workers: Mapping[str, Callable[[], Stall | None]], stop: threading.Event) -> None:
    """Blocks until `stop` is set. Connects only once there is something to report."""
    process, topic = uuid.uuid4().hex, settings.topic(STALLS)
    producer: Producer | None = None
    reported: dict[str, float] = {}
    stopping = False
    while not stopping:
        stopping = stop.wait(LOOK_SECONDS)
        for stage, ask in workers.items():
            stall, value = None if stopping else ask(), b""
            if stall and (stage not in reported or time.monotonic() - reported[stage] > REPEAT_SECONDS):
                stall.message = masked(stall.message, settings.secrets())
                reported[stage], value = time.monotonic(), stall.encode()
            elif stall or reported.pop(stage, None) is None:
                continue
            if producer is None:
                producer = clients.producer(settings, message_timeout_ms=REPEAT_SECONDS * 1000)
            with suppress(KafkaException):  # The log and the metrics still have it.
                Outgoing(topic, f"{stage}/{process}".encode(), value).send(producer)
        if producer is not None:
            producer.flush(LOOK_SECONDS)


def current_stalls(settings: Settings) -> list[Stall]:
    """One of each kind for each stage, however many of its workers report it."""
    latest: dict[bytes | None, bytes | None] = {}
    with closing(clients.consumer(settings, settings.topic("reader"), enable_partition_eof=True)) as reader:
        since = int((time.time() - LAPSE_SECONDS) * 1000)
        partitions = clients.partitions_of(reader, settings, [settings.topic(STALLS)])
        asked = [TopicPartition(each.topic, each.partition, since) for each in partitions]
        recent = [each for each in reader.offsets_for_times(asked, clients.REQUEST_SECONDS) if each.offset >= 0]
        reader.assign(recent)
        unread = {each.partition for each in recent}
        while unread and (message := reader.poll(clients.REQUEST_SECONDS)) is not None:
            if (error := message.error()) is None:
                latest[message.key()] = message.value()
            elif error.code() == KafkaError._PARTITION_EOF:
                unread.discard(message.partition() or 0)
            else:
                raise KafkaException(error)
    stalls = {}
    for value in filter(None, latest.values()):
        with suppress(ValidationError):
            stall = Stall.decode(value)
            stalls[stall.stage, stall.kind] = stall
    return list(stalls.values())

"""Kafka records as plain data that can be pickled for another process."""

from dataclasses import dataclass, field
from typing import Self

from confluent_kafka import Message, Producer

from pagegate.connectors.kafka.trace import Trace


@dataclass(frozen=True, slots=True)
class Incoming:
    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970."""
    key: bytes | None
    value: bytes
    headers: dict[str, bytes]

    @classmethod
    def of(cls, message: Message) -> Self:
        topic, partition, offset = message.topic(), message.partition(), message.offset()
        assert topic is not None and partition is not None and offset is not None
        try:
            headers = {name: value for name, value in dict(message.headers() or ()).items() if isinstance(value, bytes)}
        except (UnicodeDecodeError, SystemError):  # how the client reports a header's name that is not UTF-8
            headers = {}
        return cls(topic, partition, offset, message.timestamp()[1], message.key(), message.value() or b"", headers)


@dataclass(frozen=True, slots=True)
class Outgoing:
    topic: str
    key: bytes | None
    value: bytes | None
    """None deletes the key from a compacted topic."""
    headers: dict[str, bytes] = field(default_factory=dict)
    partition: int = -1
    """-1 leaves it to the key."""
    trace: Trace | None = None
    """For the log and the metrics, once the record is committed."""

    @property
    def size(self) -> int:
        return len(self.key or b"") + len(self.value or b"") + sum(map(len, self.headers.values()))

    def send(self, producer: Producer) -> None:
        while True:
            try:
                return producer.produce(
                    self.topic, self.value, self.key, self.partition, headers=[*self.headers.items()]
                )
            except BufferError:
                producer.poll(0.1)

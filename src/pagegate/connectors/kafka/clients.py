"""Every Kafka client is configured here."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from confluent_kafka import Consumer, IsolationLevel, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from pagegate.connectors.kafka.msk import iam_login
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

Client = TypeVar("Client")
log = logging.getLogger("pagegate.librdkafka")

REQUEST_SECONDS = 30
RECORD_BYTES = 1_000_000
"""The most that librdkafka sends as one record or batch by default. Brokers' defaults are just above it."""
REPEAT_SECONDS = 30
_last_logged: dict[object, float] = {}


def _rate_limit(record: logging.LogRecord) -> bool:
    """A log filter that passes one line of each kind per interval.

    In an outage every client reports a refused connection twenty times a second.
    """
    kind = record.args[0] if isinstance(record.args, tuple) and record.args else record.msg
    if record.levelno > logging.DEBUG and record.created - _last_logged.get(kind, 0.0) < REPEAT_SECONDS:
        return False
    _last_logged[kind] = record.created
    return True


log.addFilter(_rate_limit)

COMMON = {
    "client.id": "pagegate",
    # A transaction that begins as the last one closes is told to try again. The default of 100 ms would be the cost
    # of every commit.
    "retry.backoff.ms": 5,
    "reconnect.backoff.max.ms": 1000,
    "socket.nagle.disable": True,
    "enable.metrics.push": False,
    # Most brokers would otherwise create a topic that is merely asked about, without the configuration that it needs.
    "allow.auto.create.topics": False,
    "log_level": 3,
}
PRODUCER = {
    "enable.idempotence": True,
    # Java's partitioner, so that a key has the same partition whatever language sends it.
    "partitioner": "murmur2_random",
    "compression.type": "lz4",
}
CONSUMER = {
    "auto.offset.reset": "earliest",
    # Bounds what is fetched ahead, however deep the backlog.
    "queued.max.messages.kbytes": 8192,
    "fetch.max.bytes": 4 << 20,
    "fetch.queue.backoff.ms": 50,
}


def client_config(settings: Settings, defaults: Mapping[str, Any] | None = None, **required: Any) -> dict[str, Any]:
    """Merges our defaults, PAGEGATE_KAFKA_OPTIONS and `required`, of which the last wins.

    In `required`, _ stands for a dot.
    """
    if not settings.kafka_bootstrap:
        raise PagegateError(
            "PAGEGATE_KAFKA_BOOTSTRAP is not set. "
            "After `pagegate up --dir DIR`, load its settings with: set -a; . DIR/env; set +a"
        )
    return {
        "bootstrap.servers": settings.kafka_bootstrap,
        "logger": log,
        **COMMON,
        **(defaults or {}),
        **_security(settings),
        **settings.kafka_options,
        **{name.replace("_", "."): value for name, value in required.items()},
    }


def _security(settings: Settings) -> dict[str, Any]:
    """Returns the client's TLS and SASL settings.

    Credentials go out without TLS only if the operator has turned it off.
    """
    user, authority, login = settings.kafka_username, settings.kafka_ca_file, {}
    if bool(user) != bool(settings.kafka_password):
        raise PagegateError("PAGEGATE_KAFKA_USERNAME and PAGEGATE_KAFKA_PASSWORD go together.")
    if settings.kafka_sasl_mechanism == "AWS_MSK_IAM":
        login = iam_login(settings.kafka_bootstrap or "")
    elif user and settings.kafka_password:
        password = settings.kafka_password.get_secret_value()
        login = {"sasl.mechanism": settings.kafka_sasl_mechanism, "sasl.username": user, "sasl.password": password}
    tls = bool(login or authority) if settings.kafka_tls is None else settings.kafka_tls
    config = {"security.protocol": ("SASL_" if login else "") + ("SSL" if tls else "PLAINTEXT"), **login}
    return config | ({"ssl.ca.location": str(authority)} if authority else {})


def producer(settings: Settings, defaults: Mapping[str, Any] | None = None, **required: Any) -> Producer:
    return _open(Producer, client_config(settings, {**PRODUCER, **(defaults or {})}, **required))


def consumer(settings: Settings, group: str, **required: Any) -> Consumer:
    """Returns a consumer that sees only committed records, and commits nothing by itself."""
    required = {"group_id": group, "isolation_level": "read_committed", "enable_auto_commit": False, **required}
    return _open(Consumer, client_config(settings, CONSUMER, **required))


def admin(settings: Settings, defaults: Mapping[str, Any] | None = None) -> AdminClient:
    return _open(AdminClient, client_config(settings, defaults))


def _open(kind: Callable[[dict[str, Any]], Client], config: dict[str, Any]) -> Client:
    try:
        return kind(config)
    except KafkaException as failure:
        raise PagegateError(f"PAGEGATE_KAFKA_OPTIONS: {failure.args[0].str()}") from None


def partitions_of(client: Consumer | Producer, settings: Settings, topics: Iterable[str]) -> list[TopicPartition]:
    found = []
    for name in topics:
        try:
            topic = client.list_topics(name, timeout=REQUEST_SECONDS / 3).topics[name]
        except KafkaException as failure:
            raise PagegateError(
                f"Kafka at {settings.kafka_bootstrap} does not answer: {failure.args[0].str()}"
            ) from None
        if topic.error:
            raise PagegateError(f"The topic {name} is not there ({topic.error.str()}). `pagegate setup` creates it.")
        found += [TopicPartition(name, number) for number in topic.partitions]
    return found


def end_offsets(settings: Settings, partitions: Iterable[TopicPartition]) -> dict[tuple[str, int], int]:
    """Returns each partition's end offset, open transactions included. A consumer's watermarks stop short of those."""
    client = admin(settings)
    asked: dict[TopicPartition, Any] = dict.fromkeys(partitions, OffsetSpec.latest())  # type: ignore[no-untyped-call]
    deadline = time.monotonic() + REQUEST_SECONDS
    while True:
        answers = client.list_offsets(
            asked, isolation_level=IsolationLevel.READ_UNCOMMITTED, request_timeout=REQUEST_SECONDS
        )
        try:
            return {(where.topic, where.partition): answer.result().offset for where, answer in answers.items()}
        except KafkaException:  # A partition that is new, or is being moved, has no leader for a moment.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)

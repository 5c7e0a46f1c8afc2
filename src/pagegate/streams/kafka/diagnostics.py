"""What `pagegate doctor` asks of the services.

A check returns what it found, or raises `PagegateError` with what is wrong and how to mend it.
"""

import logging
import uuid

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import ConfigResource  # type: ignore[attr-defined]

from pagegate.connectors.clamd import Clamd
from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.services.broker import KAFKA_VERSION, NEW_WITH_MARKER_FAULT
from pagegate.connectors.store.s3 import ChangedMeanwhileError, S3Store
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings
from pagegate.streams.kafka.lag import worker_counts
from pagegate.streams.kafka.stalls import current_stalls
from pagegate.streams.topology import TOPICS

ASK_SECONDS = 10
KAFKA_REMEDIES = {
    KafkaError._AUTHENTICATION: "Check PAGEGATE_KAFKA_USERNAME, _PASSWORD and _SASL_MECHANISM.",
    KafkaError._SSL: "Check PAGEGATE_KAFKA_CA_FILE, and that the broker's certificate names this host.",
}
"""Errors that trying again does not cure."""


def broker(settings: Settings) -> str:
    errors: list[KafkaError] = []
    silent = logging.Logger("silent", logging.CRITICAL)
    admin = clients.admin(settings, {"error_cb": errors.append, "logger": silent})
    for _ in range(ASK_SECONDS):
        try:
            found = admin.list_topics(timeout=1)
            return f"{settings.kafka_bootstrap}, with {len(found.brokers)} of its brokers up"
        except KafkaException:
            admin.poll(0)
        for error in errors:
            if remedy := KAFKA_REMEDIES.get(error.code()):
                raise PagegateError(f"{error.str()}. {remedy}")
    raise PagegateError(
        f"{errors[0].str() if errors else 'No answer'}. Start it (`pagegate up`), or check PAGEGATE_KAFKA_BOOTSTRAP, "
        "and whether it wants TLS (PAGEGATE_KAFKA_TLS) or a user."
    )


def release(settings: Settings) -> str:
    """Checks the brokers for KAFKA-20734, which can lose a verdict on restart.

    Replicated topics pass, since their partitions keep a leader through a restart.
    """
    admin = clients.admin(settings)
    cluster = admin.list_topics(timeout=ASK_SECONDS)
    ours = [cluster.topics[name] for name in map(settings.topic, TOPICS) if name in cluster.topics]
    if all(len(partition.replicas) > 1 for topic in ours for partition in topic.partitions.values()):
        return "every topic is replicated"
    for number, node in cluster.brokers.items():
        [answer] = admin.describe_configs([ConfigResource("broker", str(number))], request_timeout=ASK_SECONDS).values()
        if answer.exception():
            return "topics have one replica, and this user may not see whether the broker has the fault KAFKA-20734"
        if NEW_WITH_MARKER_FAULT in answer.result():
            raise PagegateError(
                f"The broker {node.host}:{node.port} runs Kafka 4.3 or later, and topics have one replica. In 4.3.0 to "
                f"4.4.0 a restart can then lose a verdict (KAFKA-20734). Run {KAFKA_VERSION}, or keep three replicas."
            )
    return "topics have one replica, on a release without the fault KAFKA-20734"


def workers(settings: Settings) -> str:
    counts = worker_counts(clients.admin(settings), settings)
    if idle := [stage for stage, count in counts.items() if not count]:
        raise PagegateError(f"Documents wait for a worker. Start one: pagegate run {' '.join(idle)}")
    return ", ".join(f"{stage} {count}" for stage, count in counts.items())


def stalls(settings: Settings) -> str:
    if found := current_stalls(settings):
        raise PagegateError(" ".join(stall.message for stall in found))
    return "no stage is paused, and no event is set aside"


def store(settings: Settings) -> str:
    """Checks that the store honours conditional writes. Versions stay in order only if it does, and not all do."""
    bucket, key = S3Store(settings), f"doctor/{uuid.uuid4().hex}"
    try:
        bucket.swap(key, b"first", None)
        try:
            refusals = [_refused(bucket, key, tag) for tag in (None, f'"{"0" * 32}"')]
            matched = not _refused(bucket, key, bucket.get_tagged(BlobRef(key=key))[1])
        finally:
            bucket.delete(key)
    except StoreUnavailableError as error:
        remedy = "Run `pagegate setup`." if "NoSuchBucket" in str(error) else "Check the PAGEGATE_S3_* settings."
        raise PagegateError(f"{str(error).rstrip('.')}. {remedy}") from error
    if not (all(refusals) and matched):
        raise PagegateError("It does not honour If-Match and If-None-Match on writes. Use a newer release of it.")
    return f"{settings.s3_endpoint}/{settings.s3_bucket}: read, write, conditional write and delete"


def allowed_buckets(settings: Settings) -> str:
    bucket = S3Store(settings)
    for name in settings.allowed_buckets:
        try:
            bucket.check(name)
        except (StoreUnavailableError, ValueError) as error:
            raise PagegateError(f"{name}: {error}. Grant s3:GetObject and s3:ListBucket on it.") from error
    return ", ".join(settings.allowed_buckets) or "none besides pagegate's own"


def registry(settings: Settings) -> str:
    codec_for(settings).register()
    return f"{settings.schema_registry_url} has every schema"


def ledger(settings: Settings) -> str:
    return f"{Ledger.configured(settings).engine.name}, with its tables up to date"


def clamd(settings: Settings) -> str:
    try:
        Clamd(settings.clamd or "").scan(b"harmless")
    except StoreUnavailableError as error:
        raise PagegateError(f"{error}. Arrivals wait until it does. Start it, or check PAGEGATE_CLAMD.") from error
    return f"{settings.clamd} scans"


def _refused(bucket: S3Store, key: str, tag: str | None) -> bool:
    try:
        bucket.swap(key, b"second", tag)
    except ChangedMeanwhileError:
        return True
    return False

"""What `pagegate doctor` asks of the services.

A check returns what it found, or raises `PagegateError` with what is wrong and how to mend it.
"""

import logging
import uuid

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from pagegate.connectors.clamd import Clamd
from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.store.s3 import ChangedMeanwhileError, S3Store
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings
from pagegate.streams import topology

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


def topics(settings: Settings) -> str:
    found = clients.admin(settings).list_topics(timeout=ASK_SECONDS).topics
    if missing := [name for name in map(settings.topic, topology.TOPICS) if name not in found]:
        raise PagegateError(f"{len(missing)} are missing, such as {missing[0]}. Run `pagegate setup`.")
    pages, state = (settings.topic(name) for name in (topology.STAGES["reconcile"].topic, topology.JOIN_STATE))
    if len(found[state].partitions) < (needed := len(found[pages].partitions)):
        raise PagegateError(f"{state} needs {needed} partitions, as {pages} has. Add them.")
    return f"all {len(topology.TOPICS)} of {settings.topic('*')}"


def workers(settings: Settings) -> str:
    admin = clients.admin(settings)
    counts = {stage: _members(admin, settings.topic(stage)) for stage in topology.STAGES}
    if idle := [stage for stage, count in counts.items() if not count]:
        raise PagegateError(f"Documents wait for a worker. Start one: pagegate run {' '.join(idle)}")
    return ", ".join(f"{stage} {count}" for stage, count in counts.items())


def store(settings: Settings) -> str:
    """Versions stay in order only if the store refuses a write whose condition fails, which not every one does."""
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
    if reason := Clamd(settings.clamd or "").scan(b"harmless"):
        raise PagegateError(f"{reason.message} Until it does, every file is quarantined.")
    return f"{settings.clamd} scans"


def _members(admin: AdminClient, group: str) -> int:
    try:
        return len(admin.describe_consumer_groups([group], request_timeout=ASK_SECONDS)[group].result().members)
    except KafkaException as failure:
        if failure.args[0].code() == KafkaError.GROUP_ID_NOT_FOUND:
            return 0
        raise PagegateError(f"The group {group} cannot be described: {failure.args[0].str()}") from failure


def _refused(bucket: S3Store, key: str, tag: str | None) -> bool:
    try:
        bucket.swap(key, b"second", tag)
    except ChangedMeanwhileError:
        return True
    return False

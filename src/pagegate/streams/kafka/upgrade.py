"""The one-time upgrade of a bucket and topics of format 1, and republishing documents to subscribers."""

import logging
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime

from pagegate.connectors.kafka import clients
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.events import OperatorAction
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog, uploads
from pagegate.streams.kafka.client import Client

log = logging.getLogger(__name__)

DONE = BlobRef(key="upgrades/lifecycle")


def upgrade(settings: Settings) -> None:
    """Gives each upload its owner, finishes earlier purges, and refills the accepted topic if events have expired.

    It is safe to interrupt and to repeat.
    """
    store = S3Store(settings)
    try:
        store.tag(DONE)
    except BlobMissingError:
        expired, due = None, []
        for record, _ in Catalog(store).scan():
            _claim_uploads(store, record)
            expired = _events_have_expired(settings) if expired is None else expired
            if record.purged or (expired and was_ever_published(record)):
                due.append(record.document_id)
        if due:
            log.warning("Republishing %d documents, which the accepted topic or an earlier purge needs", len(due))
            republish(Client(settings), due, "pagegate")
        store.put(DONE.key, b"")


def was_ever_published(record: Record) -> bool:
    return bool(record.published or record.removed_by)


def republish(client: Client, document_ids: Iterable[str], actor: str) -> int:
    """Has the gate send each document, or its withdrawal, to the accepted topic. Gives their number."""
    sent = 0
    with client:
        for document_id in document_ids:
            action_id, now = uuid.uuid4().hex, datetime.now(UTC)
            client.act(
                OperatorAction(action_id=action_id, action="republish", actor=actor, at=now, document_id=document_id)
            )
            sent += 1
    return sent


def _claim_uploads(store: S3Store, record: Record) -> None:
    for entry in record.entries[:1]:
        for key in record.uploads:
            uploads.claim(store, entry.job.arrival.model_copy(update={"blob": BlobRef(key=key)}))


def _events_have_expired(settings: Settings) -> bool:
    consumer = clients.consumer(settings, settings.topic("reader"))
    try:
        partitions = clients.partitions_of(consumer, settings, [settings.topic(topology.ACCEPTED)])
        return any(consumer.get_watermark_offsets(each, clients.REQUEST_SECONDS)[0] > 0 for each in partitions)
    finally:
        consumer.close()

"""A watched bucket. MinIO's notifications tell of a new object at once, and listings find whatever they missed."""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from queue import SimpleQueue

import urllib3
from minio.error import MinioException

from pagegate.connectors.sources import Found
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import BlobMissingError
from pagegate.processors.formats.media import is_supported
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings

log = logging.getLogger(__name__)

SCHEME = "s3://"
RECONNECT_SECONDS = 5


class BucketSource:
    def __init__(self, address: str, settings: Settings, listing_seconds: float) -> None:
        self.address, self._store, self._listing_seconds = address, S3Store(settings), listing_seconds
        self._bucket, _, self._prefix = address.removeprefix(SCHEME).partition("/")
        if self._bucket == settings.s3_bucket:
            raise PagegateError(f"{self._bucket} is pagegate's own bucket. Watch another, or its output comes back in.")
        if self._bucket not in settings.allowed_buckets:
            raise PagegateError(f"Add {self._bucket} to PAGEGATE_ALLOWED_BUCKETS, here and for the workers.")
        self._notified: SimpleQueue[str] = SimpleQueue()
        self._listing_due = 0.0
        threading.Thread(target=self._listen, daemon=True, name="notifications").start()

    def changes(self, announced: Mapping[str, str]) -> Generator[Found, None, None]:
        for key, tag in self._objects():
            name = PurePosixPath(key)
            document_id = hashlib.sha256(f"{SCHEME}{self._bucket}/{key}".encode()).hexdigest()[:32]
            if is_supported(name.name) and not name.name.startswith(".") and announced.get(document_id) != tag:
                yield Found(document_id, name.name, tag, BlobRef(bucket=self._bucket, key=key))

    def wait(self, stop: threading.Event) -> None:
        stop.wait(0.1)

    def _objects(self) -> Iterator[tuple[str, str]]:
        """Yields keys and tags from a listing, if one is due, or else from notifications.

        A notified key's tag is read from the store, so the order of notifications does not matter.
        """
        notified = dict.fromkeys(self._notified.get() for _ in range(self._notified.qsize()))
        try:
            if time.monotonic() >= self._listing_due:
                self._listing_due = time.monotonic() + self._listing_seconds
                yield from self._store.tags(self._bucket, self._prefix)
            else:
                for key in notified:
                    with suppress(BlobMissingError):
                        yield key, self._store.tag(BlobRef(bucket=self._bucket, key=key))
        except BaseException:
            self._listing_due = 0.0
            raise

    def _listen(self) -> None:
        query = {"prefix": self._prefix, "suffix": "", "events": "s3:ObjectCreated:*"}
        while True:
            with suppress(MinioException, urllib3.exceptions.HTTPError, PagegateError, ValueError):
                # The public call hides the moment of connection, and spins on a store that answers with a listing.
                response = self._store.client._execute(
                    "GET", self._bucket, query_params=dict(query), preload_content=False
                )
                with response:
                    if response.headers.get("Content-Type") != "text/event-stream":
                        log.info("The store sends no notifications, so it is listed every %g s", self._listing_seconds)
                        return
                    self._listing_due = 0.0  # Whatever came while nobody listened.
                    log.info("Listening for notifications")
                    for line in filter(bytes.strip, response):
                        for record in json.loads(line)["Records"] or ():
                            self._notified.put(record["s3"]["object"]["key"])
            time.sleep(RECONNECT_SECONDS)

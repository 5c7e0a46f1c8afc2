"""The object store on S3. It uses only calls that every S3 server has."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from pagegate.connectors.http import http_pool
from pagegate.connectors.store import describe, verified
from pagegate.connectors.store.credentials import AWS_DOMAINS, credentials_for
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError, StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings

REGION = r"[a-z]{2}(?:-[a-z]+)+-\d+"
HOST_REGION = re.compile(rf"(?:^|\.)s3(?:-fips)?[.-](?:dualstack\.)?({REGION})\.")
DASHED_REGION = re.compile(rf"^s3-({REGION})(?=\.amazonaws\.com)")
"""AWS's older spelling of an endpoint, which the client does not know."""
LONGEST_KEY = 1024
"""Bytes of UTF-8."""
IMPOSSIBLE_KEY = {"KeyTooLongError", "InvalidObjectName", "XMinioInvalidObjectName", "XMinioInvalidResourceName"}
"""Error codes for a name that no object on this store can have, such as a//b on MinIO."""
LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}
"""Error codes of a conditional write. The last is for an object that was deleted since it was read."""


class ChangedMeanwhileError(Exception):
    """A conditional write failed, because someone else wrote the object since it was read."""


def s3_client(settings: Settings) -> Minio:
    endpoint = urlsplit(settings.s3_endpoint or "")
    if endpoint.scheme not in ("http", "https") or not endpoint.netloc:
        raise PagegateError(
            "PAGEGATE_S3_ENDPOINT must be the object store's URL, such as https://s3.example.org. "
            "After `pagegate up --dir DIR`, load its settings with: set -a; . DIR/env; set +a"
        )
    try:
        return Minio(
            DASHED_REGION.sub(r"s3.\1", endpoint.netloc),
            credentials=credentials_for(settings),
            secure=endpoint.scheme == "https",
            region=_region(endpoint.hostname or "", settings.s3_region),
            http_client=http_pool(settings.s3_ca_file),
        )
    except ValueError as error:
        raise PagegateError(f"PAGEGATE_S3_ENDPOINT or PAGEGATE_S3_REGION cannot be used: {error}.") from error


def _region(host: str, given: str | None) -> str:
    """Picks the region, and raises if the setting contradicts an AWS endpoint.

    On AWS the client sends requests to the region that it is given, whatever the endpoint's name says.
    """
    named = match[1] if (match := HOST_REGION.search(host)) else None
    if given and named and given != named and host.endswith(AWS_DOMAINS):
        raise PagegateError(f"PAGEGATE_S3_REGION is {given}, but PAGEGATE_S3_ENDPOINT is in {named}. Unset the region.")
    return given or named or "us-east-1"


class S3Store:
    def __init__(self, settings: Settings) -> None:
        self.client = s3_client(settings)
        self.bucket = settings.s3_bucket
        self._readable = {self.bucket, *settings.allowed_buckets}

    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        return verified(ref, self.get_tagged(ref, limit)[0])

    def get_tagged(self, ref: BlobRef, limit: float = math.inf) -> tuple[bytes, str]:
        """Returns the object and its ETag, which `swap` needs."""
        with self._addressing(ref) as bucket:
            response = self.client.get_object(bucket, ref.key)
            try:
                if (size := int(response.headers["Content-Length"])) > limit:
                    response.close()
                    raise BlobTooLargeError(size)
                return response.read(decode_content=False), response.headers["ETag"]
            finally:
                response.release_conn()

    def put(self, key: str, data: bytes) -> BlobRef:
        self._put(key, data, {})
        return describe(key, data)

    def swap(self, key: str, data: bytes, tag: str | None) -> None:
        """Compare-and-swap: writes the object only if it still has this ETag or, for None, still does not exist."""
        self._put(key, data, {"If-Match": tag} if tag else {"If-None-Match": "*"})

    def keys(self, prefix: str) -> Iterator[tuple[str, datetime]]:
        """Yields every key under the prefix, with the time of its last write."""
        with self._available():
            for found in self.client.list_objects(self.bucket, prefix, recursive=True):
                assert found.object_name and found.last_modified
                yield found.object_name, found.last_modified

    def tag(self, ref: BlobRef) -> str:
        with self._addressing(ref) as bucket:
            try:
                return self.client.stat_object(bucket, ref.key).etag or ""
            except S3Error as error:
                if error.code != "NoSuchKey":  # The answer to a HEAD has no body, so only a GET tells the cause.
                    self.client.get_object(bucket, ref.key, length=1).close()
                raise

    def tags(self, bucket: str, prefix: str) -> Iterator[tuple[str, str]]:
        """Yields every key under the prefix in a producer's bucket, with its tag."""
        with self._available():
            for found in self.client.list_objects(bucket, prefix, recursive=True):
                yield found.object_name or "", found.etag or ""

    def delete(self, key: str) -> None:
        """Idempotent: a key that has no object, or cannot have one, is no error."""
        with suppress(BlobMissingError), self._addressing(BlobRef(key=key)) as bucket:
            self.client.remove_object(bucket, key)

    def check(self, bucket: str | None = None) -> None:
        """Raises `StoreUnavailableError` unless that bucket, or our own, can be read."""
        with self._available():
            try:
                self.client.get_object(bucket or self.bucket, "never-written").close()
            except S3Error as error:
                if error.code != "NoSuchKey":
                    raise

    def create_bucket(self) -> None:
        with self._available():
            if not self.client.bucket_exists(self.bucket):
                self.client.make_bucket(self.bucket)

    def _put(self, key: str, data: bytes, condition: dict[str, str]) -> None:
        with self._available():
            try:
                # The public put_object would turn a condition into user metadata.
                self.client._put_object(
                    self.bucket, key, data, {"Content-Type": "application/octet-stream", **condition}
                )
            except S3Error as error:
                if condition and error.code in LOST_RACE:
                    raise ChangedMeanwhileError(key) from error
                raise

    @contextmanager
    def _addressing(self, ref: BlobRef) -> Iterator[str]:
        """Gives the object's bucket. Raises `BlobMissingError` only if the object certainly does not exist.

        Any other refusal is an outage, since a missing right to a KMS key or a throttled KMS looks like one.
        """
        bucket = ref.bucket or self.bucket
        if bucket not in self._readable:
            raise BlobMissingError(f"The bucket {bucket[:100]} is not one of PAGEGATE_ALLOWED_BUCKETS")
        if not _can_be_requested(ref.key):
            raise BlobMissingError(f"{ref.key[:200]!r} is not a valid key")
        with self._available():
            try:
                yield bucket
            except S3Error as error:
                if error.code != "NoSuchKey" and error.code not in IMPOSSIBLE_KEY:
                    raise
                if not error.response.data:  # The answer to a HEAD is the same for a missing bucket.
                    self.check(bucket)
                raise BlobMissingError(f"{bucket}/{ref.key[:200]} cannot be read ({error.code})") from error

    @contextmanager
    def _available(self) -> Iterator[None]:
        try:
            yield
        except S3Error as error:
            raise StoreUnavailableError(f"the object store answered {error.code}: {error.message}") from error
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            why = getattr(error, "reason", error)  # The whole message has the key, which may be a file's name.
            raise StoreUnavailableError(f"the object store does not answer: {why}") from error


def _can_be_requested(key: str) -> bool:
    """False for a key that is too long, or whose URL would name another object or the bucket itself."""
    segments = key.split("/")
    return bool(key.strip("/").strip()) and len(key.encode()) <= LONGEST_KEY and not {".", ".."} & set(segments)

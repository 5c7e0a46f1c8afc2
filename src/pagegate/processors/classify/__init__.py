"""Intake: keep the bytes, judge what they are, and refuse what cannot be read safely."""

import hashlib

from pagegate.processors.classify.intake import RefusedError, inspect, sniff
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError, Context
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.keys import snapshot_key, version_id
from pagegate.schemas.reasons import Reason, ReasonCode

MEGABYTE = 1 << 20


def classify(arrival: DocumentArrived, context: Context) -> Job:
    limits = context.policy.limits(arrival.metadata)
    try:
        data = context.store.get(arrival.blob, limits.max_megabytes * MEGABYTE)
    except BlobTooLargeError as error:
        message = (
            f"The file has {error.args[0] / MEGABYTE:,.1f} MB and the limit is {limits.max_megabytes:g} MB. "
            "Split it, or raise max_megabytes in the policy."
        )
        return refused(arrival, Reason(code=ReasonCode.TOO_LARGE, message=message))
    except BlobMissingError as error:
        return refused(arrival, Reason(code=ReasonCode.SOURCE_MISSING, message=f"{error}. Send the file again."))
    sha256 = hashlib.sha256(data).hexdigest()
    job = Job(arrival=arrival, document_version_id=version_id(arrival.document_id, sha256), sha256=sha256)
    job.snapshot = BlobRef(key=snapshot_key(arrival.document_id, sha256), sha256=sha256, size=len(data))
    if (arrival.blob.bucket, arrival.blob.key) != (None, job.snapshot.key):
        context.store.put(job.snapshot.key, data)
    if context.scan and (finding := context.scan(data)):  # before any parser sees the bytes
        job.problems.append(finding)
        return job
    try:
        job.media_type = sniff(data)
        job.page_count = inspect(context.source(job, data), data, limits)
    except RefusedError as refusal:
        job.problems.append(refusal.reason)
    return job


def refused(arrival: DocumentArrived, reason: Reason) -> Job:
    """The job of an arrival whose bytes were not taken in. They stay where the producer put them."""
    sha256 = arrival.blob.sha256 or ""
    version = version_id(arrival.document_id, sha256)
    return Job(arrival=arrival, document_version_id=version, sha256=sha256, problems=[reason])

"""The classify stage: stores a snapshot of the file, detects its type, and refuses what cannot be read safely."""

import hashlib

from pagegate.processors.contract import BlobMissingError, BlobTooLargeError, Context
from pagegate.processors.formats import backend_for, media
from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.members import UnpackBudget
from pagegate.processors.refusal import RefusedError, refusing_damage
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.keys import artifact_key, snapshot_key, version_id
from pagegate.schemas.reasons import Reason, ReasonCode

MEGABYTE = 1 << 20
MAX_EXTRA_WORKLOAD = 16_000
"""A page's worth of work is allowed a megabyte, so no file is given more than about 16 GB."""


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
    if arrival.parent and arrival.parent.refusal:
        job.problems.append(arrival.parent.refusal)
        return job
    if context.scan and (finding := context.scan(data)):  # before any parser sees the bytes
        job.problems.append(finding)
        return job
    try:
        with refusing_damage():
            job.media_type = media.sniff(data, arrival.name)
            _inspect(job, data, context)
    except RefusedError as refusal:
        job.page_count = job.members = job.extra_workload = 0
        job.problems.append(refusal.reason)
    return job


def _inspect(job: Job, data: bytes, context: Context) -> None:
    """Notes in the job what there is to read."""
    limits = context.policy.limits(job.arrival.metadata)
    if job.media_type in media.CONVERTED:
        if data.startswith(b"PK"):
            UnpackBudget(limits).count(backend_for(media.DOCX)(data, media.DOCX, limits))
        data = _converted(job, data, context, "is in an older Office format or in OpenDocument")
    backend = context.backend(job, data)
    if not isinstance(backend, Declarative):
        job.page_count, job.page_range = backend.inspect(), context.reading(job, 1).page_range
        if not job.page_numbers:
            message = f"The file has {job.page_count:,} pages, and none of them is in {job.page_range}."
            raise RefusedError(ReasonCode.PAGES_OUT_OF_RANGE, message)
        job.members = UnpackBudget(limits).count(backend)
        return
    job.members = UnpackBudget(limits).count(backend)  # before anything is unpacked
    if not job.converted and (why := backend.needs_converter()):
        _inspect(job, _converted(job, data, context, why), context)
        return
    pictures = backend.inspect()
    job.extra_workload = min(backend.estimated_memory_mb() + job.members, MAX_EXTRA_WORKLOAD)
    job.page_count = 0 if context.reading(job, 1).ocr == "never" else pictures
    if job.page_count > limits.max_pages:
        message = f"The file has {pictures:,} pictures to read and the limit is {limits.max_pages:,}. Raise max_pages."
        raise RefusedError(ReasonCode.TOO_MANY_PAGES, message)


def _converted(job: Job, data: bytes, context: Context, why: str) -> bytes:
    assert job.media_type is not None
    if context.convert is None:
        message = f"The file {why}, so reading it needs LibreOffice. Install that, or save the file again in Office."
        raise RefusedError(ReasonCode.CONVERTER_MISSING, message)
    data = context.convert(data, job.media_type)
    job.converted = context.store.put(
        artifact_key(job.document_version_id, f"converted/{hashlib.sha256(data).hexdigest()}"), data
    )
    return data


def refused(arrival: DocumentArrived, reason: Reason) -> Job:
    """The job of an arrival whose bytes were not taken in. They stay where the producer put them."""
    sha256 = arrival.blob.sha256 or ""
    version = version_id(arrival.document_id, sha256)
    return Job(arrival=arrival, document_version_id=version, sha256=sha256, problems=[reason])

"""The stage contract. A stage is one function, of one of four shapes:

    classify(arrival, context) -> Job                  intake: one per document
    STAGE(page, job, context) -> None                  extract, ocr, layout and tables, each adding to the page
    reconcile(pages, job, context) -> Document         the pages, in order, made one document
    gate(document, job, context) -> None               sets the status and adds the reasons

A stage is deterministic and reaches the outside only through its context. It reports a fault of the document as a
`Reason`, and lets any other exception rise: the runtime retries once, then reports the page as failed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from pagegate.processors.formats import backend_for
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import Job
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason

if TYPE_CHECKING:  # The stores import this module, and their users should not wait for MuPDF and NumPy.
    from pagegate.processors.formats.backend import Backend
    from pagegate.processors.ocr.engine import Engines
    from pagegate.processors.source import SourceFile

SHORT_DOCUMENT = 8
"""Pages. On Kafka a longer document's later pages give way to other documents."""


class BlobMissingError(PagegateError):
    """The object is not there, or is not the one that the reference describes."""


class BlobTooLargeError(Exception):
    """Its argument is the object's size in bytes."""


class StoreUnavailableError(PagegateError):
    """The store does not answer. That is no document's fault, so the runtime waits and quarantines nothing."""


class Store(Protocol):
    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        """An object of more than `limit` bytes is not read."""

    def put(self, key: str, data: bytes) -> BlobRef: ...


@dataclass
class Context:
    """All that a stage may use besides its input. One lives as long as its process."""

    store: Store
    policy: Policy
    ocr: "Engines | None" = None
    scan: Callable[[bytes], Reason | None] | None = None
    """A malware scanner, if one is configured."""
    convert: Callable[[bytes, str], bytes] | None = None
    """LibreOffice, if it is installed. It takes a file and its media type."""
    _backends: dict[bool, tuple[object, "Backend"]] = field(default_factory=dict, init=False)

    def backend(self, job: Job, data: bytes | None = None) -> "Backend":
        """The job's file, fetched once for all of its pages. A long one stays open while short ones come between."""
        assert job.snapshot is not None and job.media_type is not None
        long, limits = job.page_count > SHORT_DOCUMENT, self.policy.limits(job.arrival.metadata)
        key = job.sha256, job.converted, job.media_type, limits
        if long not in self._backends or self._backends[long][0] != key:
            data = data or self.store.get(job.converted or job.snapshot)
            self._backends[long] = key, backend_for(job.media_type)(data, job.media_type, limits)
        return self._backends[long][1]

    def source(self, job: Job) -> "SourceFile":
        """What the page stages read: the file's pages, or the pictures in a file without pages."""
        return self.backend(job).pages

    def reading(self, job: Job, page: int) -> Reading:
        return self.policy.reading(job.arrival.metadata, job.arrival.readings, page)


PageStage = Callable[[PageContent, Job, Context], None]

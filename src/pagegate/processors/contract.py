"""The stage contract. A stage is one function, of one of four shapes:

    classify(arrival, context) -> Job                  intake: one per document
    STAGE(page, job, context) -> None                  extract, ocr, layout and tables, each adding to the page
    reconcile(pages, job, context) -> Document         the pages, in order, made one document
    gate(document, job, context) -> None               sets the status and adds the reasons

A stage is deterministic and reaches the outside only through its context. It reports a fault of the document as a
`Reason`, and lets any other exception rise: the runtime retries once, then quarantines.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import Job
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason

if TYPE_CHECKING:  # The stores import this module, and their users should not wait for MuPDF and NumPy.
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
    _sources: dict[bool, tuple[str, "SourceFile"]] = field(default_factory=dict, init=False)

    def source(self, job: Job, data: bytes | None = None) -> "SourceFile":
        """The job's file, fetched once for all of its pages. A long one stays open while short ones come between."""
        from pagegate.processors.source import SourceFile

        long = job.page_count > SHORT_DOCUMENT
        if long not in self._sources or self._sources[long][0] != job.sha256:
            assert job.snapshot is not None and job.media_type is not None
            data = data or self.store.get(job.snapshot)
            self._sources[long] = job.sha256, SourceFile(data, job.media_type, for_reading=True)
        return self._sources[long][1]

    def reading(self, job: Job, page: int) -> Reading:
        return self.policy.reading(job.arrival.metadata, job.arrival.readings, page)


PageStage = Callable[[PageContent, Job, Context], None]

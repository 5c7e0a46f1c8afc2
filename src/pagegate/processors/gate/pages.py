"""Every page of the file is in the result, and none that has marks came out empty."""

from collections.abc import Iterator

from pagegate.processors.gate.view import PageView
from pagegate.schemas.document import Document, PageType
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

PICTURED = frozenset({PageType.SCANNED, PageType.CORRUPTED_TEXT})
"""Pages that are known to show text, and have none unless OCR reads it."""


def all_present(document: Document, job: Job) -> Iterator[Reason]:
    accounted = {page.page for page in document.pages} | {reason.page for reason in document.reasons}
    for number in range(1, max(job.page_count, 1) + 1):
        if number not in accounted:
            message = f"Page {number} of {job.page_count} is not in the result."
            yield Reason(code=ReasonCode.PAGE_MISSING, page=number, message=message)


def inked_but_empty(view: PageView, limits: Limits) -> Iterator[Reason]:
    if view.page.page_type in PICTURED and not view.page.trace.ink:
        yield view.reason(ReasonCode.INKED_BUT_EMPTY, "The page has marks on it, and no text was read from them.")
    elif view.runs and not view.shares:
        yield view.reason(ReasonCode.INKED_BUT_EMPTY, "The page has text on it, and no element.")


def not_all_blank(document: Document) -> Iterator[Reason]:
    if document.pages and not document.elements:
        yield Reason(code=ReasonCode.NO_TEXT, message="No page holds any text or figure.")

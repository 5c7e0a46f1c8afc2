"""Reads the parts of a page that have no trustworthy text. `stage.py` has the steps in order."""

from typing import TYPE_CHECKING

from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent

if TYPE_CHECKING:
    from pagegate.processors.contract import Context


def ocr(page: PageContent, job: Job, context: "Context") -> None:
    from pagegate.processors.ocr.stage import read_page  # OpenCV loads only in a process that meets a scan

    read_page(page, context.source(job).page(page.number), context.reading(job, page.number), context)
    page.ocr_requests, page.candidates = [], []

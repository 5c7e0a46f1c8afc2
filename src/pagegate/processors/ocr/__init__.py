"""Reads the parts of a page that have no trustworthy text."""

from pagegate.processors.contract import Context
from pagegate.schemas.document import OcrRegion
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent


def ocr(page: PageContent, job: Job, context: Context) -> None:
    page.trace.ocr_regions = [OcrRegion(bbox=page.locate(each.box), cause=each.cause) for each in page.ocr_requests]
    page.ocr_requests, page.candidates = [], []

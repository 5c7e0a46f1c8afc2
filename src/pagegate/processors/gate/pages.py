"""Every page of the file is in the result, and none that has marks came out empty."""

import re
from collections.abc import Iterator
from itertools import product

from pagegate.processors.gate.view import Doubt, PageView, region_around
from pagegate.schemas.document import Document, ElementType, PageType
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

PICTURED = frozenset({PageType.SCANNED, PageType.CORRUPTED_TEXT})
"""Pages that are known to show text, and have none unless OCR reads it."""
EDGE_CELLS = 2
"""The edge of a scan shows the binding, punch holes and the facing page."""
FEWEST_CELLS = 30
"""Of the grid of marks. A stamp, a logo or a signature covers fewer."""
LINE_OF_PRINT = re.compile("#{6,}")
"""About three words."""
STRAY_LETTERS, SURE_STRAY = 3, 0.95
"""A run as short as this is text only if OCR is this sure of it, as of a page number."""
BLURRED = 10
"""Soft marks for each sharp one. Legible print also gives several letters for each mark."""
MOST_SPECKS = 2
"""Dirt on an empty sheet may give this many guesses."""
FEW_RUNS, SURE_WORDS = 3, 0.8
"""A page with so little text is too short for a share of it to be judged, so one run must be this sure."""


def all_present(document: Document, job: Job) -> Iterator[Reason]:
    accounted = {page.page for page in document.pages} | {reason.page for reason in document.reasons}
    for number in job.page_numbers or (1,):
        if number not in accounted:
            message = f"Page {number} of {job.page_count} is not in the result."
            yield Reason(code=ReasonCode.PAGE_MISSING, page=number, message=message)


def inked_but_empty(view: PageView, limits: Limits) -> Iterator[Doubt]:
    if view.page.page_type in PICTURED and (not view.page.trace.ink or _only_guesses(view)):
        yield view.doubt_page(ReasonCode.INKED_BUT_EMPTY, "The page has marks on it, and no text was read from them.")
    elif view.runs and not view.fragments:
        yield view.doubt_page(ReasonCode.INKED_BUT_EMPTY, "The page has text on it, and no element.")


def _only_guesses(view: PageView) -> bool:
    """Whether OCR's text is only guesses, such as a heading or stray letters on print that is too blurred to read."""
    ink = view.page.trace.ink
    inner = "".join(row[EDGE_CELLS:-EDGE_CELLS] for row in view.page.trace.marks[EDGE_CELLS:-EDGE_CELLS])
    smudged = inner.count("~")
    words = [run.confidence or 1 for run in ink if len(run.text) > STRAY_LETTERS]
    blurred = smudged > max(FEWEST_CELLS, view.size, BLURRED * inner.count("#"))
    if blurred and len(ink) - len(words) > max(len(words), MOST_SPECKS):
        return True
    if words:
        return max(words) < SURE_WORDS and len(words) <= FEW_RUNS
    guesses = sum((run.confidence or 1) < SURE_STRAY for run in ink)
    pictured = any(fragment.element.type is ElementType.FIGURE for fragment in view.fragments)
    return 2 * guesses > len(ink) and (pictured or guesses > MOST_SPECKS or smudged > FEWEST_CELLS)


def print_is_covered(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports print on a scan that OCR missed. Such text is in no ink run, so the check uses the scan's pixels."""
    marks = view.page.trace.marks
    if not marks or not view.runs or view.page.page_type is not PageType.SCANNED:
        return
    rows, columns = len(marks), len(marks[0])
    inner = product(range(EDGE_CELLS, rows - EDGE_CELLS), range(EDGE_CELLS, columns - EDGE_CELLS))
    unread = _lines_of_print(marks, sideways=view.page.trace.turn % 180 != 0).intersection(inner)
    printed = len(unread)
    for x, y, width, height in (region for fragment in view.fragments for region in fragment.regions):
        unread.difference_update(product(_cells(y, height, rows), _cells(x, width, columns)))
    if len(unread) > max(limits.max_unread_print * printed, FEWEST_CELLS):
        region = region_around([x / columns, y / rows, 1 / columns, 1 / rows] for y, x in unread)
        message = f"{len(unread) / printed:.0%} of what looks like print on this scan is in no element."
        yield Doubt(view.reason(ReasonCode.TEXT_LOST, message, region), gap=True)


def _lines_of_print(marks: list[str], sideways: bool) -> set[tuple[int, int]]:
    """The rows and columns of the marks that run on as a line of text does. A curve's or a logo's edge does not."""
    if sideways:
        turned = ["".join(column) for column in zip(*marks, strict=True)]
        return {(row, column) for column, row in _lines_of_print(turned, sideways=False)}
    runs = ((row, run.span()) for row, line in enumerate(marks) for run in LINE_OF_PRINT.finditer(line))
    return {(row, column) for row, span in runs for column in range(*span)}


def _cells(start: float, length: float, count: int) -> range:
    return range(max(0, int(start * count)), min(count, int((start + length) * count) + 1))


def not_all_blank(document: Document) -> Iterator[Reason]:
    if document.pages and not document.elements and not document.children:
        yield Reason(code=ReasonCode.NO_TEXT, message="No page holds any text or figure.")

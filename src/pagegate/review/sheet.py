"""One page of a document, laid out for the template."""

from dataclasses import dataclass
from itertools import groupby

from pagegate.exports.context import parts_of
from pagegate.schemas.document import Cell, Document, Element, Page
from pagegate.schemas.geometry import Box
from pagegate.schemas.reasons import Reason

WIDTH = 1000
"""Of the drawing over the page, in its own units."""
CLOSE_UP = 200


@dataclass
class Shown:
    element: Element
    number: int
    """Its place in the page's reading order."""
    boxes: list[Box]
    rows: list[list[Cell]]
    flagged: bool


@dataclass
class Sheet:
    number: int
    page: Page | None
    """None for a page that could not be read."""
    height: float
    elements: list[Shown]
    marks: list[Box]
    """Where the page's reasons point."""

    def close_up(self, reason: Reason) -> Box | None:
        """The place that a reason points at, with some of its line, if that is small enough to gain by it."""
        if reason.page != self.number or not reason.region:
            return None
        box = _placed(reason.region, self.height)
        if box.width > CLOSE_UP or box.height > CLOSE_UP / 4:
            return None
        return box.padded((CLOSE_UP - box.width) / 2 + 5, 5)


def _placed(region: list[float], height: float) -> Box:
    x, y, across, down = region
    return Box(*(round(value, 1) for value in (x * WIDTH, y * height, (x + across) * WIDTH, (y + down) * height)))


def sheet_of(document: Document, asked: int | None) -> Sheet | None:
    """The page asked for, or else that of the first reason."""
    if not document.source.page_count:
        return None
    number = asked or next((reason.page for reason in document.reasons if reason.page), 1)
    number = min(max(number, 1), document.source.page_count)
    page = next((each for each in document.pages if each.page == number), None)
    height = WIDTH * page.height / page.width if page and page.width else WIDTH

    marks = [_placed(each.region, height) for each in document.reasons if each.page == number and each.region]
    shown: list[Shown] = []
    for element in document.elements:
        if boxes := [_placed(part.bbox.normalized, height) for part in parts_of(element) if part.page == number]:
            cells = [cell for cell in element.table.cells if cell.page == number] if element.table else []
            rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
            flagged = any(box.holds_centre(mark) for box in boxes for mark in marks)
            shown.append(Shown(element, len(shown) + 1, boxes, rows, flagged))
    return Sheet(number, page, height, shown, marks)

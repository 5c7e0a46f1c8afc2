"""One page of a document, prepared for the templates: its elements, their boxes, and what is in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from pagegate.processors.gate.corrections import apply_corrections, working_copy
from pagegate.processors.gate.masking import unmask
from pagegate.schemas.document import Cell, Correction, Document, Element, Page, Withheld
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.reasons import Reason

WIDTH = 1000
"""Of the page in the overlay's units."""
BADGE_RADIUS = 12
TEXTS_PER_SCREEN = 400
"""A file without pages is shown about this many paragraphs and cells at a time."""
LEAST_DETAIL = (110, 44)
"""Points. The close-up of a small region shows at least this much of the page, along and across the text."""


class Span(NamedTuple):
    start: int
    end: int
    current: bool
    """It is the finding that the reviewer is at."""


@dataclass
class ElementView:
    element: Element
    rows: list[list[Cell]]
    """Of a table, those that are on this page."""
    boxes: list[Box] = field(default_factory=list)
    flagged: bool = False
    """The current finding points at it."""


@dataclass
class PageView:
    number: int
    count: int
    drawable: bool
    """False for a file without pages, whose `number` counts screens."""
    page: Page | None = None
    """None also for a page that could not be read."""
    height: float = WIDTH
    elements: list[ElementView] = field(default_factory=list)
    doubtful: dict[str, list[Span]] = field(default_factory=dict)
    """The stretches of text to highlight, by element or cell ID."""

    def box(self, region: list[float]) -> Box:
        return Transform(WIDTH, 0, 0, self.height).box(Box.of_region(region)).rounded()

    def segments(self, target: str, text: str) -> Iterator[tuple[str, Span | None]]:
        """The text in pieces, each with the span in doubt that it is."""
        done = 0
        for span in sorted(self.doubtful.get(target, [])):
            yield text[done : span.start], None
            yield text[max(span.start, done) : span.end], span
            done = max(done, span.end)
        yield text[done:], None

    def only(self, part: Withheld) -> "PageView":
        """With just the elements that a withheld part lies in, and only that part highlighted."""
        if part.scope == "page":
            return self
        shown = [replace(each, flagged=False) for each in self.elements if each.element.element_id == part.element_id]
        return replace(self, elements=shown, doubtful={part.cell_id or part.element_id: [_span(part, part)]})


@dataclass
class Detail:
    """A close-up of a finding."""

    area: Box
    """In shares of the page."""
    turn: int
    size: tuple[float, float]
    mark: Box
    """The finding's region, in the same units as `size` and after the turn."""


def badge_centre(box: Box) -> tuple[float, float]:
    """Where an element's number is drawn: left of its first line, but never off the page."""
    return max(box.x0 - BADGE_RADIUS - 4, BADGE_RADIUS), box.y0 + 8


def findings_of(document: Document) -> list[Reason]:
    """The reasons and the withheld parts: those about the whole file first, then down the pages."""
    found: list[Reason] = [*document.reasons, *document.withheld]
    return sorted(found, key=lambda each: (each.page or 0, (each.region or [0, 0])[1::-1]))


def with_draft(document: Document, corrections: list[Correction]) -> tuple[Document, list[str | None]]:
    """The document unmasked, with the corrections that apply, and for each correction why it does not. Read only."""
    if not corrections and not document.unmasked:
        return document, []
    draft = working_copy(document)
    problems: list[str | None] = [None] * len(corrections)
    if corrections and apply_corrections(draft, corrections):
        problems = [apply_corrections(draft, [each]) for each in corrections]
    unmask(draft)
    return draft, problems


def page_view(document: Document, asked: int | None, finding: Reason | None) -> PageView | None:
    """The page asked for, or else that of the finding. None for a file of which there is nothing to show."""
    if not document.pages and document.elements and document.elements[0].locator:
        view = _screen(document, asked, finding)
    elif document.source.page_count:
        view = _page(document, asked or (finding and finding.page) or 1, finding)
    else:
        return None
    for part in document.withheld:
        if part.scope != "page":
            view.doubtful.setdefault(part.cell_id or part.element_id, []).append(_span(part, finding))
    if isinstance(finding, Withheld):
        for shown in view.elements:
            shown.flagged = finding.scope != "page" and shown.element.element_id == finding.element_id
    return view


def _span(part: Withheld, finding: Reason | None) -> Span:
    current = isinstance(finding, Withheld) and finding.withheld_id == part.withheld_id
    return Span(part.start, part.start + len(part.reading), current)


def _page(document: Document, number: int, finding: Reason | None) -> PageView:
    number = min(max(number, 1), document.source.page_count)
    page = next((each for each in document.pages if each.page == number), None)
    view = PageView(number, document.source.page_count, True, page)
    if page and page.width:
        view.height = round(WIDTH * page.height / page.width, 2)
    mark = view.box(finding.region) if finding and finding.region and finding.page == number else None
    for element in document.elements:
        places = [part.bbox for part in element.parts if part.page == number]
        if places := places or ([element.bbox] if element.page == number else []):
            boxes = [view.box(place.normalized) for place in places if place.normalized]
            cells = [cell for cell in element.table.cells if cell.page == number] if element.table else []
            flagged = any(mark and box.holds_centre(mark) for box in boxes)
            view.elements.append(ElementView(element, _rows(cells), boxes, flagged))
    if document.reasons and not document.approval:
        _highlight_tokens(view, mark)
    return view


def _highlight_tokens(view: PageView, mark: Box | None) -> None:
    """In a quarantined document, only the trace says which words OCR was unsure of."""
    tokens = view.page.trace.critical_tokens if view.page else []
    for token in (each for each in tokens if each.status != "confirmed"):
        place = view.box(token.bbox.normalized)
        for shown in view.elements:
            texts = [(cell.cell_id, cell.text, [view.box(cell.bbox.normalized)]) for row in shown.rows for cell in row]
            for target, text, boxes in texts or [(shown.element.element_id, shown.element.text, shown.boxes)]:
                if any(box.holds_centre(place) for box in boxes) and (start := text.find(token.text)) >= 0:
                    span = Span(start, start + len(token.text), bool(mark and mark.holds_centre(place)))
                    view.doubtful.setdefault(target, []).append(span)


def _screen(document: Document, asked: int | None, finding: Reason | None) -> PageView:
    screens: list[list[ElementView]] = [[]]
    texts = 0
    for element in document.elements:
        for row in (_rows(element.table.cells) if element.table else None) or [[]]:
            if texts >= TEXTS_PER_SCREEN:
                screens.append([])
                texts = 0
            if not screens[-1] or screens[-1][-1].element is not element:
                screens[-1].append(ElementView(element, []))
            screens[-1][-1].rows += [row] if row else []
            texts += len(row) or 1
    wanted = getattr(finding, "element_id", None)
    holding = (n for n, screen in enumerate(screens, 1) if any(each.element.element_id == wanted for each in screen))
    number = min(max(asked or next(holding, 1), 1), len(screens))
    return PageView(number, len(screens), False, elements=screens[number - 1])


def _rows(cells: list[Cell]) -> list[list[Cell]]:
    return [list(row) for _, row in groupby(cells, lambda cell: cell.row)]


def detail_of(document: Document, finding: Reason) -> Detail | None:
    page = next((each for each in document.pages if each.page == finding.page), None)
    if not (page and page.width and page.height and finding.region):
        return None
    to_points, turn = Transform(page.width, 0, 0, page.height), page.trace.turn
    region = to_points.box(Box.of_region(finding.region))
    least = LEAST_DETAIL[::-1] if turn % 180 else LEAST_DETAIL
    area = region.padded(max((least[0] - region.width) / 2, 20), max((least[1] - region.height) / 2, 12))
    if not (area := area.clipped(Box(0, 0, page.width, page.height))).area:
        return None
    upright = Transform(e=-area.x0, f=-area.y0).then(Transform.turn(turn, area.width, area.height))
    whole = upright.box(area)
    return Detail(to_points.inverse().box(area), turn, (whole.width, whole.height), upright.box(region).rounded())


def figure_of(document: Document, part: Withheld) -> Element | None:
    """In a file without pages, the picture from which OCR read a part: the last figure up to its element."""
    figure = None
    for element in document.elements:
        figure = element if element.figure else figure
        if element.element_id == part.element_id:
            is_from_picture = element.locator and element.locator.picture
            return figure if is_from_picture and figure and figure.figure and figure.figure.crop else None
    return None

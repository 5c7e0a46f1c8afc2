"""The rules of the canonical format that its types cannot state."""

from collections.abc import Iterator

from pagegate.processors.gate.view import letters, quote
from pagegate.schemas.document import FURNITURE, Document, Element, ElementType
from pagegate.schemas.reasons import Reason, ReasonCode


def well_formed(document: Document) -> Iterator[Reason]:
    numbers = [page.page for page in document.pages]
    sized = all(page.width > 0 and page.height > 0 for page in document.pages)
    if numbers != sorted(set(numbers)) or not sized or max(numbers, default=0) > document.source.page_count:
        message = "The pages are doubled, out of order, without a size, or more than the file has."
        yield Reason(code=ReasonCode.SCHEMA_VIOLATION, message=message)
    places, pages = {element.element_id: index for index, element in enumerate(document.elements)}, set(numbers)
    for index, element in enumerate(document.elements):
        if fault := _own_fault(element) or _link_fault(element, index, places, pages):
            message = f"The {element.type} {quote(element.text)} {fault}."
            yield Reason(code=ReasonCode.SCHEMA_VIOLATION, page=element.page, message=message)


def _own_fault(element: Element) -> str | None:
    cells = element.table.cells if element.table else []
    boxes = [element.bbox, *[each.bbox for each in element.parts], *[each.bbox for each in element.text_spans]]
    boxes += [cell.bbox for cell in cells]
    numbers = 0 if element.locator else 4
    if any(len(box.normalized) != numbers or len(box.pdf_points) != numbers for box in boxes):
        return "has a box, but no page" if element.locator else "has a box that is not four numbers"
    if element.type is ElementType.HEADING and (element.level or 0) < 1:
        return "has no level"
    if element.type in FURNITURE and element.searchable:
        return "is searchable"
    if (element.type is ElementType.TABLE) != (element.table is not None):
        return "should have a grid if, and only if, it is a table"
    if cells and not _same_letters(element.text, "\t".join([cell.text for cell in cells])):
        return "has other text than its cells"
    if any(score is not None and not 0 <= score <= 1 for score in (element.confidence.layout, element.confidence.text)):
        return "has a confidence outside 0 to 1"
    return None


def _same_letters(a: str, b: str) -> bool:
    """Whether two texts have the same letters. A cheap comparison comes first, to spare tokenising a large sheet."""
    return a.replace("\n", "\t") == b.replace("\n", "\t") or letters(a) == letters(b)


def _link_fault(element: Element, index: int, places: dict[str, int], pages: set[int]) -> str | None:
    if places[element.element_id] != index:
        return "shares its ID with another element"
    if element.page not in pages and not (element.locator and not pages):
        return "is on a page that the document lacks"
    if any(relation.target not in places for relation in element.relations):
        return "has a relation to an element that is not there"
    return None

"""Elements that stand for what is missing: a page that is withheld whole, or text that is in no element."""

from bisect import bisect_left

from pagegate.schemas.document import (
    FURNITURE,
    HEADINGS,
    BBox,
    Document,
    Element,
    ElementType,
    Page,
    PageType,
    Part,
    Relation,
    Withheld,
)
from pagegate.schemas.geometry import Box, Transform

ROLE = "gap"
A4 = 595.0, 842.0


def add_gaps(document: Document) -> None:
    """Gives an element to each withheld part that has none, and an entry in `pages` to each page that was not read."""
    unattached = [part for part in document.withheld if not part.element_id]
    if not unattached:
        return
    pages = {page.page: page for page in document.pages}
    size = (document.pages[0].width, document.pages[0].height) if pages else A4
    for part in unattached:
        number = part.page or 1
        unread = Page(page=number, page_type=PageType.CORRUPTED_TEXT, width=size[0], height=size[1])
        part.element_id = part.withheld_id
        _insert(document.elements, _gap(part, pages.setdefault(number, unread)), whole_page=part.scope == "page")
    document.pages = [pages[number] for number in sorted(pages)]
    relink(document)


def drop_empty_gaps(document: Document) -> None:
    """Removes the gaps that were settled and have no text."""
    waiting = {part.element_id for part in document.withheld}
    kept = [each for each in document.elements if each.role != ROLE or each.text or each.element_id in waiting]
    if len(kept) < len(document.elements):
        document.elements = kept
        relink(document)


def relink(document: Document) -> None:
    """Numbers the elements, and chains the content with `next`."""
    following: str | None = None
    for order in reversed(range(len(document.elements))):
        element = document.elements[order]
        element.order = order
        if element.type not in FURNITURE:
            chained = [Relation(type="next", target=following)] if following else []
            element.relations = chained + [each for each in element.relations if each.type != "next"]
            following = element.element_id


def locate(page: Page, region: list[float]) -> BBox:
    """A normalized box in both public forms, for a page whose user space starts at its corner."""
    shown = Box.of_region(region, page.width, page.height)
    unturned_height = page.width if page.rotation % 180 else page.height
    to_pdf = Transform.turn(-page.rotation, page.width, page.height).then(Transform(d=-1, f=unturned_height))
    return BBox(normalized=region, pdf_points=list(to_pdf.box(shown).rounded()))


def _gap(part: Withheld, page: Page) -> Element:
    bbox = locate(page, part.region or [0.0, 0.0, 1.0, 1.0])
    text = "" if part.scope == "page" else part.reading
    return Element(
        element_id=part.element_id,
        type=ElementType.PARAGRAPH,
        role=ROLE,
        order=0,
        text=text,
        searchable=bool(text),
        page=page.page,
        bbox=bbox,
        parts=[Part(page=page.page, bbox=bbox)],
    )


def _insert(elements: list[Element], gap: Element, whole_page: bool) -> None:
    """After the last element of its page that stands above it, or first on the page."""
    index = first = bisect_left(elements, gap.page, key=lambda element: element.page)
    left, top, width, _ = gap.bbox.normalized
    for position in range(first, first if whole_page else len(elements)):
        if (element := elements[position]).page != gap.page:
            break
        x, y, across, _ = element.bbox.normalized
        if y < top and x < left + width and left < x + across:
            index = position + 1
    before = (elements[position] for position in reversed(range(index)))
    if above := next((each for each in before if each.type not in FURNITURE | {ElementType.FOOTNOTE}), None):
        gap.heading_path = [*above.heading_path, *([above.text] if above.type in HEADINGS else [])]
    elements.insert(index, gap)

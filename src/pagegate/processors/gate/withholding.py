"""A withheld part from start to end: it is held back, and then a person confirms, corrects or drops it."""

import re

from pagegate.processors.gate.gaps import add_gaps, drop_empty_gaps
from pagegate.processors.gate.masking import mask, replace_element, unmask, with_table, with_text
from pagegate.processors.gate.placing import place
from pagegate.processors.gate.view import Doubt, page_ranges, pages_of, whole_token
from pagegate.schemas.document import WITHHELD, Correction, Document, Element, Withheld
from pagegate.schemas.page_ranges import selected_pages
from pagegate.schemas.reasons import Reason, ReasonCode

UNSEEN = frozenset({ReasonCode.PAGE_MISSING, ReasonCode.PAGE_CRASHED, ReasonCode.PAGE_TIMEOUT, ReasonCode.PAGE_MEMORY})
"""Faults that leave nothing at all of a page."""
UNREAD = UNSEEN | {
    ReasonCode.PAGE_UNRENDERED,
    ReasonCode.INKED_BUT_EMPTY,
    ReasonCode.UNSUPPORTED_SCRIPT,
    ReasonCode.UNREADABLE_TEXT,
}
"""Faults that may leave a page without text."""


def withhold(document: Document, parts: list[Withheld]) -> None:
    document.withheld = parts
    add_gaps(document)
    mask(document)


def mark_unread_pages(document: Document) -> None:
    """Withholds each page of which nothing was read, so that an approved document still marks the gap."""
    read = {page for element in document.elements if element.searchable for page in pages_of(element)}
    present = {page.page for page in document.pages}
    reasons = {reason.page: reason for reason in document.reasons if reason.code in UNREAD and reason.page not in read}
    for number in selected_pages(document.source.page_range, document.source.page_count) if present else ():
        if number not in present and number not in reasons:
            reasons[number] = Reason(code=ReasonCode.PAGE_MISSING, page=number, message=f"Page {number} was not read.")
    if doubts := [Doubt(reason, "page") for page, reason in reasons.items() if page]:
        parts = place(document, doubts, {}).parts
        for part in parts:
            part.reviewed = True
        withhold(document, parts)


def drop_scraps(document: Document, scraps: dict[str, list[str]]) -> None:
    """Takes each label with a doubtful token out of its figure's text. The figure's spans still have it."""
    for index, element in enumerate(document.elements if scraps else ()):
        if doubted := scraps.get(element.element_id):
            scrap = re.compile("|".join(map(whole_token, doubted)))
            kept = [label for label in element.text.split("\n") if not scrap.search(label)]
            document.elements[index] = with_text(element, "\n".join(kept))


def settle(document: Document, corrections: list[Correction]) -> str | None:
    """Settles the withheld part that each correction names, or changes nothing and returns the cause.

    The part's `reading` confirms it, other text replaces it, empty text drops it, and the marker itself keeps it
    withheld for good. Each correction's `original` is filled in.
    """
    parts = {part.withheld_id: part for part in document.withheld}
    tables = {element.element_id for element in document.unmasked if element.table}
    for correction in corrections:
        if (part := parts.pop(correction.target, None)) is None:
            return f"The document withholds no part {correction.target}. It may have been settled already."
        if part.code in UNSEEN and not correction.text.strip():
            return f"Page {part.page} was never read, so its marker stays. Retry the page, or type what it says."
        whole_table = part.element_id in tables and part.cell_id is None
        if whole_table and correction.text not in (part.reading, WITHHELD, ""):
            return "A table cannot be typed as one text. Confirm it, and correct its cells in the same action."
    parts = {part.withheld_id: part for part in document.withheld}
    unmask(document)
    for correction in corrections:
        part = parts[correction.target]
        correction.original = part.reading
        if correction.text == WITHHELD:
            part.reviewed = True
            continue
        document.withheld = [other for other in document.withheld if other is not part]
        if correction.text != part.reading:
            _rewrite(document, part, correction.text)
    drop_empty_gaps(document)
    mask(document)
    return None


def _rewrite(document: Document, part: Withheld, text: str) -> None:
    if part.scope == "token":
        for other in document.withheld:
            if _same_text(other, part) and other.scope == "token" and other.start > part.start:
                other.start += len(text) - len(part.reading)
    else:  # The doubts inside the part go with the text that they were about.
        document.withheld = [other for other in document.withheld if not _lies_in(other, part)]
    for index, element in enumerate(document.elements):
        if element.element_id == part.element_id:
            rewritten = _rewritten(element, part, text)
            rewritten.searchable = bool(rewritten.text.strip())
            replace_element(document, index, rewritten)
        elif part.scope == "page" and part.page in pages_of(element):
            replace_element(document, index, _rewritten(element, part, ""))


def _same_text(a: Withheld, b: Withheld) -> bool:
    return (a.element_id, a.cell_id) == (b.element_id, b.cell_id)


def _lies_in(inner: Withheld, outer: Withheld) -> bool:
    if outer.scope == "cell":
        return _same_text(inner, outer)
    return inner.page == outer.page and (outer.scope == "page" or inner.element_id == outer.element_id)


def _rewritten(element: Element, part: Withheld, text: str) -> Element:
    def spliced(old: str) -> str:
        return old[: part.start] + text + old[part.start + len(part.reading) :] if part.scope == "token" else text

    if element.table:
        table = element.table.model_copy(deep=True)
        for cell in table.cells:
            if cell.cell_id == part.cell_id or (part.cell_id is None and cell.page == part.page):
                cell.text = spliced(cell.text)
        rewritten = with_table(element, table)
        rewritten.searchable &= bool(rewritten.text.strip())
        return rewritten
    if part.scope == "page" and part.page is not None:
        start, end = page_ranges(element)[part.page]
        return with_text(element, f"{element.text[:start]}{text} {element.text[end:]}".strip())
    return with_text(element, spliced(element.text))

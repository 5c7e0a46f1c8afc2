"""What a person does with withheld parts: confirms, corrects or drops each, and the document is masked anew."""

from pagegate.processors.gate.masking import mask, pages_of, replace_element, unmask, with_table, with_text
from pagegate.processors.gate.view import page_ranges
from pagegate.schemas.document import WITHHELD, Correction, Document, Element, Withheld
from pagegate.schemas.reasons import ReasonCode

UNSEEN = frozenset({ReasonCode.PAGE_MISSING, ReasonCode.PAGE_CRASHED, ReasonCode.PAGE_TIMEOUT, ReasonCode.PAGE_MEMORY})
"""Faults that leave nothing at all of a page."""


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

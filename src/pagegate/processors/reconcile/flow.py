"""Paragraphs and tables that continue in the next column or on the next page."""

import re

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.tables.elements import join_tables, to_table
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.languages import any_of
from pagegate.schemas.page import Block

RUNNING = (ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.WARNING, ElementType.CALLOUT)
ASIDES = FURNITURE | {ElementType.FOOTNOTE}
FLOATS = (ElementType.FIGURE, ElementType.TABLE, ElementType.CAPTION)
"""A sentence may be interrupted by these and go on after them."""
OPEN_ENDED = re.compile(f"(?:,| {any_of('line_ends.open')})$")
"""No paragraph ends with one of these."""
SHORT_NOTE = 60
"""Characters. "Continued on the next page" and the like."""


def join_continued(drafts: list[Draft]) -> list[Draft]:
    kept: list[Draft] = []
    text: Draft | None = None
    unfinished: Draft | None = None
    """A paragraph that broke off before text in other type, such as a caption with no label."""
    table: Draft | None = None
    caption: Draft | None = None
    interrupted = False
    for draft in drafts:
        if draft.type is ElementType.TABLE:
            if table and _joins_table(table, draft, caption):
                if caption:
                    caption.propose("repetition", ElementType.HEADER, 0.96, "it repeats a table's caption", "continued")
                caption = None
                continue
            draft.table = to_table(draft.block, draft.page, draft.element_id)
            table, caption = draft, None
        elif draft.type is ElementType.CAPTION and draft.role == "table" and caption is None:
            caption = draft
        elif not _may_lie_in_table(draft):
            table = caption = None

        if draft.type is ElementType.PARAGRAPH and unfinished and _resumes(unfinished, draft):
            text, unfinished, interrupted = unfinished, None, True
        if draft.type is ElementType.PARAGRAPH and text and _continues(text, draft, interrupted):
            text.parts += draft.parts
            text.text, interrupted = draft.text, False
            continue
        if draft.type in FLOATS or draft.role in ("sidebar", "quote"):
            interrupted = True
        elif draft.type not in ASIDES:
            unfinished = next((each for each in (unfinished, text) if each and _interrupts(draft, each)), None)
            text, interrupted = draft if draft.type in RUNNING else None, False
        kept.append(draft)
    return kept


def _may_lie_in_table(draft: Draft) -> bool:
    """Whether it may stand between two parts of one table, as a letterhead's logo does."""
    is_note = len(draft.text) < SHORT_NOTE and labels.CONTINUED.search(draft.text)
    return draft.type in ASIDES or draft.type is ElementType.FIGURE or bool(is_note)


def _joins_table(table: Draft, draft: Draft, caption: Draft | None) -> bool:
    assert table.table is not None
    page, block = table.parts[-1]
    between = caption.text if caption else None
    if not join_tables(table.table, block, page, draft.block, draft.page, table.element_id, between):
        return False
    table.parts += draft.parts
    return True


def _interrupts(draft: Draft, text: Draft) -> bool:
    page, block = text.parts[-1]
    is_open = text.type is ElementType.PARAGRAPH and len(block.lines) > 2 and text.text[-1].isalpha()
    return (
        is_open
        and draft.type is ElementType.PARAGRAPH
        and draft.page.number - page.number < 2
        and not _same_type(text, draft)
    )


def _resumes(text: Draft, draft: Draft) -> bool:
    return draft.text[0].islower() and _continues(text, draft, interrupted=True)


def _same_type(text: Draft, draft: Draft) -> bool:
    return text.style.same_size(draft.style) and text.style.bold == draft.style.bold


def _continues(text: Draft, draft: Draft, interrupted: bool) -> bool:
    page, block = text.parts[-1]
    box, size = draft.block.box, draft.style.size
    turned_page = draft.page.number == page.number + 1
    next_column = draft.page is page and box.y0 < block.box.y1 - size and box.x_overlap(block.box) < size
    cut_off = interrupted and draft.page is page and draft.text[0].islower() and _is_justified_to_the_end(block, size)
    if not (turned_page or next_column or cut_off) or not _same_type(text, draft):
        return False
    last, first = block.lines[-1], draft.block.lines[0]
    if sum(map(len, block.lines)) < 4 or "contents" in (text.role, draft.role) or "field" in (text.role, draft.role):
        return False
    if len(block.lines) == 1 and labels.ends_in_page_reference(text.text):
        return False
    flush = first[0].box.x0 - box.x0 < size / 2
    if labels.ends_sentence(text.text):
        return flush and not interrupted and _is_justified_to_the_end(block, size) and len(draft.block.lines) > 1
    if draft.text[0].islower() or (OPEN_ENDED.search(text.text[-12:]) and len(block.lines) > 1):
        return True
    measure = max(block.box.width, box.width if len(block.lines) == 1 else 0.0)
    full = last[-1].box.x1 - block.box.x0 + first[0].box.width + size > measure
    running = len(last) > 3 and (len(block.lines) > 1 or len(draft.block.lines) > 1)
    caseless = not draft.text[0].isascii() and not draft.text[0].isupper()
    resumes = caseless or not interrupted or _is_justified_to_the_end(block, size)
    return full and flush and running and resumes and (turned_page or len(block.lines) > 1)


def _is_justified_to_the_end(block: Block, size: float) -> bool:
    """Whether even the last line reaches the margin, which suggests that the paragraph continues."""
    ends = [line[-1].box.x1 for line in block.lines]
    return len(ends) > 2 and max(ends) - min(ends) < 0.1 * size

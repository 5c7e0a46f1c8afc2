"""Footnotes, list items, entries of contents and fields: the types that a block shows by how it begins and ends."""

import re

from pagegate.processors import labels
from pagegate.processors.layout.model import Region
from pagegate.processors.lines import Style
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.page import PageContent

MOST_RULES = 200
"""A page with more is a drawing or a form, and has no footnote rule among them."""
SHORT_RULE, COLUMN_RULE = 0.3, 0.45
"""As shares of the page's width: a footnote's rule, and the one over a paper's copyright notice."""
HANGING = 4.0
"""How far the text of a note may be set in from its rule."""


def mark_footnotes(regions: list[Region], page: PageContent, body: Style) -> None:
    """Notes stand at the foot of their column, begin with a mark, and are set small or under a short rule."""
    content = [region for region in regions if region.type not in FURNITURE and (region.lines or region.block)]
    lower = [region for region in content if region.box.y1 > 0.5 * page.frame.height]
    largest = max((region.style for region in content if region.word_count > 20), default=body)
    blocked: list[Region] = []
    notes: list[Region] = []
    for region in sorted(lower, key=lambda region: -region.box.y0):
        small = body.larger(region.style) or largest.larger(region.style)
        if region.style.ocr and region.style.size < body.size and labels.FOOTNOTE_MARK.match(region.text):
            small = small or any(_under_rule(each, page, SHORT_RULE) for each in lower)  # OCR's sizes are rough.
        fits = region.type is ElementType.PARAGRAPH
        fits = fits and (small or region.text[0] in labels.RAISED_DIGITS or _under_rule(region, page, SHORT_RULE))
        if fits and not any(other.box.x_overlap(region.box) > 0 for other in blocked):
            notes.append(region)
        elif len(blocked) < 20:
            blocked.append(region)
    marked: list[Region] = []
    widest = COLUMN_RULE if any("©" in note.text for note in notes) else SHORT_RULE
    for region in reversed(notes):
        above = any(other.box.x_overlap(region.box) > 0 for other in marked[-5:])
        ruled, text = _under_rule(region, page, widest), region.text
        is_address = text[:3].isdecimal() and not (above or ruled)
        numbered = labels.FOOTNOTE_MARK.match(text) and len(text) > 5 and not (region.style.bold or is_address)
        carried = ruled and region.word_count > 3 and body.larger(region.style)
        if numbered or above or carried:
            reason = "small text at the foot of its column" + ", after a mark" * bool(numbered)
            region.propose("position", ElementType.FOOTNOTE, 0.9 if numbered else 0.7, reason)
            marked.append(region)


def _under_rule(region: Region, page: PageContent, widest: float) -> bool:
    """With its like just below the text, a rule is part of a frame."""
    box, size = region.box, region.style.size
    rules = [
        rule
        for rule in page.rules[:MOST_RULES]
        if -2 * size < box.x0 - rule.x0 < HANGING * size and 3 * size < rule.width < widest * page.frame.width
    ]
    closed = any(0 <= rule.y0 - box.y1 < size for rule in rules)
    return not closed and any(0 <= box.y0 - rule.y0 < 1.5 * size for rule in rules)


def _is_contents_entry(region: Region) -> bool:
    if not (labels.LEADER.search(region.text[-40:]) or region.lines[-1].ends_in_tab):
        return False
    return bool(labels.PAGE_NUMBER.fullmatch(re.split(r"[\s.…]", region.text)[-1]))


def mark_list_items(regions: list[Region]) -> None:
    lettered = sum(bool(labels.INITIAL.match(region.text)) for region in regions) > 1
    for region in regions:
        if region.type is not ElementType.PARAGRAPH or region.role:
            continue
        text, mark = region.text, labels.marker(region.text)
        if _is_contents_entry(region):
            region.propose("wording", ElementType.PARAGRAPH, 0.9, "a title that leads to a page number", "contents")
        elif region.lines[0].bulleted or (mark != text and labels.BULLET.match(text)):
            region.propose("wording", ElementType.LIST_ITEM, 0.9, "it begins with a bullet", "bullet")
        elif labels.STEP.match(text) or (mark and mark != text and (lettered or not labels.INITIAL.match(text))):
            region.propose("wording", ElementType.LIST_ITEM, 0.8, "it begins with a counter", "step")
        elif region.lines[0].is_field or (labels.FIELD.match(text) and region.word_count < 10 and text[-1] not in ":."):
            region.propose("wording", ElementType.PARAGRAPH, 0.7, "a label and its value", "field")

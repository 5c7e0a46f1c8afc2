"""Captions, footnotes and list items: the types that a block shows by itself."""

import re

from pagegate.processors import labels
from pagegate.processors.layout.model import Nearby, Region, Style
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.page import PageContent

FLOAT_GAP = 3.0
"""How far a caption stands from its figure or table."""


def gather_captions(regions: list[Region], body: Style) -> list[Region]:
    floats = Nearby(region for region in regions if region.type in (ElementType.FIGURE, ElementType.TABLE))
    texts = [region for region in regions if region.type is ElementType.PARAGRAPH]
    nearby, merged = Nearby(texts), dict[Region, Region | None]()
    notes: list[Region] = []
    for region in sorted(texts, key=lambda region: region.box.y0):
        text, label = region.text, labels.CAPTION.match(region.text)
        reach = region.box.padded(FLOAT_GAP * body.size)
        near = [*floats.within(*reach), *(note for note in notes[-2:] if note.box.touches(reach))]
        if region in merged:
            continue
        if label and not labels.LEADER.search(text) and not region.lines[-1].ends_in_tab:
            rest = text[label.end() :]
            if not labels.is_caption(text) and not (
                near and (region.lines[0].words[0].bold or body.larger(region.style))
            ):
                continue
            if len(rest) < 3 and (title := _title_under(region, nearby)) and title not in merged:
                merged[title], merged[region] = None, Region.of(region.lines + title.lines)
            caption = merged.get(region) or region
            caption.mark(ElementType.CAPTION, 0.95 if near else 0.7, "table" if label["table"] else "figure")
        elif near and labels.SOURCE_NOTE.match(text):
            region.mark(ElementType.CAPTION, 0.85, "source")
            notes.append(region)
        elif above := [each for each in near if _is_under(region, each, body)]:
            owner = above[0].role if above[0] in notes[-2:] else "table" if above[0].block else "figure"
            warns = labels.SIGNAL.match(text) and not body.larger(region.style)
            if labels.TABLE_NOTE.match(text) and not warns and (owner == "table" or body.larger(region.style)):
                region.mark(ElementType.FOOTNOTE, 0.8, "figure" if owner == "figure" else "table")
                notes.append(region)
            elif above[0].type is ElementType.FIGURE and len(region.lines) <= 3 and _is_quieter(region.style, body):
                region.mark(ElementType.CAPTION, 0.6, "figure")
    return [kept for region in regions if (kept := merged.get(region, region))]


def _title_under(label: Region, nearby: Nearby[Region]) -> Region | None:
    """A caption's number may have a line to itself."""
    box = label.box
    under = nearby.within(box.x0, box.y1, box.x1, box.y1 + 1.2 * label.style.size)
    return next((each for each in under if each.box.y0 > box.cy and len(each.lines) <= 4), None)


def _is_under(region: Region, float_: Region, body: Style) -> bool:
    gap = region.box.y0 - float_.box.y1
    return -body.size < gap < FLOAT_GAP / 2 * body.size and region.box.x_overlap(float_.box) > region.box.width / 2


def _is_quieter(style: Style, body: Style) -> bool:
    return not style.bold and (body.larger(style) or (style.italic and not body.italic and not style.larger(body)))


def mark_footnotes(regions: list[Region], page: PageContent, body: Style) -> None:
    """Notes stand at the foot of their column, begin with a mark, and are set small or under a short rule."""
    content = [region for region in regions if region.type not in FURNITURE and (region.lines or region.block)]
    lower = [region for region in content if region.box.y1 > 0.5 * page.frame.height]
    largest = max((region.style for region in content if region.word_count > 20), default=body)
    blocked: list[Region] = []
    notes: list[Region] = []
    for region in sorted(lower, key=lambda region: -region.box.y0):
        small = body.larger(region.style) or largest.larger(region.style)
        ruled = _under_short_rule(region, page)
        fits = region.type is ElementType.PARAGRAPH and (small or ruled or region.text[0] in labels.RAISED_DIGITS)
        if fits and not any(other.box.x_overlap(region.box) > 0 for other in blocked):
            notes.append(region)
        elif len(blocked) < 20:
            blocked.append(region)
    marked: list[Region] = []
    for region in reversed(notes):
        above = any(other.box.x_overlap(region.box) > 0 for other in marked[-5:])
        numbered = labels.FOOTNOTE_MARK.match(region.text) and region.word_count > 1 and not region.style.bold
        carried = region.word_count > 3 and body.larger(region.style) and _under_short_rule(region, page)
        if numbered or above or carried:
            region.mark(ElementType.FOOTNOTE, 0.9 if numbered else 0.7)
            marked.append(region)


def _under_short_rule(region: Region, page: PageContent) -> bool:
    box, size = region.box, region.style.size
    return any(
        0 <= box.y0 - rule.y0 < 1.5 * size
        and abs(rule.x0 - box.x0) < 2 * size
        and 3 * size < rule.width < 0.3 * page.frame.width
        for rule in page.rules[:200]
    )


def is_contents_entry(region: Region) -> bool:
    if region.type is not ElementType.PARAGRAPH or not (
        labels.LEADER.search(region.text[-40:]) or region.lines[-1].ends_in_tab
    ):
        return False
    return bool(labels.PAGE_NUMBER.fullmatch(re.split(r"[\s.…]", region.text)[-1]))


def mark_list_items(regions: list[Region]) -> None:
    lettered = sum(bool(labels.INITIAL.match(region.text)) for region in regions) > 1
    for region in regions:
        if region.type is not ElementType.PARAGRAPH:
            continue
        text, mark = region.text, labels.marker(region.text)
        if region.role or is_contents_entry(region):
            region.role = "contents"
        elif region.lines[0].bulleted or (mark != text and labels.BULLET.match(text)):
            region.mark(ElementType.LIST_ITEM, 0.9, "bullet")
        elif labels.STEP.match(text) or (mark and mark != text and (lettered or not labels.INITIAL.match(text))):
            region.mark(ElementType.LIST_ITEM, 0.9, "step")
        elif region.lines[0].is_field or (labels.FIELD.match(text) and region.word_count < 10 and text[-1] not in ":."):
            region.role = "field"

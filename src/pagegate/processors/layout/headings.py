"""Headings: short blocks that stand out from the text that they introduce."""

from pagegate.processors.layout import labels
from pagegate.processors.layout.model import Nearby, Region, Style
from pagegate.schemas.document import ElementType

MOST_WORDS, MOST_LINES = 26, 4
CONVINCING = 2.0
"""The weight of evidence at which a block is a heading: one clear sign, such as bold or larger type."""


def mark_headings(regions: list[Region], body: Style) -> None:
    nearby = Nearby(regions)
    for region in regions:
        if region.type is ElementType.PARAGRAPH and _may_head(region):
            weight = _evidence(region, _neighbour(region, nearby, -1), _neighbour(region, nearby, 1), body)
            if weight >= CONVINCING:
                region.mark(ElementType.HEADING, min(0.98, 0.45 + 0.1 * weight))


def _may_head(region: Region) -> bool:
    text = region.text
    return (
        len(region.lines) <= MOST_LINES
        and region.word_count <= MOST_WORDS
        and not region.lines[0].words[0].angle
        and sum(letter.isalpha() for letter in text) >= max(2, 0.3 * len(text))
        and not labels.LEADER.search(text)
        and not labels.BULLET.match(text)
        and "@" not in text
        and "://" not in text
    )


def _neighbour(region: Region, nearby: Nearby[Region], direction: int) -> Region | None:
    box, reach = region.box, 8 * region.style.size
    y0, y1 = (box.y1, box.y1 + reach) if direction > 0 else (box.y0 - reach, box.y0)
    found = (
        other
        for other in nearby.within(box.x0, y0, box.x1 + 2 * region.style.size, y1)
        if other is not region and (other.box.cy - box.cy) * direction > 0 and box.y_overlap(other.box) < box.height / 2
    )
    return min(found, key=lambda other: -box.y_overlap(other.box), default=None)


def _evidence(region: Region, above: Region | None, below: Region | None, body: Style) -> float:
    text, style = region.text, region.style
    ratio = style.size / body.size
    weight = 0.0
    if style.larger(body):
        weight += 3.0 if ratio > 1.4 else 2.0 if ratio > 1.13 else 1.5
    elif body.larger(style):
        weight -= 2.0 if ratio < 0.82 else 0.5
    if style.bold and not body.bold:
        weight += 2.0
    elif (style.italic and not body.italic) or style.font != body.font:
        weight += 1.0
    if style.color != body.color:
        weight += 0.5
    if labels.is_capitals(text):
        weight += 1.0
    if labels.DIVISION.match(text) or labels.SECTION_NUMBER.match(text):
        weight += 1.0
    if text[0].islower():
        weight -= 2.0
    if text[-1] in ".,;":
        weight -= 1.5
    elif text[-1] == ":":
        weight -= 0.5
    if region.word_count > 14:
        weight -= 1.0
    before = -region.box.y_overlap(above.box) / body.size if above else 9.0
    after = -region.box.y_overlap(below.box) / body.size if below else 9.0
    if below and below.word_count > 12 and before > max(0.9, after + 0.2):
        weight += 1.0
    elif before < 0.5 or (below is None and ratio < 1.4):
        weight -= 0.5
    return weight

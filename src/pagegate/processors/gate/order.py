"""The reading order is one chain, and moves over each page as a reader's eye does."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from pagegate.processors.gate.view import Doubt, PageView, quote
from pagegate.schemas.document import Document, Element, ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

FLOW = frozenset({ElementType.HEADING, ElementType.PARAGRAPH, ElementType.LIST_ITEM})
"""Figures, notes and warnings float, and may be read out of place."""
PROSE_LINE = 25
"""Characters. Shorter lines are labels and values, which are rightly read across."""
WIDE = re.compile("[\u3040-\u9fff가-힣]")
"""Each counts as two."""
INDEX_ENTRY, INDEX_TAIL = re.compile(r"(?:[^\d\s],|\d,|[.…] ?[.…]|…) ?\d{1,4}(?:[-–]\d{1,4})?$"), 16
"""The end of an entry in an index or in the contents. Each entry stands by itself, so their order changes no fact."""
SAME_COLUMN = 0.7
"""The share of the wider box's width that two boxes of one column have in common."""
LINE_CROSSINGS = 5
"""Crossing a gutter after each line, this many times in a row, is reading two columns as one."""
LOOK_BACK = 3
"""A paragraph is held against this many before it, some of which may be in another column."""
TURNED = 4
LINE_SLACK, BLOCK_GAP = 3.0, 30.0
"""Points: the difference in height that is still one row, and the widest gap between a column's paragraphs."""


class Stretch(NamedTuple):
    box: Box
    text: str
    region: list[float]
    resumed: bool = False
    """The rest of a paragraph, which is read before any float that stands above it."""


def unbroken_chain(document: Document) -> Iterator[Reason]:
    """Checks that `next` leads from each searchable element to the following one, perhaps through unsearchable ones."""
    elements = document.elements
    places = {element.element_id: index for index, element in enumerate(elements)}
    searchable = [index for index, element in enumerate(elements) if element.searchable]
    following = dict(pairwise(searchable))
    page = 0
    for index, element in enumerate(elements):
        targets = [places[relation.target] for relation in element.relations if relation.type == "next"]
        if element.order != index or (element.type in FLOW and element.page < page):
            yield _broken(element, "is out of sequence at")
        elif any(target <= index for target in targets):
            yield _broken(element, "loops back after")
        elif index in following and (len(targets) != 1 or targets[0] > following[index]):
            yield _broken(element, "breaks off after")
        else:
            page = element.page if element.type in FLOW else page
            continue
        return


def _broken(element: Element, how: str) -> Reason:
    message = f"The reading order {how} {quote(element.text)}."
    return Reason(code=ReasonCode.BROKEN_ORDER, page=element.page, message=message, region=element.bbox.normalized)


def follows_columns(view: PageView, limits: Limits) -> Iterator[Doubt]:
    flow = [fragment for fragment in view.fragments if fragment.element.type in FLOW and fragment.element.searchable]
    blocks = [
        Stretch(view.box(region), fragment.text, region, resumed=bool(index) or fragment.element.page != view.number)
        for fragment in flow
        for index, region in enumerate(fragment.regions)
        if _is_prose(fragment.text)
    ]
    lines = [
        [
            Stretch(view.box(span.bbox.normalized), span.text, span.bbox.normalized)
            for span in fragment.element.text_spans
            if span.page == view.number and _is_prose(span.text)
        ]
        for fragment in flow
    ]
    crossed = [*_crossed_lines(list(chain(*lines))), *_crossed_blocks(blocks)]
    for found in crossed:
        message = f"The text is read across two columns, as at {quote(found.text)}."
        yield Doubt(view.reason(ReasonCode.BROKEN_ORDER, message, found.region))
    for found in () if crossed else chain(_climbs(blocks, LOOK_BACK), *(_climbs(own, 1) for own in lines)):
        message = f"{quote(found.text)} is read after the text that stands below it."
        yield Doubt(view.reason(ReasonCode.BROKEN_ORDER, message, found.region))


def _is_prose(text: str) -> bool:
    long = len(text) >= PROSE_LINE or len(text) + len(WIDE.findall(text)) >= PROSE_LINE
    return long and not (text[-1].isdigit() and INDEX_ENTRY.search(text[-INDEX_TAIL:]))


def _one_column(a: Box, b: Box) -> bool:
    return a.x_overlap(b) > SAME_COLUMN * max(a.width, b.width)


def _climbs(stretches: list[Stretch], reach: int) -> Iterator[Stretch]:
    for index, later in enumerate(stretches):
        for earlier in stretches[max(0, index - reach) : index]:
            above = later.box.cy < earlier.box.y0 and later.box.y1 < earlier.box.cy
            if above and not earlier.resumed and _one_column(earlier.box, later.box) and not _is_turned(later):
                yield later


def _is_turned(stretch: Stretch) -> bool:
    """Whether the text is much taller than wide, and so may be read from the bottom up."""
    return stretch.box.height > TURNED * stretch.box.width


def _crossed_lines(lines: list[Stretch]) -> Iterator[Stretch]:
    crossings = 0
    for index, (a, b) in enumerate(pairwise(lines), 1):
        near = a.box.y_overlap(b.box) > -2 * a.box.height
        crossings = crossings + 1 if near and a.box.x_overlap(b.box) < -a.box.height / 2 else 0
        if crossings == LINE_CROSSINGS:
            yield from lines[index - crossings : index]
        if crossings >= LINE_CROSSINGS:
            yield b


def _crossed_blocks(blocks: list[Stretch]) -> Iterator[Stretch]:
    """Yields the places where the order jumps to a like column and back, although both columns continue.

    Cards and the sections of a page are rightly read so. They start level with each other, which paragraphs do not.
    """
    crossings = [(a.box, b) for a, b in pairwise(blocks) if a.box.x_overlap(b.box) < 0]
    for index, ((left, aside), (last, back)) in enumerate(pairwise(crossings)):
        alike = min(left.width, aside.box.width) > SAME_COLUMN * max(left.width, aside.box.width)
        if alike and _goes_on(left, back.box) and not _level(left, aside.box):
            again = crossings[index + 2][1].box if index + 2 < len(crossings) else None
            if last.y1 > back.box.y0 > aside.box.y0 or (
                again and _goes_on(last, again) and not _level(again, back.box)
            ):
                yield back


def _level(a: Box, b: Box) -> bool:
    return abs(a.y0 - b.y0) <= LINE_SLACK


def _goes_on(above: Box, below: Box) -> bool:
    return _one_column(above, below) and -LINE_SLACK < below.y0 - above.y1 < BLOCK_GAP

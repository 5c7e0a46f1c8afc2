"""Charts and diagrams, which a page has only as loose marks."""

from collections.abc import Callable
from functools import partial

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.layout.margins import EDGE
from pagegate.processors.layout.model import Region
from pagegate.processors.layout.surroundings import BACKGROUND, LABEL_GAP, LABEL_WORDS, TEXT_COVER, PageText
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

PART_GAP = 1.5
"""The marks of one drawing lie this close together."""
LOOSE_PART, LOOSE_GAP = 12.0, 7.0
"""A drawing narrower than the first is a legend or a group of bars, and belongs with a drawing within the second."""
SWATCH, LEGEND_GAP = 2.0, 12.0
"""The greatest size of a legend's swatch, and its greatest distance from the chart."""
SCALE_GAP = 5.0
MOST_ORNAMENTS = 3
BANNER = 5.0
"""A title's banner is at least this many times as wide as it is tall."""
LEADER_GAP, LEADER_REACH = 1.2, 12.0
"""The widest gap between a leader line and its label, and how far the line may stick out of its picture."""
PAGE_RULE = 0.72
"""A rule longer than this share of the page is no axis."""
CAPTION_GAP = 4.5
"""How far from its caption the nearest mark or label of a figure may lie."""
MOST_STEPS = 12
"""Each step grows an area by a gap at least, so this many cross any figure."""
MOST_DRAWINGS = 60
"""A page with more is a catalogue of icons, and only the largest are kept."""


def find_drawings(page: PageContent, text: PageText, tables: list[Region]) -> list[Box]:
    """Clusters of curves, bars and axes."""
    frame, size = page.frame, text.body.size

    def is_free(box: Box) -> bool:
        return not any(table.box.padded(2).holds_centre(box) for table in tables)

    marks = [
        shape
        for shape in page.shapes
        if shape.box.area < BACKGROUND * frame.area and (shape.stroked or shape.fill != 0xFFFFFF)
        if is_free(shape.box) and not _serves_text(shape.box, text)
    ]
    # A column of numbers that count upwards by equal steps is an axis, even where nothing else is drawn.
    scales = (axis.box for axis in text.scales if axis.upright and axis.step < 0 and axis.step != -1)
    marks += [Shape(box._replace(x1=box.x1 + 4 * size), stroked=True, rectangular=False) for box in scales]
    axes = [
        Shape(rule)
        for rule in (page.rules if marks else ())
        if max(rule.width / frame.width, rule.height / frame.height) < PAGE_RULE and is_free(rule)
        if not any(text.prose.within(*rule.padded(size)))
    ]
    found, loose = _clustered(marks + axes, PART_GAP * size, text)
    return found + _clustered(loose, 0.2 * size, text)[0]


def captioned_areas(page: PageContent, text: PageText, tables: list[Region], known: list[Box]) -> list[Box]:
    """A figure's caption vouches for whatever lies between it and the running text, however loosely drawn."""
    captions = [
        region.box
        for region in text.regions
        if labels.is_caption(region.text) and (label := labels.CAPTION.match(region.text)) and not label["table"]
    ]
    if not captions:
        return []
    size = text.body.size
    drawn = [*known, *page.rules, *(shape.box for shape in page.shapes if not _serves_text(shape.box, text))]
    marks = SpatialIndex(
        Shape(box) for box in drawn if box.area < BACKGROUND * page.frame.area and not _parts_page(box, page)
    )

    def is_clear(caption: Box, box: Box) -> bool:
        inner = box.padded(-size / 2)
        beside = (other for other in captions if other.x_overlap(caption) < 0 and other.y_overlap(caption) > -2 * size)
        blocked = any(text.prose.within(*inner)) or any(table.box.touches(inner) for table in tables)
        blocked = blocked or any(other.x_overlap(box) > 0 for other in beside)
        in_margin = not EDGE * page.frame.height < box.y0 < box.y1 < (1 - EDGE / 2) * page.frame.height
        return not blocked and not in_margin and not any(other.touches(inner) for other in captions)

    areas = []
    for caption in captions[:MOST_DRAWINGS]:
        above = caption._replace(y0=caption.y0 - CAPTION_GAP * size, y1=caption.y0 - 1)
        below = caption._replace(y0=caption.y1 + 1, y1=caption.y1 + CAPTION_GAP * size)
        for side in sorted((above, below), key=lambda side: not any(box.touches(side) for box in known)):
            if area := _spread(side, marks, text, partial(is_clear, caption)):
                areas.append(area)
                break
    return areas


def _parts_page(box: Box, page: PageContent) -> bool:
    """A rule or a band across the page belongs to a running head or a heading, however near a figure it lies."""
    return box.width > PAGE_RULE * page.frame.width and box.width > 12 * box.height


def _spread(start: Box, marks: SpatialIndex[Shape], text: PageText, is_clear: Callable[[Box], bool]) -> Box | None:
    """The area that grows from `start` over marks and labels for as long as it stays clear of other things."""
    area, reach, drawn = None, start, False
    for _ in range(MOST_STEPS):
        before = area
        near = [(shape.box, True) for shape in marks.within(*reach)]
        near += [(each.box, False) for each in text.all.within(*reach) if text.is_label(each, area or each.box)]
        for box, is_mark in near:
            grown = Box.around((area, box)) if area else box
            if grown == area or is_clear(grown):
                area, drawn = grown, drawn or is_mark
        if area is None or area == before:
            break
        reach = area.padded(2 * LABEL_GAP * text.body.size)
    return area if area and drawn and min(area.width, area.height) > 2 * text.body.size else None


def _clustered(parts: list[Shape], gap: float, text: PageText) -> tuple[list[Box], list[Shape]]:
    """The drawings, and the marks of those clusters that proved to be ornaments round running text."""
    found, loose = [], []
    for group in clusters([part.box for part in parts], gap, gap):
        marks = [parts[index] for index in group if parts[index].fill is not None or parts[index].stroked]
        box = Box.around(parts[index].box for index in group)
        if marks and (_are_cards(marks, text) or _is_banner(box, marks, text)):
            continue
        if _holds_running_text(box, text):
            loose += marks
        elif any(not shape.rectangular or shape.box.width < 0.9 * box.width for shape in marks) and (
            len(marks) > 1 or not marks[0].rectangular
        ):
            found.append(box)
    return found, loose


def _are_cards(marks: list[Shape], text: PageText) -> bool:
    """Frames of text make no diagram if nothing links them. A small ornament may lie near."""
    cards, others = list[Box](), list[Box]()
    for shape in marks:
        (cards if _is_card(shape.box, text) else others).append(shape.box)
        if len(others) > MOST_ORNAMENTS:
            return False
    smallest = min((card.area for card in cards), default=0)
    return all(box.area < smallest / 10 and not any(box.touches(card, 2) for card in cards) for box in others)


def _is_card(box: Box, text: PageText) -> bool:
    """A frame round a few blocks of text."""
    inside = text.inside(box)
    words = [word.text for region in inside for line in region.lines for word in line.words]
    return len(inside) > 1 and len(words) > LABEL_WORDS and sum(map(str.isalpha, words)) > len(words) / 2


def _is_banner(box: Box, marks: list[Shape], text: PageText) -> bool:
    """A low band of rectangles behind a title."""
    if box.width < BANNER * box.height or not all(shape.rectangular for shape in marks):
        return False
    return any(region.style.larger(text.body) and region.word_count > 2 for region in text.inside(box))


def _holds_running_text(box: Box, text: PageText) -> bool:
    """Running text, unlike a note in a diagram, takes a fair share of the area or is set in the text's size."""
    prose = [region for region in text.prose.within(*box) if region.box.share_in(box) > 0.3]
    return any(not text.body.larger(region.style) for region in prose) or (
        sum(region.box.area for region in prose) > TEXT_COVER * box.area
    )


def _serves_text(box: Box, text: PageText) -> bool:
    """A frame or a highlight for sentences, or a letter that is drawn as an outline."""
    for region in text.all.within(*box):
        within = box.share_in(region.box.padded(0.4 * region.style.size)) > 0.8
        if region in text.sentences and (within or region.box.share_in(box) > 0.6):
            return True
        if within and region.style.ocr:
            return True
    return False


def with_callouts(box: Box, page: PageContent, text: PageText) -> Box:
    """The picture, grown over the short labels at the ends of lines that lead out of it."""
    size, grown = text.body.size, box
    strokes = [*page.rules, *(shape.box for shape in page.shapes if shape.stroked and not shape.rectangular)]
    for line in strokes:
        leads_out = line.touches(box.padded(-size / 2)) and line.padded(2).share_in(box) < 1
        if leads_out and line.padded(1).share_in(box.padded(LEADER_REACH * size)) == 1 and line.area < box.area / 4:
            ends = (each for each in text.all.within(*line.padded(LEADER_GAP * size)) if each.box.share_in(box) < 0.6)
            wider = Box.around([grown, *(each.box for each in ends if text.is_label(each, each.box))])
            grown = grown if text.crosses(wider) and not text.crosses(grown) else wider
    return grown


def with_scales(box: Box, text: PageText) -> Box:
    """The area, grown over the scales that run along its sides."""
    for scale in (axis.box for axis in text.scales):
        along = max(box.x_overlap(scale) / scale.width, box.y_overlap(scale) / scale.height) > 0.7
        if along and box.touches(scale, SCALE_GAP * text.body.size) and not text.crosses(Box.around((box, scale))):
            box = Box.around((box, scale))
    return box


def with_legend(box: Box, shapes: list[Shape], text: PageText) -> Box:
    """The area, grown over small swatches nearby that have the colours of its marks."""
    size = text.body.size
    colors = {shape.fill for shape in shapes if box.holds_centre(shape.box)} - {None, 0x000000, 0xFFFFFF}
    swatches = [
        shape
        for shape in shapes
        if shape.fill in colors and max(shape.box.width, shape.box.height) < SWATCH * size
        if shape.box.touches(box, LEGEND_GAP * size) and not box.holds_centre(shape.box)
    ]
    grown = Box.around([box, *(shape.box for shape in swatches)])
    return grown if len({shape.fill for shape in swatches}) > 1 and not text.crosses(grown) else box


def with_loose_parts(drawings: list[Box], text: PageText) -> list[Box]:
    size, joined = text.body.size, list[Box]()
    for box in drawings:
        for index, other in enumerate(joined):
            both = Box.around((box, other))
            loose = box.width < LOOSE_PART * size and box.y_overlap(other) > 0.5 * min(box.height, other.height)
            if loose and box.touches(other, LOOSE_GAP * size) and not text.crosses(both):
                joined[index] = both
                break
        else:
            joined.append(box)
    return joined if len(joined) == len(drawings) else with_loose_parts(joined, text)

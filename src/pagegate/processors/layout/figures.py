"""Pictures and drawings, with the words that label them."""

import re
from collections.abc import Callable

from pagegate.processors import labels
from pagegate.processors.boxes import clusters
from pagegate.processors.layout.frames import frame_of
from pagegate.processors.layout.margins import EDGE
from pagegate.processors.layout.model import Line, Nearby, Region, Style, in_rows
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

SMALLEST = {"picture": 2.5, "drawing": 4.0}
"""Anything lower or narrower is an icon or an ornament."""
BACKGROUND = 0.7
"""The share of the page above which a picture or a shape is its background."""
PART_GAP = 1.5
"""The marks of one drawing lie this close together."""
LABEL_GAP = 1.6
LOOSE_PART, LOOSE_GAP = 12.0, 7.0
"""A drawing narrower than the first is a legend or a group of bars, and belongs with a drawing within the second."""
LABEL_WORDS = 7
PROSE_WORDS = 18
TEXT_COVER = 0.2
"""An area that sentences cover to this share is a ground for text, or a picture of text."""
TICK = re.compile(r"[$€£]?(-?\d{1,3}(?:[, ]?\d{3})*(?:\.\d+)?|\.\d+)[%kK]? ?-?")
CAPTION_GAP = 4.5
MOST_STEPS = 12
NODE_HEIGHT = 8.0
"""A taller box is a panel or a plot, whose labels do not belong together."""
MOST_DRAWINGS = 60
"""A page with more is a catalogue of icons, and only the largest are kept."""


def find_figures(page: PageContent, texts: list[Region], tables: list[Region], body: Style) -> list[Region]:
    """The text regions, with those that label a figure replaced by that figure."""
    text = _Text(texts, body)
    pictures = [box for box in page.pictures if not text.lies_on(box, page.frame)]
    drawings = sorted(_drawings(page, text, tables), key=lambda box: -box.area)[:MOST_DRAWINGS]
    drawings = [text.with_labels(box) for box in _joined(drawings, text) if _is_large(box, "drawing", body)]
    drawings += _captioned_areas(page, text, tables, pictures + drawings)
    areas = [box for box in pictures + drawings if not any(box.share_in(table.box) > 0.5 for table in tables)]
    figures, taken = [], set[Region]()
    outlined = Nearby([shape for shape in page.shapes if shape.stroked] if areas else ())
    for group in _overlapping(areas):
        box, role = Box.around(group), "picture" if max(group, key=lambda box: box.area) in pictures else "drawing"
        own = [region for region in text.inside(box) if region not in taken and text.may_label(region)]
        if _is_large(box, role, body) or len(own) > 1 or any(region.style.ocr for region in own):
            taken.update(own)
            box = Box.around([box, *(region.box for region in own)])
            lines = _node_by_node(in_rows([line for region in own for line in region.lines]), outlined)
            figures.append(Region(ElementType.FIGURE, box, lines, role, 0.95 if role == "picture" else 0.8))
    return [region for region in texts if region not in taken] + figures


def _node_by_node(lines: list[Line], outlined: Nearby[Shape]) -> list[Line]:
    """The lines in one box of a diagram stay together. Read across, a part's number would follow another's name."""
    nodes: dict[Box, list[Line]] = {}
    for line in lines:
        around = frame_of(line.box, outlined)
        nodes.setdefault(around if around and around.height < NODE_HEIGHT * line.size else line.box, []).append(line)
    return [line for node in nodes.values() for line in node]


def is_prose(region: Region) -> bool:
    words = sum(word.text[0].isalpha() for line in region.lines for word in line.words)
    if labels.is_signal(region.text) or (words >= 4 and region.text[-1] in ".!" and not region.style.ocr):
        return True
    if words < 3 * len(region.lines):
        return False
    listed = region.lines[0].bulleted or labels.marker(region.text)
    return words >= PROSE_WORDS or (words >= 8 and labels.ends_sentence(region.text)) or (words > 5 and bool(listed))


class _Text:
    """The page's text, as the search for figures needs to ask about it."""

    def __init__(self, regions: list[Region], body: Style) -> None:
        self.body, self.regions, self.all = body, regions, Nearby(regions)
        self.sentences = {region for region in regions if is_prose(region)}
        self.prose = Nearby(region for region in regions if region in self.sentences)

    def inside(self, box: Box) -> list[Region]:
        return [region for region in self.all.within(*box) if region.box.share_in(box) > 0.6]

    def lies_on(self, box: Box, frame: Box) -> bool:
        """The area is a ground for text, or a picture of text, and no figure."""
        inside = self.inside(box)
        if (
            inside
            and box.area > BACKGROUND * frame.area
            and any(r in self.sentences or not r.style.ocr for r in inside)
        ):
            return True
        if sum(region.box.area for region in inside if region in self.sentences) > TEXT_COVER * box.area:
            return True
        worded = [region for region in inside if region.word_count > 3 or not region.style.ocr]
        return sum(region.box.area for region in worded) > 2 * TEXT_COVER * box.area and not any(
            "=" in region.text for region in inside
        )

    def crosses(self, box: Box) -> bool:
        """Running text or a caption lies in the area."""
        return any(
            region.box.share_in(box) > 0.3 and (region in self.sentences or labels.CAPTION.match(region.text))
            for region in self.all.within(*box)
        )

    def may_label(self, region: Region) -> bool:
        if labels.CAPTION.match(region.text) or labels.SOURCE_NOTE.match(region.text):
            return False
        return (region.style.ocr and not self.body.ocr) or not (region in self.sentences or self._heads(region))

    def _heads(self, region: Region) -> bool:
        box, style, size = region.box, region.style, self.body.size
        if sum(map(str.isalpha, region.text)) < max(4, len(region.text) / 2):
            return False
        stands_out = style.larger(self.body) or (style.bold and not self.body.larger(style))
        leads = stands_out and any(self.prose.within(box.x0, box.y1, box.x1, box.y1 + 1.5 * size))
        return leads or style.size > 1.5 * size

    def with_labels(self, box: Box) -> Box:
        """The area, grown over its tick values, axis titles and legend."""
        for _ in range(4):
            beside = (
                each for each in self.all.within(*box.padded(LABEL_GAP * self.body.size)) if self.is_label(each, box)
            )
            grown = Box.around([box, *(region.box for region in beside)])
            if grown == box or (self.crosses(grown) and not self.crosses(box)):
                break
            box = grown
        return box

    def is_label(self, region: Region, box: Box) -> bool:
        style, body = region.style, self.body
        titles = region.box.y1 < box.y0 and (style.larger(body) or (style.bold and not body.larger(style)))
        return (
            self.may_label(region)
            and all(sum(word.text[0].isalpha() for word in line.words) <= LABEL_WORDS for line in region.lines)
            and not (titles and region.text[-1].isalpha())
            and not labels.ends_sentence(region.text)
            and not labels.marker(region.text)
        )


def _is_large(box: Box, role: str, body: Style) -> bool:
    return min(box.width, box.height) >= SMALLEST[role] * body.size


def _overlapping(areas: list[Box]) -> list[list[Box]]:
    """Areas that share much of themselves are one figure. Two pictures whose margins meet are two."""
    cores = [box.padded(-0.1 * box.width, -0.1 * box.height) for box in areas]
    return [[areas[index] for index in group] for group in clusters(cores, 0, 0)]


def _drawings(page: PageContent, text: _Text, tables: list[Region]) -> list[Box]:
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
    marks += [Shape(box, stroked=True, rectangular=False) for box in _scales(text)]
    axes = [
        Shape(rule)
        for rule in (page.rules if marks else ())
        if max(rule.width / frame.width, rule.height / frame.height) < 0.75 and is_free(rule)
        if not any(text.prose.within(*rule.padded(size)))
    ]
    found, loose = _clustered(marks + axes, PART_GAP * size, text)
    return found + _clustered(loose, 0.2 * size, text)[0]


def _captioned_areas(page: PageContent, text: _Text, tables: list[Region], known: list[Box]) -> list[Box]:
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
    marks = Nearby(Shape(box) for box in drawn if box.area < BACKGROUND * page.frame.area)

    def is_clear(box: Box) -> bool:
        inner = box.padded(-size / 2)
        blocked = any(text.prose.within(*inner)) or any(table.box.touches(inner) for table in tables)
        in_margin = not EDGE * page.frame.height < box.y0 < box.y1 < (1 - EDGE / 2) * page.frame.height
        return not blocked and not in_margin and not any(caption.touches(inner) for caption in captions)

    areas = []
    for caption in captions[:MOST_DRAWINGS]:
        above = caption._replace(y0=caption.y0 - CAPTION_GAP * size, y1=caption.y0 - 1)
        below = caption._replace(y0=caption.y1 + 1, y1=caption.y1 + CAPTION_GAP * size)
        for side in sorted((above, below), key=lambda side: not any(box.touches(side) for box in known)):
            if area := _spread(side, marks, text, is_clear):
                areas.append(area)
                break
    return areas


def _spread(start: Box, marks: Nearby[Shape], text: _Text, is_clear: Callable[[Box], bool]) -> Box | None:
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


def _scales(text: _Text) -> list[Box]:
    """Columns of evenly spaced numbers that fall by equal steps, which only a chart's axis has."""
    ticks = sorted(
        (round(line.box.x1 / line.size / 2), line.box.cy, float(match[1].replace(",", "").replace(" ", "")), line.box)
        for region in text.regions
        for line in region.lines
        if (match := TICK.fullmatch(line.text))
    )
    scales = []
    for a, b, c in zip(ticks, ticks[1:], ticks[2:], strict=False):
        spaced = a[0] == c[0] and abs(a[1] + c[1] - 2 * b[1]) < 0.1 * (c[1] - a[1])
        if spaced and a[2] > b[2] and abs(a[2] + c[2] - 2 * b[2]) < 0.01 * (a[2] - b[2]) and a[2] - b[2] != 1:
            box = Box.around((a[3], c[3]))
            scales.append(box._replace(x1=box.x1 + 4 * text.body.size))
    return scales


def _clustered(parts: list[Shape], gap: float, text: _Text) -> tuple[list[Box], list[Shape]]:
    """The drawings, and the marks of those clusters that proved to be ornaments round running text."""
    found, loose = [], []
    for group in clusters([part.box for part in parts], gap, gap):
        marks = [parts[index] for index in group if parts[index].fill is not None or parts[index].stroked]
        box = Box.around(parts[index].box for index in group)
        if _holds_running_text(box, text):
            loose += marks
        elif any(not shape.rectangular or shape.box.width < 0.9 * box.width for shape in marks) and (
            len(marks) > 1 or not marks[0].rectangular
        ):
            found.append(box)
    return found, loose


def _holds_running_text(box: Box, text: _Text) -> bool:
    """Running text, unlike a note in a diagram, takes a fair share of the area or is set in the text's size."""
    prose = [region for region in text.prose.within(*box) if region.box.share_in(box) > 0.3]
    return any(not text.body.larger(region.style) for region in prose) or (
        sum(region.box.area for region in prose) > TEXT_COVER * box.area
    )


def _serves_text(box: Box, text: _Text) -> bool:
    """A frame or a highlight for sentences, or a letter that is drawn as an outline."""
    for region in text.all.within(*box):
        within = box.share_in(region.box.padded(0.4 * region.style.size)) > 0.8
        if region in text.sentences and (within or region.box.share_in(box) > 0.6):
            return True
        if within and region.style.ocr:
            return True
    return False


def _joined(drawings: list[Box], text: _Text) -> list[Box]:
    size, joined = text.body.size, list[Box]()
    for box in drawings:
        for index, other in enumerate(joined):
            both = Box.around((box, other))
            level = box.y_overlap(other) > 0.5 * min(box.height, other.height)
            if (
                box.width < LOOSE_PART * size
                and level
                and box.touches(other, LOOSE_GAP * size)
                and not text.crosses(both)
            ):
                joined[index] = both
                break
        else:
            joined.append(box)
    return joined if len(joined) == len(drawings) else _joined(joined, text)

"""Pictures and drawings, with the words that label them; and frames, which are drawn but hold running text."""

from pagegate.processors.boxes import clusters
from pagegate.processors.layout import labels
from pagegate.processors.layout.model import Nearby, Region, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

SMALLEST_FIGURE = 2.5
"""Anything lower or narrower is an icon or an ornament."""
BACKGROUND = 0.7
"""The share of the page above which a picture or a shape is its background."""
PART_GAP = 1.5
"""The parts of one drawing lie this close together."""
LABEL_GAP = 1.6
LABEL_WORDS = 7
PROSE_WORDS = 18
TEXT_COVER = 0.22
"""An area that sentences cover to this share is a ground for text, or a picture of text."""


def find_figures(page: PageContent, texts: list[Region], tables: list[Region], body: Style) -> list[Region]:
    """The text regions, with those that label a figure replaced by that figure."""
    nearby = Nearby(texts)
    areas = [(box, "picture") for box in page.pictures if not _is_ground(box, nearby, page.frame)]
    areas += [(box, "drawing") for box in _drawings(page, nearby, tables, body.size)]
    areas = [
        (box, role)
        for box, role in areas
        if min(box.width, box.height) >= SMALLEST_FIGURE * body.size or any(_inside(box, nearby))
        if not any(box.share_in(table.box) > 0.5 for table in tables)
    ]
    figures, taken = [], set[Region]()
    for group in clusters([box.padded(-1) for box, _ in areas], 0, 0):
        box = Box.around(areas[index][0] for index in group)
        role = max((areas[index] for index in group), key=lambda area: area[0].area)[1]
        own = [region for region in _inside(box, nearby) if region not in taken and _may_label(region, box)]
        taken.update(own)
        while role == "drawing" and (more := [each for each in _beside(box, nearby, body) if each not in taken]):
            own += more
            taken.update(more)
            box = Box.around([box, *(region.box for region in more)])
        figure = Region(ElementType.FIGURE, box, [line for region in _in_rows(own) for line in region.lines], role)
        figure.confidence = 0.95 if role == "picture" else 0.8
        figures.append(figure)
    return [region for region in texts if region not in taken] + figures


def is_prose(region: Region) -> bool:
    words = sum(word.text[0].isalpha() for line in region.lines for word in line.words)
    return words >= PROSE_WORDS or (words >= 8 and labels.ends_sentence(region.text))


def _inside(box: Box, nearby: Nearby[Region]) -> list[Region]:
    return [region for region in nearby.within(*box) if region.box.share_in(box) > 0.6]


def _is_ground(box: Box, nearby: Nearby[Region], frame: Box) -> bool:
    inside = _inside(box, nearby)
    if inside and box.area > BACKGROUND * frame.area:
        return True
    sentences = sum(region.box.area for region in inside if is_prose(region))
    return sentences > TEXT_COVER * box.area or sum(region.box.area for region in inside) > 2 * TEXT_COVER * box.area


def _may_label(region: Region, figure: Box) -> bool:
    return not labels.CAPTION.match(region.text) and (region.style.ocr or not is_prose(region))


def _drawings(page: PageContent, nearby: Nearby[Region], tables: list[Region], size: float) -> list[Box]:
    """Clusters of curves, bars and axes."""
    frame = page.frame
    marks = [
        shape
        for shape in page.shapes
        if shape.box.area < BACKGROUND * frame.area
        and (shape.stroked or shape.fill != 0xFFFFFF)
        and not any(table.box.padded(2).holds_centre(shape.box) for table in tables)
        and not _backs_text(shape.box, nearby)
    ]
    if not marks:
        return []
    axes = [
        Shape(rule)
        for rule in page.rules
        if not any(nearby.within(*rule.padded(0.2 * size))) or rule.height > rule.width
        if max(rule.width / frame.width, rule.height / frame.height) < 0.75
        if not any(table.box.padded(2).holds_centre(rule) for table in tables)
    ]
    parts = marks + axes
    found = []
    for group in clusters([part.box for part in parts], PART_GAP * size, PART_GAP * size):
        own = [marks[index] for index in group if index < len(marks)]
        box = Box.around(parts[index].box for index in group)
        drawn = len(own) >= 3 or any(not shape.rectangular for shape in own)
        if drawn and not _is_ground(box, nearby, frame):
            found.append(box)
    return found


def _backs_text(box: Box, nearby: Nearby[Region]) -> bool:
    """A frame round sentences, or the shading or highlight behind a part of them."""
    touching = [region for region in nearby.within(*box) if is_prose(region)]
    return any(region.box.share_in(box) > 0.6 or box.share_in(region.box.padded(4)) > 0.6 for region in touching)


def _beside(box: Box, nearby: Nearby[Region], body: Style) -> list[Region]:
    """Tick values, axis titles and legends."""
    return [
        region
        for region in nearby.within(*box.padded(LABEL_GAP * body.size))
        if not is_prose(region)
        and all(sum(word.text[0].isalpha() for word in line.words) <= LABEL_WORDS for line in region.lines)
        and not (region.style.larger(body) and region.box.y1 < box.y0)
        and not (region.style.bold and not body.larger(region.style) and region.box.y_overlap(box) < 0)
        and not labels.CAPTION.match(region.text)
        and not labels.SOURCE_NOTE.match(region.text)
        and not labels.ends_sentence(region.text)
    ]


def _in_rows(regions: list[Region]) -> list[Region]:
    """Labels from top to bottom, and from left to right where they are level."""
    single = [Region.of([line]) for region in regions for line in region.lines]
    rows: list[list[Region]] = []
    for region in sorted(single, key=lambda region: region.box.cy):
        if rows and region.box.cy - rows[-1][0].box.cy < 0.5 * region.style.size:
            rows[-1].append(region)
        else:
            rows.append([region])
    return [region for row in rows for region in sorted(row, key=lambda region: region.box.x0)]

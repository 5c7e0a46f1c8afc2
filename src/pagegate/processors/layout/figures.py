"""Pictures and drawings, with the words that label them."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.layout.drawings import (
    MOST_DRAWINGS,
    captioned_areas,
    find_drawings,
    with_callouts,
    with_legend,
    with_loose_parts,
    with_scales,
)
from pagegate.processors.layout.frames import frame_of
from pagegate.processors.layout.model import Region, in_rows
from pagegate.processors.layout.surroundings import PageText
from pagegate.processors.lines import Line, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

SMALLEST = {"picture": 2.5, "drawing": 4.0}
"""Anything lower or narrower is an icon or an ornament."""
EVIDENCE = {"picture": (0.95, "an image that is no ground for text"), "drawing": (0.8, "a cluster of drawn marks")}
ICON = 0.008
"""A drawing under this share of the page, with neither labels nor a caption, is an icon however small the type."""
NODE_HEIGHT = 8.0
"""A taller box is a panel or a plot, whose labels do not belong together."""


def find_figures(page: PageContent, texts: list[Region], tables: list[Region], body: Style) -> list[Region]:
    """The text regions, with those that label a figure replaced by that figure."""
    text = PageText(texts, body)
    charts = [
        box
        for box in page.pictures + page.read_areas("picture")
        if text.is_chart(box, page.frame) and not any(table.box.share_in(box) > 0.5 for table in tables)
    ]
    pictures = charts + [with_callouts(box, page, text) for box in page.pictures if not text.lies_on(box, page.frame)]
    drawings = sorted(find_drawings(page, text, tables), key=lambda box: -box.area)[:MOST_DRAWINGS]
    drawings = [box for box in with_loose_parts(drawings, text) if _is_large(box, "drawing", body)]
    drawings = [text.with_labels(with_legend(with_scales(box, text), page.shapes, text)) for box in drawings]
    captioned = captioned_areas(page, text, tables, pictures + drawings)
    drawings += captioned
    areas = [box for box in pictures + drawings if not any(box.share_in(table.box) > 0.5 for table in tables)]
    figures, taken = [], set[Region]()
    outlined = SpatialIndex([shape for shape in page.shapes if shape.stroked] if areas else ())
    for group in _overlapping(areas):
        box, role = Box.around(group), "picture" if max(group, key=lambda box: box.area) in pictures else "drawing"
        in_chart = any(area in charts for area in group)
        own = [each for each in text.inside(box) if each not in taken and text.may_label(each, in_chart=in_chart)]
        is_icon = role == "drawing" and box.area < ICON * page.frame.area and box not in captioned
        if (_is_large(box, role, body) and not is_icon) or len(own) > 1 or any(region.style.ocr for region in own):
            taken.update(own)
            box = Box.around([box, *(region.box for region in own)])
            lines = _node_by_node(in_rows([line for region in own for line in region.lines]), outlined)
            figures.append(Region(box, lines))
            figures[-1].propose("graphics", ElementType.FIGURE, *EVIDENCE[role], role)
    return [region for region in texts if region not in taken] + figures


def _node_by_node(lines: list[Line], outlined: SpatialIndex[Shape]) -> list[Line]:
    """The lines in one box of a diagram stay together. Read across, a part's number would follow another's name."""
    nodes: dict[Box, list[Line]] = {}
    for line in lines:
        around = frame_of(line.box, outlined)
        nodes.setdefault(around if around and around.height < NODE_HEIGHT * line.size else line.box, []).append(line)
    return [line for node in nodes.values() for line in node]


def _is_large(box: Box, role: str, body: Style) -> bool:
    return min(box.width, box.height) >= SMALLEST[role] * body.size


def _overlapping(areas: list[Box]) -> list[list[Box]]:
    """Areas that share much of themselves are one figure. Two pictures whose margins meet are two."""
    cores = [box.padded(-0.1 * box.width, -0.1 * box.height) for box in areas]
    return [[areas[index] for index in group] for group in clusters(cores, 0, 0)]

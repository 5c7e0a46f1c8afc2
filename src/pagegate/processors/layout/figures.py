"""Pictures and drawings, with the words that label them."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.labels import marker
from pagegate.processors.layout.drawings import (
    MOST_DRAWINGS,
    captioned_areas,
    find_drawings,
    with_callouts,
    with_legend,
    with_loose_parts,
    with_scales,
)
from pagegate.processors.layout.model import Region, in_rows
from pagegate.processors.layout.surroundings import PageText
from pagegate.processors.lines import Line, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

SMALLEST = {"picture": 2.5, "drawing": 4.0}
"""Anything lower or narrower is an icon or an ornament."""
EVIDENCE = {"picture": (0.95, "an image that is no ground for text"), "drawing": (0.8, "a cluster of drawn marks")}
ICON = 0.008
"""A drawing under this share of the page, with neither labels nor a caption, is an icon however small the type."""
LABEL_LINES = 3
"""A taller stack of short lines is a list."""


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
    for group in _overlapping(areas):
        box, role = Box.around(group), "picture" if max(group, key=lambda box: box.area) in pictures else "drawing"
        in_chart = any(area in charts for area in group)
        own = [each for each in text.inside(box) if each not in taken and text.may_label(each, in_chart=in_chart)]
        is_icon = role == "drawing" and box.area < ICON * page.frame.area and box not in captioned
        if (_is_large(box, role, body) and not is_icon) or len(own) > 1 or any(region.style.ocr for region in own):
            taken.update(own)
            box = Box.around([box, *(region.box for region in own)])
            figures.append(Region(box, _label_by_label(own)))
            figures[-1].propose("graphics", ElementType.FIGURE, *EVIDENCE[role], role)
    return [region for region in texts if region not in taken] + figures


def _label_by_label(texts: list[Region]) -> list[Line]:
    """Row by row, but the lines of one label stay together. Read across, a number would follow another's name."""
    owners = {line: text.box for text in texts if _is_wrapped(text) for line in text.lines}
    nearby = SpatialIndex(texts)
    for item in (text for text in texts if marker(text.text) and _is_wrapped(text)):  # A legend's item may go on.
        if (rest := item.next_below(nearby, 0.4)) and not marker(rest.text):
            owners |= dict.fromkeys(item.lines + rest.lines, item.box)
    labels: dict[Box, list[Line]] = {}
    for line in in_rows([line for text in texts for line in text.lines]):
        labels.setdefault(owners.get(line, line.box), []).append(line)
    return [line for label in labels.values() for line in label]


def _is_wrapped(text: Region) -> bool:
    """One label on several lines. A stack of values, of a form's labels or of a list's names is read across."""
    named = any(map(str.isalpha, text.lines[0].text)) and not any(line.text[-1] == ":" for line in text.lines[1:])
    return named and (len(text.lines) <= LABEL_LINES or text.word_count > 2 * len(text.lines))


def _is_large(box: Box, role: str, body: Style) -> bool:
    return min(box.width, box.height) >= SMALLEST[role] * body.size


def _overlapping(areas: list[Box]) -> list[list[Box]]:
    """Areas that share much of themselves are one figure. Two pictures whose margins meet are two."""
    cores = [box.padded(-0.1 * box.width, -0.1 * box.height) for box in areas]
    return [[areas[index] for index in group] for group in clusters(cores, 0, 0)]

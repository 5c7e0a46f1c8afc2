"""Page segmentation: splits a level raster into lines of text, rules, shaded boxes and pictures."""

from dataclasses import dataclass, field, replace
from statistics import median

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.artwork import (
    Fill,
    Ground,
    find_ground,
    find_light_rules,
    find_rules,
    inverted,
    marks_on_fill,
)
from pagegate.processors.ocr.image.lettering import DISPLAY, find_lettering
from pagegate.processors.ocr.image.lines import Strip, find_lines
from pagegate.processors.ocr.image.pixels import shifted, shrunk, transposed, window_of
from pagegate.processors.ocr.image.raster import PALEST, Raster, deepened, flatten
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

SHORTEST_LETTERING = 2.2
"""Lettering that is fewer times as long as it is high is not worth the detector's time."""
DISPLAY_ZOOM = 4
"""By how much a raster is shrunk, for display type to have the size of ordinary print."""
LINE_OR_TWO = 3
"""In ems. A lower picture may be a single sign or number, and is read whatever it looks like."""
PALE_PRINT = 110
"""Lettering with no darker pixel falls apart at the threshold for ink."""
LARGE_FILL = 150
"""In square ems. A larger fill is searched for values only if it shows lettering."""
ALL_PICTURE = 0.9
"""Where pictures cover this much of a raster, its light patches are sky or skin, and no paper."""


@dataclass
class Segmentation:
    """The parts of a raster. All boxes are in its pixels."""

    raster: Raster
    strips: list[Strip]
    rules: list[Box]
    shapes: list[Shape]
    pictures: list[Box]
    paper: Gray | None = None
    """The marks on paper alone: on white, without rules or dark ground."""
    lettering: list[Box] = field(default_factory=list)
    """What looks like print in artwork, where `strips` may have missed it."""
    panels: list[Box] = field(default_factory=list)
    """Dark boxes of one shade."""
    dark_area: int = 0
    """The pixels of photographs and other ground that is not paper."""

    @property
    def is_blank(self) -> bool:
        return not (self.pictures or self.shapes or self.rules or any(s.height > s.em / 2 for s in self.strips))


def segment(raster: Raster, *, picture: bool = False) -> Segmentation:
    """Finds the lines on paper by their connected components, and the places in artwork that look like print."""
    gray, em = raster.gray, raster.em
    large = picture and min(gray.shape) > LINE_OR_TWO * em
    lettering = find_lettering(gray, em) if picture else []
    if large and not lettering and not find_lettering(gray, em, DISPLAY):
        return Segmentation(raster, [], [], [], [])
    ground = find_ground(gray, em)
    segments = Segmentation(raster, [], [], ground.shapes, ground.pictures, lettering=lettering, panels=ground.panels)
    if ground.papery or sum(box.area for box in ground.pictures) <= ALL_PICTURE * gray.size:
        _segment_paper(segments, ground)
    if ground.dark is not None:
        segments.dark_area = cv2.countNonZero(ground.dark)
        if not picture:
            segments.lettering = _lettering_on(ground.dark, raster)
    fills = [
        fill
        for fill in ground.fills
        if fill.box.area < LARGE_FILL * em**2 or any(map(fill.box.holds_centre, segments.lettering))
    ]
    segments.lettering = [box for box in segments.lettering if box.width > SHORTEST_LETTERING * box.height]
    segments.lettering += [box for fill in ground.fills for box in _vertical_lettering(fill.box, raster)]
    segments.strips += [strip for fill in fills for strip in _values_on(fill, raster)]
    artwork = ground.dark is not None or ground.panels or any(not shape.rectangular for shape in segments.shapes)
    if artwork and find_lettering(gray, em, DISPLAY):
        segments.strips += _display_type(raster)
    segments.strips.sort(key=lambda strip: (strip.box.y0, strip.box.x0))
    return segments


def _lettering_on(dark: Gray, raster: Raster) -> list[Box]:
    x, y, width, height = cv2.boundingRect(dark)
    found = find_lettering(raster.gray[y : y + height, x : x + width], raster.em)
    return [box for box in (shifted(box, x, y) for box in found) if dark[window_of(box)].any()]


def _vertical_lettering(band: Box, raster: Raster) -> list[Box]:
    """Lettering that runs up or down a dark area, as on the tab at a page's edge."""
    if band.height < 8 * raster.em or band.area > raster.gray.size / 2:
        return []
    found = find_lettering(np.ascontiguousarray(raster.gray[window_of(band)].T), raster.em)
    return [shifted(transposed(box), band.x0, band.y0) for box in found if box.width > SHORTEST_LETTERING * box.height]


def _values_on(fill: Fill, raster: Raster) -> list[Strip]:
    """Short labels, such as the values on a pie. Longer print may be too dense to tell from its ground."""
    return [
        replace(strip, box=shifted(strip.box, fill.box.x0, fill.box.y0), detected=True, pictured=True)
        for strip in find_lines(marks_on_fill(fill, raster.gray, raster.em), raster.em).strips
        if 1.2 * strip.height < strip.width < 5 * strip.height and len(strip.runs) > 1
    ]


def _display_type(raster: Raster) -> list[Strip]:
    """Finds letters so large that they pass for artwork, by looking for lines in a shrunken raster."""
    if min(raster.gray.shape) < DISPLAY_ZOOM * raster.em:
        return []
    return [
        Strip(
            np.kron(strip.image, np.ones((DISPLAY_ZOOM, DISPLAY_ZOOM), np.uint8)),
            Box(*(DISPLAY_ZOOM * value for value in strip.box)),
            raster.em,
            strip.slope,
            detected=True,
            pictured=True,
        )
        for strip in find_lines(flatten(shrunk(raster.gray, DISPLAY_ZOOM), raster.em), raster.em).strips
        if len(strip.runs) > 2 and _is_display_type(strip)
    ]


def _is_display_type(strip: Strip) -> bool:
    """Whether the marks are tall and share a baseline, unlike those of a shrunken paragraph or chart."""
    baseline = median(mark.y1 for mark in strip.marks)
    standing = [mark for mark in strip.marks if abs(mark.y1 - baseline) < 0.08 * strip.height < 0.3 * mark.height]
    solid = float(np.mean(strip.image[strip.ink] < 60))
    return strip.height > 0.6 * strip.em and len(standing) > 0.6 * len(strip.marks) and solid > 0.4


def _segment_paper(segments: Segmentation, ground: Ground) -> None:
    """Adds the rules, lines and drawings that are on paper or on a panel."""
    gray, em = segments.raster.gray, segments.raster.em
    flat = flatten(gray, em)
    if ground.dark is not None:
        flat[ground.dark.view(np.bool_)] = 255
    for panel in sorted(ground.panels, key=lambda box: -box.area):
        if (marks := inverted(gray[window_of(panel)], em)) is not None:
            flat[window_of(panel.padded(2))] = 255
            flat[window_of(panel)] = marks
    segments.rules = find_rules(flat, em)
    light = find_light_rules(gray, segments.shapes, em)
    for rule in segments.rules + [
        rule for rule in light if any(panel.padded(em).holds_centre(rule) for panel in ground.panels)
    ]:
        flat[window_of(rule.padded(1))] = 255
    segments.rules += light
    if sum(PALE_PRINT < flat[window_of(box)].min() < 255 - PALEST for box in segments.lettering) > 1:
        flat = deepened(flat, em)  # Not always, since the pale ticks of an axis would join its numbers.
    found = find_lines(flat, em)
    segments.strips, segments.paper = found.strips, flat
    segments.shapes += [Shape(box, stroked=True, rectangular=False) for box in found.drawings]

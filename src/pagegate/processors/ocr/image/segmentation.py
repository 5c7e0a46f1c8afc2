"""Page segmentation: splits a level raster into lines of text, rules, shaded boxes and pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from pagegate.processors.boxes import clusters
from pagegate.processors.ocr.engine import Detector, Gray
from pagegate.processors.ocr.image.artwork import Ground, find_ground, find_light_rules, find_rules, inverted
from pagegate.processors.ocr.image.lettering import find_lettering
from pagegate.processors.ocr.image.lines import Strip, cut_detected, find_lines
from pagegate.processors.ocr.image.pixels import window_of
from pagegate.processors.ocr.image.raster import DPI, GOOD_EM, Raster, flatten
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

PHOTOGRAPH_ZOOM = 0.75
"""Text on a photograph is seldom small, so it is looked for at a lower resolution."""
DISPLAY_ZOOM = 4
SMALLEST_ARTWORK = 5
"""In ems. A picture smaller than this both ways is an icon, and is not worth a detector's time."""
LINE_OR_TWO = 3
"""In ems. A lower picture may be a single sign or number, and is read whatever it looks like."""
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
    dark_area: int = 0
    """The pixels of photographs and other ground that is not paper."""

    @property
    def is_blank(self) -> bool:
        return not (self.pictures or self.shapes or self.rules or any(s.height > s.em / 2 for s in self.strips))


def segment(raster: Raster, find_detector: Callable[[], Detector | None], *, picture: bool = False) -> Segmentation:
    """Finds lines on paper by connected components, and lines in and around artwork with the detector.

    Both may find the same words. `filtering.without_overlaps` chooses once they have been read.
    """
    large = picture and min(raster.gray.shape) > LINE_OR_TWO * raster.em
    lettering = find_lettering(raster.gray, raster.em) if large else None
    if lettering == []:
        return Segmentation(raster, [], [], [], [])
    ground = find_ground(raster.gray, raster.em)
    segments = Segmentation(raster, [], [], ground.shapes, ground.pictures)
    segments.dark_area = 0 if ground.dark is None else cv2.countNonZero(ground.dark)
    pictured = sum(box.area for box in ground.pictures)
    photograph = pictured > ALL_PICTURE * raster.gray.size and not ground.papery
    if not photograph:
        _read_paper(segments, ground)
    everywhere = photograph or (picture and not _is_prose(segments))
    wanted = np.ones_like(raster.gray) if everywhere else _artwork(segments, ground.dark)
    if wanted is not None and ground.pictures:
        lettering = lettering or find_lettering(raster.gray, raster.em)
        wanted = _near_lettering(wanted, ground.pictures, lettering, raster.em)
    if wanted is not None and max(wanted.shape) > SMALLEST_ARTWORK * raster.em and (detector := find_detector()):
        found = detect(raster, wanted, detector, PHOTOGRAPH_ZOOM if pictured > 0.7 * cv2.countNonZero(wanted) else 1)
        if everywhere:  # The detector misses only lone figures, so other marks that it passed over are no text.
            segments.strips = [
                old
                for old in segments.strips
                if found and (_is_small(old) or any(old.box.touches(new.box) for new in found))
            ]
        segments.strips += [new for new in found if not any(_repeats(new, old) for old in segments.strips)]
    if not photograph and (
        ground.dark is not None or ground.panels or any(not shape.rectangular for shape in segments.shapes)
    ):
        segments.strips += _display_type(raster)
    segments.strips.sort(key=lambda strip: (strip.box.y0, strip.box.x0))
    return segments


def _near_lettering(wanted: Gray, photographs: list[Box], lettering: list[Box], em: float) -> Gray | None:
    """The mask without those parts of the photographs that hold nothing like print."""
    allowed = np.ones_like(wanted)
    for box in photographs:
        allowed[window_of(box.padded(em))] = 0
    for box in lettering:
        allowed[window_of(box.padded(4 * max(em, box.height), max(em, box.height)))] = 1
    return allowed & wanted if (allowed & wanted).any() else None


def _display_type(raster: Raster) -> list[Strip]:
    """Finds letters so large that they pass for artwork, by looking for lines in a shrunken raster."""
    if min(raster.gray.shape) < DISPLAY_ZOOM * raster.em:
        return []
    small = cv2.resize(raster.gray, None, fx=1 / DISPLAY_ZOOM, fy=1 / DISPLAY_ZOOM, interpolation=cv2.INTER_AREA)
    return [
        Strip(
            np.kron(strip.image, np.ones((DISPLAY_ZOOM, DISPLAY_ZOOM), np.uint8)),
            Box(*(DISPLAY_ZOOM * value for value in strip.box)),
            raster.em,
            strip.slope,
            detected=True,
            pictured=True,
        )
        for strip in find_lines(flatten(np.asarray(small, np.uint8), raster.em), raster.em).strips
        if len(strip.runs) > 2 and _is_display_type(strip)
    ]


def _is_display_type(strip: Strip) -> bool:
    """Whether the marks are tall and share a baseline, unlike those of a shrunken paragraph or chart."""
    baseline = median(mark.y1 for mark in strip.marks)
    standing = [mark for mark in strip.marks if abs(mark.y1 - baseline) < 0.08 * strip.height < 0.3 * mark.height]
    solid = float(np.mean(strip.image[strip.ink] < 60))
    return strip.height > 0.6 * strip.em and len(standing) > 0.6 * len(strip.marks) and solid > 0.4


def _is_small(strip: Strip) -> bool:
    return strip.height < 1.2 * strip.em and strip.width < 3 * strip.em


def _is_prose(segments: Segmentation) -> bool:
    em = segments.raster.em
    prose = sum(strip.box.area for strip in segments.strips if strip.box.width > 6 * em and strip.height < 1.5 * em)
    return not segments.strips or prose > 0.8 * sum(strip.box.area for strip in segments.strips)


def _artwork(segments: Segmentation, dark: Gray | None) -> Gray | None:
    """A mask of the dark ground and of charts, with the labels around them."""
    em = segments.raster.em
    parts = [shape.box for shape in segments.shapes if not shape.rectangular or shape.box.height > 2 * shape.box.width]
    charts = [
        box for group in clusters(parts, 3 * em, em) if (box := Box.around(parts[i] for i in group)).width > 5 * em
    ]
    charts = [box for box in charts if 4 * em < box.height and box.area < segments.raster.gray.size / 2]
    if not charts:
        return dark
    wanted = np.zeros_like(segments.raster.gray) if dark is None else dark.copy()
    for box in charts:
        wanted[window_of(box.padded(5 * em, em))] = 1
    return wanted


def _repeats(new: Strip, old: Strip) -> bool:
    slack = 0.2 * old.unit
    return (
        not new.angle
        and new.box.share_in(old.box.padded(slack)) > 0.95
        and old.height < min(1.5 * new.height, new.height + 2 * slack)
    )


def detect(raster: Raster, wanted: Gray, detector: Detector, zoom: float = 1) -> list[Strip]:
    """The lines that a detector finds where the mask is set. The rest is blanked, so that it costs nothing."""
    margin = round(raster.em)
    x, y, width, height = cv2.boundingRect(wanted)
    window = window_of(Box(x, y, x + width, y + height).padded(2 * margin, margin // 2))
    image, y, x = raster.gray[window], window[0].start, window[1].start
    if not wanted[window].all():
        image = np.where(cv2.dilate(wanted[window], np.ones((margin, 4 * margin), np.uint8)), image, np.uint8(255))
    boxes = [
        Box(b.x0 + x, b.y0 + y, b.x1 + x, b.y1 + y) for b in detector.detect(image, DPI * raster.em / GOOD_EM / zoom)
    ]
    strips = (
        cut_detected(raster.gray, box, raster.em)
        for box in boxes
        if wanted[window_of(box)].any() and _may_be_words(box, raster.em)
    )
    return [strip for strip in strips if strip]


def _may_be_words(box: Box, em: float) -> bool:
    thickness, length = sorted((box.width, box.height))
    return thickness < 4 * em or length > 1.6 * thickness


def _read_paper(segments: Segmentation, ground: Ground) -> None:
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
    found = find_lines(flat, em)
    segments.strips, segments.paper = found.strips, flat
    segments.shapes += [Shape(box, stroked=True, rectangular=False) for box in found.drawings]

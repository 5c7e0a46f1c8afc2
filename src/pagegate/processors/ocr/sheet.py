"""A level raster taken apart: its lines of text, and the rules, boxes and pictures around them."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from pagegate.processors.ocr.artwork import find_light_rules, find_rules, survey_ground
from pagegate.processors.ocr.engine import Detector, Gray
from pagegate.processors.ocr.lines import Strip, cut_detected, find_lines
from pagegate.processors.ocr.raster import DPI, GOOD_EM, Raster, flatten
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

ALL_PICTURE = 0.9
"""Where pictures cover this much of a raster, its light patches are sky or skin, and no paper."""


@dataclass
class Sheet:
    """All boxes are in the raster's pixels."""

    raster: Raster
    strips: list[Strip]
    rules: list[Box]
    shapes: list[Shape]
    pictures: list[Box]
    paper: Gray | None = None
    """The marks on paper alone: on white, without rules or dark ground."""


def survey(raster: Raster, find_detector: Callable[[], Detector | None]) -> Sheet:
    ground = survey_ground(raster.gray, raster.em)
    sheet = Sheet(raster, [], [], ground.shapes, ground.pictures)
    dark = ground.dark
    if sum(picture.area for picture in ground.pictures) > ALL_PICTURE * raster.gray.size and not ground.papery:
        dark = np.ones_like(raster.gray)
    else:
        _read_paper(sheet, dark)
    if dark is not None and (detector := find_detector()):
        found = detect(raster, dark, detector)
        # A line that runs from paper onto a picture is found by both means. The longer find is the whole line.
        found = [new for new in found if not any(_covers(old, new) for old in sheet.strips)]
        sheet.strips = [old for old in sheet.strips if not any(_covers(new, old) for new in found)] + found
    sheet.strips.sort(key=lambda strip: (strip.box.y0, strip.box.x0))
    return sheet


def detect(raster: Raster, wanted: Gray, detector: Detector) -> list[Strip]:
    """The lines that a detector finds where the mask is set. The rest is blanked, so that it costs nothing."""
    margin = round(raster.em)
    around = cv2.dilate(wanted, np.ones((margin, 2 * margin), np.uint8))
    x, y, width, height = cv2.boundingRect(around)
    window = np.s_[y : y + height, x : x + width]
    image = np.where(around[window], raster.gray[window], np.uint8(255))
    boxes = [Box(b.x0 + x, b.y0 + y, b.x1 + x, b.y1 + y) for b in detector.detect(image, DPI * raster.em / GOOD_EM)]
    strips = (
        cut_detected(raster.gray, box, raster.em)
        for box in boxes
        if wanted[window_of(box)].any() and _may_be_words(box, raster.em)
    )
    return [strip for strip in strips if strip]


def _may_be_words(box: Box, em: float) -> bool:
    thickness, length = sorted((box.width, box.height))
    return thickness < 4 * em or length > 1.6 * thickness


def window_of(box: Box) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(0, round(value)) for value in box)
    return slice(y0, y1), slice(x0, x1)


def _read_paper(sheet: Sheet, dark: Gray | None) -> None:
    em = sheet.raster.em
    flat = flatten(sheet.raster.gray, em)
    sheet.rules = find_rules(flat, em)
    for rule in sheet.rules:
        flat[window_of(rule.padded(1))] = 255
    if dark is not None:
        flat[dark.view(np.bool_)] = 255
        sheet.rules = [rule for rule in sheet.rules if not _is_texture(rule, sheet.pictures, dark, em)]
    sheet.rules += find_light_rules(sheet.raster.gray, sheet.shapes, em)
    marks = find_lines(flat, em)
    sheet.strips, sheet.paper = marks.strips, flat
    sheet.shapes += [Shape(box, stroked=True, rectangular=False) for box in marks.drawings]


def _is_texture(rule: Box, pictures: list[Box], dark: Gray, em: float) -> bool:
    """A stroke inside a picture, or the strip of dark ground between two lines of light text."""
    return any(rule.share_in(picture) > 0.5 for picture in pictures) or bool(
        max(rule.width, rule.height) < 8 * em and dark[window_of(rule)].all()
    )


def _covers(strip: Strip, other: Strip) -> bool:
    alike = 0.3 < other.height / strip.height < 3  # a detector may take a whole pie chart for a letter
    return alike and other.box.share_in(strip.box) > 0.4 and max(strip.image.shape) >= max(other.image.shape) - 4

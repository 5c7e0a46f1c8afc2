"""Looks again where marks made no text: for labels that run upwards, lines that touch, and print on artwork."""

from pagegate.processors.boxes import clusters
from pagegate.processors.ocr.filtering import STRAY
from pagegate.processors.ocr.image.detection import detect
from pagegate.processors.ocr.image.lines import Strip, find_upward_lines
from pagegate.processors.ocr.image.pixels import cover
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.pieces import OcrLine
from pagegate.processors.ocr.text.reading import Readers
from pagegate.schemas.geometry import Box

SAME_BOX = 0.7
"""Where a line and lettering overlap this much (IoU), the detector would only find the same line again."""


def find_missed_strips(region: Region, readers: Readers) -> list[Strip]:
    raster, strips = region.segments.raster, _upward_labels(region)
    read = [line.strip.box.padded(0.3 * raster.em) for line in region.lines if _is_well_read(line)]
    if (places := _unread_places(region, read)) and (detector := readers.detector()):
        strips += detect(raster, places, read, detector)
    return strips


def is_worth_keeping(line: OcrLine) -> bool:
    """A label that was tried upwards must read well. What the detector found is print, and is judged later."""
    return line.strip.pictured or line.legibility >= STRAY


def _upward_labels(region: Region) -> list[Strip]:
    segments, em = region.segments, region.segments.raster.em
    if segments.paper is None:
        return []
    level = [line for line in region.lines if not line.strip.detected and not line.is_foreign]
    scraps = [
        line.strip.box for line in level if line.legibility < STRAY or len(line.text) <= 2 or line.strip.box.width < em
    ]
    stacks = [Box.around(scraps[i] for i in group) for group in clusters(scraps, 0, 0.6 * em) if len(group) > 2]
    stacks = [box for box in stacks if box.height > 2 * em]
    labels = [Box.around(stacks[i] for i in group) for group in clusters(stacks, 0, 4 * em)]  # a stack is a word or two
    return [
        strip
        for box in labels
        for strip in find_upward_lines(segments.paper, box.padded(0.3 * em, 8 * em), em)
        if len(strip.runs) > 3 and strip.box.touches(box) and strip.ink.any(axis=0).mean() > 0.65
    ]


def _is_well_read(line: OcrLine) -> bool:
    return line.legibility >= STRAY or line.is_foreign


def _unread_places(region: Region, read: list[Box]) -> list[Box]:
    """Lettering that no well-read line covers, and badly read lines so tall that they may be several."""
    em = region.segments.raster.em
    cut_out = [line.strip.box for line in region.lines if len(line.text) > 3]
    missed = [
        box
        for box in region.segments.lettering
        if cover(box, read) < 0.7 and not any(box.iou(other) > SAME_BOX for other in cut_out)
    ]
    poor = [line.strip for line in region.lines if not _is_well_read(line) and not line.strip.pictured]
    return missed + [s.box for s in poor if s.height > 1.7 * em and len(s.runs) > 1 and s.box.width > 3 * em]

"""Tells text in artwork from a picture of text.

A photograph, a logo, a chart or a screenshot keeps only the labels that were read with confidence, and raises no
doubt. In a picture of prose or of a table every word counts, so an unsure one stays and the gate judges it.
"""

import re

import numpy as np

from pagegate.processors.ocr.image.pixels import quantiles, window_of
from pagegate.processors.ocr.image.segmentation import Segmentation
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.pieces import CERTAIN, SURE, OcrLine, Piece
from pagegate.processors.ocr.text.shapes import looks_printed
from pagegate.schemas.geometry import Box

ARTWORK_SHARE = 0.06
"""Photographs and drawings take up at least this share of a scan that is a figure."""
MARK_CONTRAST, STRAY_MARKS = 30, 0.05
"""In a picture of text, other marks this much darker than the paper cover under this share of the print's area."""
PRINT_SHARE = 0.06
"""The lines of a picture of text cover this share of it."""
DENSE_PRINT = 0.2
"""Long lines that cover this share of a dark area make it text."""
SENTENCE = 8.0
"""In ems. A logo or a label is shorter."""
SURE_LABEL, SURE_WORD = 0.8, 0.65
"""The confidence that a label needs on average, and that each of its words needs."""
SHORT_LABEL = 3
"""Any mark can look like so few characters, so they must be read beyond doubt."""
FIGURE_CHARACTERS = 40
"""A scan with more text than this is more than a figure."""
PROSE_WORDS = 3
"""A line with this many sure words is running text. It is kept whole, since a dropped word could change its sense."""


def mark_artwork(region: Region) -> None:
    """Sets `is_artwork` on the region and `in_artwork` on each of its lines."""
    region.segments.pictures = [box for box in region.segments.pictures if not _is_dense_print(box, region.lines)]
    region.is_artwork = region.request.cause == "picture" and not _is_picture_of_text(region.segments, region.lines)
    for line in region.lines:
        line.in_artwork = region.is_artwork or _in_artwork(line.strip.box, region)


def drop_unsure_labels(region: Region) -> None:
    labels = [line for line in region.lines if _in_artwork(line.strip.box, region) and not _is_prose(line)]
    unsure = {line for line in labels if not _trim_to_label(line)}
    region.dropped_labels = any(len(line.text) > 1 for line in unsure)
    region.lines = [line for line in region.lines if line not in unsure]


def _is_dense_print(picture: Box, lines: list[OcrLine]) -> bool:
    """Heavy or soft print, and print on a mottled ground, is as dark as a photograph. Its long lines tell it apart."""
    long = [line.strip.box for line in lines if len(line.text) > 2 * SENTENCE and picture.holds_centre(line.strip.box)]
    return sum(box.area for box in long) > DENSE_PRINT * picture.area


def _in_artwork(box: Box, region: Region) -> bool:
    pictured = any(picture.holds_centre(box) for picture in region.segments.pictures)
    return pictured or (region.is_artwork and not _in_ruled_table(box, region.segments))


def is_figure(region: Region) -> bool:
    """Whether a scan shows only a photograph or a drawing: there is artwork, and next to no print outside it."""
    segments = region.segments
    artwork = [*segments.pictures, *(shape.box for shape in segments.shapes if not shape.rectangular)]
    if segments.dark_area > ARTWORK_SHARE * segments.raster.gray.size:
        artwork = artwork or [Box(0, 0, *segments.raster.gray.shape[::-1])]
    prose = sum(len(line.text) for line in region.lines) > FIGURE_CHARACTERS
    if prose or sum(box.area for box in artwork) <= ARTWORK_SHARE * segments.raster.gray.size:
        return False
    printed = [strip for strip in segments.strips if len(strip.runs) > 3 and looks_printed(strip, 0, strip.width)]
    outside = [strip for strip in printed if not any(box.holds_centre(strip.box) for box in segments.pictures)]
    return sum(strip.width / strip.unit for strip in outside) < SENTENCE


def _is_picture_of_text(segments: Segmentation, lines: list[OcrLine]) -> bool:
    """Nearly all that is not paper in it is print, rules, or the shading behind print."""
    gray, em = segments.raster.gray, segments.raster.em
    printed = [
        line.strip.box
        for line in lines
        if line.strip.height < 2 * em
        and (line.legibility >= SURE_LABEL or looks_printed(line.strip, 0, line.strip.width))
    ]
    area = sum(box.area for box in printed)
    if segments.paper is None or segments.pictures or sum(box.width for box in printed) < SENTENCE * em:
        return False
    legible = sum(line.strip.box.area for line in lines if line.legibility >= SURE_WORD)
    sentences = sum(box.width > max(SENTENCE * em, 12 * box.height) for box in printed)
    if area < PRINT_SHARE * gray.size or (2 * legible < area and not sentences):
        return False
    shaded = [
        shape.box for shape in segments.shapes if shape.fill is not None and any(map(shape.box.holds_centre, printed))
    ]
    marks = gray < quantiles(gray[::4, ::4], 0.8)[0] - MARK_CONTRAST
    for box in printed + segments.rules + shaded:
        marks[window_of(box.padded(0.2 * em))] = False
    return bool(np.count_nonzero(marks) < STRAY_MARKS * area)


def _in_ruled_table(box: Box, segments: Segmentation) -> bool:
    """A cell that was dropped would leave a hole that nothing shows, so a table is never artwork."""
    reach = 3 * segments.raster.em
    level = [rule.cy for rule in segments.rules if rule.x0 < box.x0 < box.x1 < rule.x1]
    upright = [rule.cx for rule in segments.rules if rule.y0 < box.y0 < box.y1 < rule.y1]
    between = any(0 < box.y0 - y < reach for y in level) and any(0 < y - box.y1 < reach for y in level)
    return between and len(upright) > 2 and min(upright) < box.x0 and box.x1 < max(upright)


def _is_prose(line: OcrLine) -> bool:
    sure = [piece for piece in line.pieces if piece.score >= SURE_LABEL and re.search(r"[^\W\d]{2}", piece.text)]
    return len(sure) >= PROSE_WORDS and 2 * len(sure) > len(line.pieces)


def _trim_to_label(line: OcrLine) -> bool:
    """Takes off an icon that was read as a character before or after a word. True if what is left is sure."""
    for end, inner in ((0, 1), (-1, -2)):
        if len(line.pieces) > 1 and _is_icon(line.pieces[end]) and re.match(r"[^\W\d]{3}", line.pieces[inner].text):
            del line.pieces[end]
    if len(line.text) == 1:
        return line.text.isalnum() and line.legibility >= (SURE if line.text.isdigit() else CERTAIN)
    needed = SURE if len(line.text) <= SHORT_LABEL and not line.text.isdigit() else SURE_LABEL
    return line.legibility >= needed and all(piece.score >= SURE_WORD for piece in line.pieces)


def _is_icon(piece: Piece) -> bool:
    return len(piece.text) == 1 and piece.score < SURE_LABEL

"""Tells text in artwork from a picture of text.

A photograph, a logo, a chart or a screenshot keeps only the labels that were read with confidence, and raises no
doubt. In a picture of prose or of a table every word counts, so an unsure one stays and the gate judges it.
"""

import numpy as np

from pagegate.processors.ocr.image.pixels import quantiles, shrunk, window_of
from pagegate.processors.ocr.image.segmentation import Segmentation
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.pieces import OcrLine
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
LEGIBLE, SURE_WORD = 0.65, 0.8
"""The confidence above which print counts as read, and that which each word of a label needs."""
FEW_LINES = 8
"""A picture with fewer lines and no sentence is a button or a dialog, unless it reads well."""
PHOTOGRAPH, UNREAD_PANEL, UNEVEN_PANEL = 10, 0.3, 4
"""A photograph's least side in ems, the most of its lines that read surely, and the least spread of its greys."""
FIGURE_CHARACTERS = 40
"""A scan with more text than this is more than a figure."""


def mark_artwork(region: Region) -> None:
    """Sets `is_artwork` on the region and `in_artwork` on each of its lines."""
    region.segments.pictures = [box for box in region.segments.pictures if not _is_dense_print(box, region.lines)]
    _drop_dim_photographs(region)
    region.is_artwork = region.request.cause == "picture" and not _is_picture_of_text(region.segments, region.lines)
    for line in region.lines:
        line.in_artwork = region.is_artwork or is_pictured(line, region)


def _drop_dim_photographs(region: Region) -> None:
    """A dim photograph passes for a panel, but is shaded unevenly, and the marks in it read poorly."""
    gray, em = region.segments.raster.gray, region.segments.raster.em
    for panel in region.segments.panels:
        if min(panel.width, panel.height) < PHOTOGRAPH * em or panel.area > region.pixels / 2:
            continue
        lines = [line for line in region.lines if panel.holds_centre(line.strip.box)]
        darker, lighter = quantiles(shrunk(gray[window_of(panel)], 4), 0.35, 0.65)
        if lines and sure_share(lines) < UNREAD_PANEL and lighter - darker > UNEVEN_PANEL:
            region.segments.pictures.append(panel)
            region.lines = [line for line in region.lines if line not in lines]


def _is_dense_print(picture: Box, lines: list[OcrLine]) -> bool:
    """Heavy or soft print, and print on a mottled ground, is as dark as a photograph. Its long lines tell it apart."""
    long = [line.strip.box for line in lines if len(line.text) > 2 * SENTENCE and picture.holds_centre(line.strip.box)]
    return sum(box.area for box in long) > DENSE_PRINT * picture.area


def is_pictured(line: OcrLine, region: Region) -> bool:
    return any(picture.holds_centre(line.strip.box) for picture in region.segments.pictures)


def sure_share(lines: list[OcrLine]) -> float:
    sure = sum(line.strip.width for line in lines if line.legibility >= SURE_WORD)
    return sure / max(1, sum(line.strip.width for line in lines))


def is_figure(region: Region) -> bool:
    """Whether a scan shows only a photograph or a drawing: there is artwork, and next to no print outside it."""
    segments = region.segments
    artwork = [*segments.pictures, *(shape.box for shape in segments.shapes if not shape.rectangular)]
    if segments.dark_area > ARTWORK_SHARE * region.pixels:
        artwork = artwork or [Box(0, 0, *segments.raster.gray.shape[::-1])]
    prose = sum(len(line.text) for line in region.lines) > FIGURE_CHARACTERS
    if prose or sum(box.area for box in artwork) <= ARTWORK_SHARE * region.pixels:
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
        and (line.legibility >= SURE_WORD or looks_printed(line.strip, 0, line.strip.width))
    ]
    area = sum(box.area for box in printed)
    if segments.paper is None or segments.pictures or sum(box.width for box in printed) < SENTENCE * em:
        return False
    legible = sum(line.strip.box.area for line in lines if line.legibility >= LEGIBLE)
    sentences = sum(box.width > max(SENTENCE * em, 12 * box.height) for box in printed)
    readable = sure_share(lines) > 0.7 if len(printed) < FEW_LINES else 2 * legible >= area
    if area < PRINT_SHARE * gray.size or not (sentences or readable):
        return False
    shaded = [
        shape.box for shape in segments.shapes if shape.fill is not None and any(map(shape.box.holds_centre, printed))
    ]
    marks = gray < quantiles(gray[::4, ::4], 0.8)[0] - MARK_CONTRAST
    for box in printed + segments.rules + shaded:
        marks[window_of(box.padded(0.2 * em))] = False
    return bool(np.count_nonzero(marks) < STRAY_MARKS * area)

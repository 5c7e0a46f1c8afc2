"""Tells text in artwork from a picture of text.

A photograph, a logo, a chart or a screenshot keeps only the labels that were read with confidence, and raises no
doubt. In a picture of prose or of a table every word counts, so an unsure one stays and the gate judges it.
"""

import re

import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import quantiles, window_of
from pagegate.processors.ocr.image.segmentation import LINE_OR_TWO, Segmentation, cover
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
LEGIBLE, SURE_WORD = 0.65, 0.8
"""The confidence above which print counts as read, and that which each word of a label needs."""
FEW_LINES = 8
"""A picture with fewer lines and no sentence is a button or a dialog, unless it reads well."""
SHORT_LABEL = 3
"""Any mark can look like so few characters, so they must be read beyond doubt."""
POORLY_READ = 0.5
"""Where less than this share of the lettering is read surely, the type is beyond the engine, however sure it is."""
CLEARANCE = 0.2
"""A whole label has no ink within this share of its height before and after it."""
_BANDS = (0, 1), (-0.2, 0), (1, 1.2)
GAP = "…"
FIGURE_CHARACTERS = 40
"""A scan with more text than this is more than a figure."""
PROSE_WORDS = 2
"""A line with this many sure words is running text. A word that is dropped from it leaves a gap."""


def mark_artwork(region: Region) -> None:
    """Sets `is_artwork` on the region and `in_artwork` on each of its lines."""
    region.segments.pictures = [box for box in region.segments.pictures if not _is_dense_print(box, region.lines)]
    region.is_artwork = region.request.cause == "picture" and not _is_picture_of_text(region.segments, region.lines)
    for line in region.lines:
        line.in_artwork = region.is_artwork or _is_pictured(line, region)


def drop_unsure_labels(region: Region) -> None:
    """Leaves in artwork only the labels that were read whole and surely."""
    gray, picture = region.segments.raster.gray, region.request.cause == "picture"
    lines = _artwork_lines(region)
    prose = [line for line in lines if _is_prose(line) and (not picture or _stands_clear(line, gray))]
    labels = [line for line in lines if line not in prose and _trim_to_label(line) and _stands_clear(line, gray)]
    if _is_poorly_read(region, labels + prose):
        labels = list(filter(_is_certain, labels))
    if len(gray) > LINE_OR_TWO * region.segments.raster.em and not any(len(line.text) > 1 for line in labels + prose):
        labels = []
    for line in prose if picture else ():  # On a scan, the gate judges running text.
        for piece in line.pieces:
            if (piece.confidence < SURE_WORD or piece.unread) and len(piece.text) > 1:
                piece.text, piece.confidence, piece.unread, piece.alternatives = GAP, 1.0, 0.0, []
    unsure = set(lines) - {*labels, *prose}
    unsure |= {line for line in region.lines if picture and not re.search(r"\w", line.text) and not _is_certain(line)}
    region.dropped_labels = any(len(line.text) > 1 for line in unsure)
    region.lines = [line for line in region.lines if line not in unsure]


def _is_poorly_read(region: Region, sure: list[OcrLine]) -> bool:
    read = [line.strip.box for line in region.lines if line in sure or not line.in_artwork]
    lettering = region.segments.lettering
    return sum(box.width for box in lettering if cover(box, read) > 0.5) < POORLY_READ * sum(
        box.width for box in lettering
    )


def _stands_clear(line: OcrLine, gray: Gray) -> bool:
    """False for part of a word, and for a stroke of a drawing: there, more ink adjoins the label."""
    box, tall = line.strip.box, line.strip.box.height
    if line.strip.angle:
        return True
    darkest, middle, lightest = quantiles(gray[window_of(box.padded(2))], 0.05, 0.5, 0.95)
    level = (darkest + lightest) / 2

    def inked_rows(x0: float, y0: float, x1: float, y1: float) -> float:
        image = gray[window_of(Box(x0, y0, x1, y1))]
        return float(((image < level) != (middle < level)).any(axis=1).mean()) if image.size else 0.0

    reach = max(3, CLEARANCE * tall)
    for x0, x1 in ((box.x0 - reach, box.x0 - 1), (box.x1 + 1, box.x1 + reach)):
        beside, above, below = (inked_rows(x0, box.y0 + a * tall, x1, box.y0 + b * tall) for a, b in _BANDS)
        if beside > 0.35 and (len(line.text) == 1 or max(above, below) < 0.9):  # A frame or a bar runs on past it.
            return False
    ends = ((box.y0 - reach, box.y0 - 1), (box.y1 + 1, box.y1 + reach))
    return len(line.text) > 1 or not any(inked_rows(box.x0, y0, box.x1, y1) > 0.6 for y0, y1 in ends)


def _is_dense_print(picture: Box, lines: list[OcrLine]) -> bool:
    """Heavy or soft print, and print on a mottled ground, is as dark as a photograph. Its long lines tell it apart."""
    long = [line.strip.box for line in lines if len(line.text) > 2 * SENTENCE and picture.holds_centre(line.strip.box)]
    return sum(box.area for box in long) > DENSE_PRINT * picture.area


def _is_pictured(line: OcrLine, region: Region) -> bool:
    return any(picture.holds_centre(line.strip.box) for picture in region.segments.pictures)


def _artwork_lines(region: Region) -> list[OcrLine]:
    """All lines in artwork but the cells of a legible table, where a dropped one would leave a hole."""
    cells = [line for line in region.lines if region.is_artwork and _in_ruled_table(line.strip.box, region.segments)]
    table = {line for line in cells if not _is_stroke(line)} if _is_mostly_sure(cells) else set()
    return [line for line in region.lines if _is_pictured(line, region) or (region.is_artwork and line not in table)]


def _is_mostly_sure(lines: list[OcrLine]) -> bool:
    sure = sum(line.strip.width for line in lines if line.legibility >= SURE_WORD)
    return sure > 0.7 * sum(line.strip.width for line in lines)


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
        and (line.legibility >= SURE_WORD or looks_printed(line.strip, 0, line.strip.width))
    ]
    area = sum(box.area for box in printed)
    if segments.paper is None or segments.pictures or sum(box.width for box in printed) < SENTENCE * em:
        return False
    legible = sum(line.strip.box.area for line in lines if line.legibility >= LEGIBLE)
    sentences = sum(box.width > max(SENTENCE * em, 12 * box.height) for box in printed)
    readable = _is_mostly_sure(lines) if len(printed) < FEW_LINES else 2 * legible >= area
    if area < PRINT_SHARE * gray.size or not (sentences or readable):
        return False
    shaded = [
        shape.box for shape in segments.shapes if shape.fill is not None and any(map(shape.box.holds_centre, printed))
    ]
    marks = gray < quantiles(gray[::4, ::4], 0.8)[0] - MARK_CONTRAST
    for box in printed + segments.rules + shaded:
        marks[window_of(box.padded(0.2 * em))] = False
    return bool(np.count_nonzero(marks) < STRAY_MARKS * area)


def _in_ruled_table(box: Box, segments: Segmentation) -> bool:
    reach = 3 * segments.raster.em
    level = [rule.cy for rule in segments.rules if rule.x0 < box.x0 < box.x1 < rule.x1]
    upright = [rule.cx for rule in segments.rules if rule.y0 < box.y0 < box.y1 < rule.y1]
    between = any(0 < box.y0 - y < reach for y in level) and any(0 < y - box.y1 < reach for y in level)
    return between and len(upright) > 2 and min(upright) < box.x0 and box.x1 < max(upright)


def _is_prose(line: OcrLine) -> bool:
    sure = [piece for piece in line.pieces if piece.score >= SURE_WORD and re.search(r"[^\W\d]{2}", piece.text)]
    return len(sure) >= PROSE_WORDS and 2 * len(sure) > len(line.pieces)


def _trim_to_label(line: OcrLine) -> bool:
    """Takes off an icon that was read as a character before or after a word. True if what is left is sure."""
    for end, inner in ((0, 1), (-1, -2)):
        if len(line.pieces) > 1 and _is_icon(line.pieces[end]) and re.match(r"[^\W\d]{3}", line.pieces[inner].text):
            del line.pieces[end]
    if not any(map(str.isalnum, line.text)) or _is_stroke(line):
        return False
    if len(line.text) == 1 and line.text.isdigit():
        return line.legibility >= SURE
    if len(line.text) <= SHORT_LABEL and not re.fullmatch(r"[\d.,%-]+", line.text):
        return _is_certain(line)
    return (
        all(piece.confidence >= SURE_WORD and not piece.unread for piece in line.pieces)
        and line.legibility >= SURE_WORD
    )


def _is_stroke(line: OcrLine) -> bool:
    """A piece of a grid line reads as "1", but is thinner."""
    return line.text != "I" and line.strip.width < 0.2 * line.strip.height


def _is_certain(line: OcrLine) -> bool:
    return all(piece.score >= CERTAIN for piece in line.pieces)


def _is_icon(piece: Piece) -> bool:
    return len(piece.text) == 1 and piece.score < SURE_WORD

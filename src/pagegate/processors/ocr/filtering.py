"""Decides which of the lines that were read are text."""

import re
from itertools import pairwise

from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.pieces import SURE, OcrLine, Piece
from pagegate.processors.ocr.text.reading import LOWEST_LINE, Readers
from pagegate.processors.ocr.text.shapes import looks_printed, mark_of
from pagegate.processors.ocr.text.spaces import SPACE

NOISE = 0.45
"""A line read worse than this is no text, or none that can be kept."""
STRAY = 0.8
"""The same for a character or two on their own, which any scratch can resemble."""
STROKE = 10
"""A tall mark that is this many times as high as it is wide is the side of a box, however much it reads like a 1."""
THIN = 0.25
"""A lone mark that is narrower than this share of its height may be the edge of the sheet, or part of a frame."""
SMALL_LETTER = 0.58
"""In ems. No capital is as low."""
FEWEST_IN_PICTURE = 4
"""Fewer characters than this in a whole photograph are its twigs and railings."""


def is_text(line: OcrLine) -> bool:
    """Whether a line was read well enough to be text, and not a scratch, a border or part of a logo."""
    if line.strip.height > max(2 * line.strip.em, STROKE * line.strip.width):
        return False
    disputed = any(piece.alternatives for piece in line.pieces)  # An engine makes a figure of any scrap.
    if len(line.text) == 1 and (line.strip.detected or disputed or line.strip.width < THIN * line.strip.height):
        return line.legibility >= SURE
    if len(line.text) <= 2 and not line.is_foreign:
        return line.legibility >= (0.6 if line.text.rstrip(".)").isdigit() else STRAY)
    read = OcrLine(line.strip, [piece for piece in line.pieces if piece.text]).legibility
    logo = len(line.text) <= 6 and line.strip.height > 2 * line.strip.em
    # Tesseract doubts much Korean that it reads right.
    underrated = line.is_foreign and len(line.text) > 8 and not line.pieces[0].reader.locates_glyphs
    return read >= (NOISE / 3 if underrated else STRAY if logo else NOISE)


def without_overlaps(lines: list[OcrLine]) -> list[OcrLine]:
    """Non-maximum suppression: of lines that cover the same ink, keeps the one with the most sure characters."""
    plain = [line for line in lines if not line.strip.detected and not line.strip.angle]
    others = [line for line in lines if line.strip.detected or line.strip.angle]
    competing: dict[OcrLine, list[OcrLine]] = {line: [] for line in lines}
    for index, line in enumerate(others):
        box = line.strip.box
        for other in plain + others[:index]:
            if (
                box.touches(other.strip.box)
                and max(box.share_in(other.strip.box), other.strip.box.share_in(box)) > 0.35
            ):
                competing[line].append(other)
                competing[other].append(line)
    beaten: set[OcrLine] = set()
    for line in sorted(
        plain + others, key=lambda line: -sum(len(p.text) * p.score**2 for p in line.pieces) * line.legibility
    ):
        if line not in beaten and is_text(line):
            beaten.update(competing[line])
    return [line for line in lines if line not in beaten]


def keep_text(region: Region, readers: Readers) -> None:
    """Drops what is no text, and puts in the bullets and dashes that engines miss."""
    for line in region.lines:
        _lead_with_mark(line)
        _settle_lone_letter(line, region)
    lines = [line for line in region.lines if is_text(line) or _is_mark(line)]
    lines += [
        OcrLine(strip, [Piece(mark, 0, strip.image.shape[1], 1.0, readers.first)])
        for strip in region.segments.strips
        if strip.height < LOWEST_LINE * strip.em and (mark := mark_of(strip, 0, strip.image.shape[1]))
    ]
    for line in lines:
        _drop_blanks(line)
    if (
        sum(len(line.text) for line in lines) < FEWEST_IN_PICTURE
        and all(line.strip.pictured for line in lines)
        and region.segments.paper is None
    ):
        lines = []
    worded = [line.strip for line in lines if not _is_mark(line)]
    region.lines = [line for line in lines if line.pieces and (not _is_mark(line) or _in_a_row(line, worded))]
    region.lines.sort(key=lambda line: (line.strip.box.y0, line.strip.box.x0))


def _drop_blanks(line: OcrLine) -> None:
    """Removes pieces without text. A word that touches such unread ink takes it over, and so becomes doubtful."""
    for before, after in pairwise(line.pieces):
        blank, word = (before, after) if after.text else (after, before)
        if (
            word.text
            and not blank.text
            and after.x0 - before.x1 < SPACE * line.strip.unit
            and looks_printed(line.strip, min(word.x0, blank.x0), max(word.x1, blank.x1))
        ):
            word.x0, word.x1, word.unread = min(word.x0, blank.x0), max(word.x1, blank.x1), blank.unread
    line.pieces = [piece for piece in line.pieces if piece.text]


def _lead_with_mark(line: OcrLine) -> None:
    """Makes a solid dot at the start of a line a bullet, whatever the engine read there."""
    strip = line.strip
    if not strip.runs or not line.pieces:
        return
    (x0, x1), first = strip.runs[0], line.pieces[0]
    apart = len(strip.runs) == 1 or strip.runs[1][0] - x1 > 0.2 * strip.unit
    if not apart or mark_of(strip, x0, x1) != "•":
        return
    bullet = Piece("•", x0, x1, 1.0, first.reader)
    if first.x1 <= x1 or len(strip.runs) == 1:
        line.pieces[0] = bullet
    else:
        first.text, first.x0 = re.sub(r"^[•·●▪■:.*+=»-]", "", first.text), max(first.x0, strip.runs[1][0])
        line.pieces.insert(0, bullet)


def _settle_lone_letter(line: OcrLine, region: Region) -> None:
    """Justified Russian sets a word of one letter far apart. Engines doubt its case there, which its height tells."""
    strip = line.strip
    if line.text.lower() not in set("виксуя") or line.legibility < NOISE or strip.height > SMALL_LETTER * strip.em:
        return
    if not line.in_artwork and _in_a_row(line, [other.strip for other in region.lines if other.is_foreign]):
        piece = next(piece for piece in line.pieces if piece.text)
        piece.text, piece.confidence = piece.text.lower(), max(piece.confidence, SURE)


def _is_mark(line: OcrLine) -> bool:
    return len(line.pieces) == 1 and line.pieces[0].text in ("•", "-", "–")


def _in_a_row(mark: OcrLine, worded: list[Strip]) -> bool:
    """Whether a bullet has text just after it, or another mark has text somewhere on its level, as in a table."""
    box, em = mark.strip.box, mark.strip.em
    level = [strip.box for strip in worded if abs(strip.box.cy - box.cy) < 0.3 * strip.box.height]
    return any(0 < other.x0 - box.x1 < 3.5 * em for other in level) if mark.pieces[0].text == "•" else bool(level)

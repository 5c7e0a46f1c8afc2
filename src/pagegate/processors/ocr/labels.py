"""Keeps of the lettering in artwork only what was read whole and surely. The rest shows in the figure's crop."""

import re

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import cover, quantiles, window_of
from pagegate.processors.ocr.image.segmentation import LINE_OR_TWO, Segmentation
from pagegate.processors.ocr.pictures import SURE_WORD, is_pictured, sure_share
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.pieces import CERTAIN, SURE, OcrLine, Piece
from pagegate.schemas.geometry import Box

SHORT_LABEL = 3
"""Any mark can look like so few characters, so they must be read beyond doubt."""
POORLY_READ = 0.5
"""Where less than this share of the lettering is read surely, the type is beyond the engine, however sure it is."""
LEGIBLE_TABLE = 0.4
"""Where less than this share of the cells is read surely, the rules are those of a screen or a control panel."""
CLEARANCE = 0.2
"""A whole label has no ink within this share of its height before and after it."""
GAP = "…"
"""Stands for an unsure word among sure ones, whose sense might change without it."""
PROSE_WORDS = 2
"""A line with this many sure words is running text."""


def drop_unsure_labels(region: Region) -> None:
    gray, picture = region.segments.raster.gray, region.request.cause == "picture"
    lines = _artwork_lines(region)
    prose = [line for line in lines if _is_prose(line) and (not picture or _stands_clear(line, gray))]
    labels = [line for line in lines if line not in prose and _trim_to_label(line) and _stands_clear(line, gray)]
    if _is_poorly_read(region, labels + prose):
        labels = list(filter(_is_certain, labels))
        prose = list(filter(_is_certain, prose)) if picture else prose
    if len(gray) > LINE_OR_TWO * region.segments.raster.em and not any(len(line.text) > 1 for line in labels + prose):
        labels = []  # Lone characters without a word are strokes of the drawing, or its reference numbers.
    for line in prose if picture else ():  # On a scan, the gate judges running text.
        _leave_gaps(line)
    unsure = set(lines) - {*labels, *prose}
    unsure |= {line for line in region.lines if _is_ornament(line, region) or _is_stars(line, region)}
    region.dropped_labels = any(len(line.text) > 1 for line in unsure)
    region.lines = [line for line in region.lines if line not in unsure]


def _is_ornament(line: OcrLine, region: Region) -> bool:
    """Whether it reads unsurely as mere signs, or as a picture's only character."""
    scrap = not re.search(r"\w", line.text) or len(line.text) == len(region.lines) == 1
    return scrap and region.request.cause == "picture" and not _is_certain(line)


def _is_stars(line: OcrLine, region: Region) -> bool:
    """Asterisks on a dark box are a flag or a rating."""
    stars = "*" in line.text and not re.search(r"\w", line.text)
    return stars and any(panel.holds_centre(line.strip.box) for panel in region.segments.panels)


def _leave_gaps(line: OcrLine) -> None:
    """Replaces the unsure words of running text. At either end, a short one is an icon, and leaves no gap."""
    unsure = [piece for piece in line.pieces if piece.confidence < SURE_WORD or piece.unread]
    icons = [
        piece for piece in (line.pieces[0], line.pieces[-1]) if piece in unsure and re.fullmatch(r"\D\D?", piece.text)
    ]
    for piece in unsure:
        piece.text, piece.confidence, piece.unread, piece.short, piece.alternatives = GAP, 1.0, 0.0, False, []
    line.pieces = [piece for piece in line.pieces if piece not in icons]


def _is_poorly_read(region: Region, sure: list[OcrLine]) -> bool:
    read = [line.strip.box for line in region.lines if line in sure or not line.in_artwork]
    covered = sum(box.width for box in region.segments.lettering if cover(box, read) > 0.5)
    return covered < POORLY_READ * sum(box.width for box in region.segments.lettering)


def _stands_clear(line: OcrLine, gray: Gray) -> bool:
    """False for part of a word, and for a stroke of a drawing: there, more ink adjoins the label."""
    box = line.strip.box
    if line.strip.angle:
        return True
    darkest, middle, lightest = quantiles(gray[window_of(box.padded(2))], 0.05, 0.5, 0.95)
    level = (darkest + lightest) / 2

    def inked_rows(x0: float, y0: float, x1: float, y1: float) -> float:
        image = gray[window_of(Box(x0, y0, x1, y1))]
        return float(((image < level) != (middle < level)).any(axis=1).mean()) if image.size else 0.0

    reach = max(3, CLEARANCE * box.height)
    for x0, x1 in ((box.x0 - reach, box.x0 - 1), (box.x1 + 1, box.x1 + reach)):
        beside = inked_rows(x0, box.y0, x1, box.y1)
        above, below = inked_rows(x0, box.y0 - reach, x1, box.y0), inked_rows(x0, box.y1, x1, box.y1 + reach)
        if beside > 0.35 and (len(line.text) == 1 or max(above, below) < 0.9):  # A frame or a bar runs on past it.
            return False
    ends = ((box.y0 - reach, box.y0 - 1), (box.y1 + 1, box.y1 + reach))
    return len(line.text) > 1 or not any(inked_rows(box.x0, y0, box.x1, y1) > 0.6 for y0, y1 in ends)


def _artwork_lines(region: Region) -> list[OcrLine]:
    """All lines in artwork but the cells of a legible table, where a dropped one would leave a hole."""
    cells = [line for line in region.lines if region.is_artwork and _in_ruled_table(line.strip.box, region.segments)]
    table = {line for line in cells if not _is_stroke(line)} if sure_share(cells) > LEGIBLE_TABLE else set()
    return [line for line in region.lines if is_pictured(line, region) or (region.is_artwork and line not in table)]


def _in_ruled_table(box: Box, segments: Segmentation) -> bool:
    """Whether rules cross above and below it, and beside it. The raster's edge may stand for one of each pair."""
    reach, height = 6 * segments.raster.em, len(segments.raster.gray)
    level = [rule.cy for rule in segments.rules if rule.x0 < box.x0 < box.x1 < rule.x1]
    upright = [rule.cx for rule in segments.rules if rule.y0 < box.y0 < box.y1 < rule.y1]
    between = any(0 < box.y0 - y < reach for y in [0, *level]) and any(0 < y - box.y1 < reach for y in [*level, height])
    return between and len(level) > 1 and len(upright) > 2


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

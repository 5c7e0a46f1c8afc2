"""Gives whole lines to another engine: one that was asked for, or one that knows a script that the first lacks.

The built-in model marks the characters that it does not know. For other engines, the sign of an unknown script is ink
that no glyph accounts for, or low confidence.
"""

import re

from pagegate.processors.ocr.engine import UNKNOWN, Effort, Recognizer
from pagegate.processors.ocr.image.rows import DRAWING
from pagegate.processors.ocr.text.pieces import FOREIGN_LETTER, IDEOGRAPH, OcrLine, Piece, read_strips
from pagegate.processors.ocr.text.reading import CREDIBLE, GARBLED, Readers
from pagegate.processors.ocr.text.shapes import looks_printed
from pagegate.schemas.tokens import LATIN_UNITS

SUSPECT = 1.4
"""This much unexplained ink in a line, two syllables' worth, may be another script."""
SURER = 0.2
"""By how much another reading of a whole line in the same script must beat the first."""
_CODE_OR_UNIT = re.compile(rf"(?:[A-Z]{{1,5}}-?\d{{2,}}|{LATIN_UNITS})\W?")
_ACCENTED = re.compile("[À-ÖØ-öø-ž]")
_GREEK_WORD = re.compile("[ά-ώ].?[ά-ώ].?[ά-ώ]")
_NOT_ENGLISH_LETTER = re.compile(r"[^\W\dA-Za-z_µΩ²³]|\ufffd")


def read_as_asked(lines: list[OcrLine], readers: Readers) -> None:
    """A named engine reads the lines in plain Latin letters, and the engine of a named language reads the others."""
    if readers.engine_named:
        plain = [line for line in lines if not _NOT_ENGLISH_LETTER.search(line.text)]
        for line, reading in _readings(plain, readers.larger, "quick"):
            line.pieces = reading.pieces
    for reader in readers.for_languages:
        others = [line for line in lines if not all(piece.sure and piece.is_latin for piece in line.pieces)]
        for line, reading in _readings(others, reader, "quick"):
            if _is_better(reading, line):
                line.pieces = _with_latin_words(reading, line)


def read_unknown_scripts(lines: list[OcrLine], readers: Readers) -> None:
    """Reads unexplained print with the whole of the larger model, which knows Chinese, Japanese and Vietnamese."""
    if readers.larger is readers.first or not readers.larger.locates_glyphs:
        return
    printed = (line for line in lines if not line.in_artwork and len(line.strip.runs) > 1)
    unread = [
        line for line in printed if line.strip.height < DRAWING * line.strip.em and (suspect(line) or _is_garbled(line))
    ]
    # Most such lines are plain letters in an odd face. The lean network reads those, and the whole is slow to load.
    unaccented = [line for line in unread if not _ACCENTED.search(line.text)]
    for line, reading in _readings(unaccented, readers.larger, "wide"):
        if reading.pieces and all(_is_plain(piece, line) for piece in reading.pieces):
            line.pieces = reading.pieces if reading.legibility > line.legibility + SURER else line.pieces
            unread.remove(line)
    for line, reading in _readings(unread, readers.larger, "any_script"):
        margin = 0 if IDEOGRAPH.search(reading.text) else SURER
        if reading.legibility > line.legibility + margin and not _GREEK_WORD.search(reading.text):
            line.pieces = reading.pieces


def _is_plain(piece: Piece, line: OcrLine) -> bool:
    """Whether it was read well, or else as more characters than would fit there in Chinese or Japanese."""
    width = (piece.x1 - piece.x0) / line.strip.unit
    return piece.score >= CREDIBLE or width < 0.5 or (len(piece.text) > 1.5 * width and not piece.unread)


def suspect(line: OcrLine) -> float:
    """How much of a line's ink, in ems, looks like text that its reading does not explain."""
    amounts = {piece: amount for piece in line.pieces if (amount := _unexplained(piece, line))}
    if sum(amounts.values()) < SUSPECT:
        return 0.0
    total = sum(amount for piece, amount in amounts.items() if looks_printed(line.strip, piece.x0, piece.x1))
    return total if total >= SUSPECT else 0.0


def _unexplained(piece: Piece, line: OcrLine) -> float:
    if piece.sure and piece.text.isascii():
        return 0.0
    garbled = not piece.reader.locates_glyphs and piece.confidence < GARBLED
    unknown = 3 * piece.text.count(UNKNOWN) > len(piece.text)
    greek = piece.reader.locates_glyphs and _GREEK_WORD.search(piece.text.replace(UNKNOWN, "α"))
    return (piece.x1 - piece.x0) / line.strip.unit if garbled or unknown or greek else piece.unread


def _is_garbled(line: OcrLine) -> bool:
    strip = line.strip
    return line.legibility < GARBLED and strip.width > 2 * strip.height and looks_printed(strip, 0, strip.width)


def _readings(lines: list[OcrLine], reader: Recognizer, effort: Effort) -> list[tuple[OcrLine, OcrLine]]:
    return list(zip(lines, read_strips(reader, [line.strip for line in lines], effort), strict=True))


def _foreign_letters(pieces: list[Piece]) -> int:
    return sum(len(FOREIGN_LETTER.findall(piece.text)) for piece in pieces if piece.confidence >= CREDIBLE)


def _is_better(reading: OcrLine, line: OcrLine) -> bool:
    gained = _foreign_letters(reading.pieces) > _foreign_letters(line.pieces)
    needed = GARBLED / 2 if gained else max(line.legibility - 0.1, GARBLED / 2)
    return not all(piece.is_latin for piece in reading.pieces) and reading.legibility > needed


def _with_latin_words(reading: OcrLine, first: OcrLine) -> list[Piece]:
    """Tesseract leans towards the line's language, and reads "mm" as "тт". A sure code or unit overrules it."""
    sure = [piece for piece in first.pieces if piece.sure and _CODE_OR_UNIT.fullmatch(piece.text)]
    return [
        next((own for own in sure if min(own.overlap(piece), piece.overlap(own)) > 0.9), piece)
        for piece in reading.pieces
    ]

"""Finds the lines that are not in Latin letters, and reads each of them whole with an engine for its script.

PP-OCRv6 passes over Hangul and Cyrillic in silence, so the sign of another script is ink that no glyph accounts for.
With Tesseract it is low confidence, and the built-in model marks the characters that it does not know.
"""

import re

from pagegate.processors.ocr.engine import UNKNOWN, Recognizer
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.scripts.alphabets import CONVINCING, evidence, has_twin, mangled, may_be_latin
from pagegate.processors.ocr.scripts.homoglyphs import settle_homoglyphs
from pagegate.processors.ocr.text.pieces import OcrLine, Piece, read_strips
from pagegate.processors.ocr.text.reading import GARBLED, Readers
from pagegate.processors.ocr.text.shapes import looks_printed
from pagegate.schemas.tokens import LATIN_UNITS

SUSPECT = 1.4
"""This much unexplained ink in a line, two syllables' worth, may be another script."""
PROBED_LINES, PROBED_LENGTH = 6, 12
"""A script is looked for in this many lines. A page's first reader is chosen on this many heights of each."""
FEWEST_LETTERS = 3
"""Of those that only the script has, to show that it is on the page."""
_CODE_OR_UNIT = re.compile(rf"(?:[A-Z]{{1,5}}-?\d{{2,}}|{LATIN_UNITS})\W?")


def first_reader(strips: list[Strip], readers: Readers) -> Recognizer:
    """The built-in model for a page of Korean or Russian, which spares the Latin engine a reading of nothing."""
    builtin = readers.builtin
    if not builtin or builtin is readers.latin:
        return readers.latin
    if not readers.latin.locates_glyphs:  # Tesseract is far slower, and so only reads what is in doubt
        return builtin
    long = [strip for strip in strips if not strip.pictured and strip.width > PROBED_LENGTH * strip.height]
    if builtin not in readers.foreign or len(long) < PROBED_LINES:
        return readers.latin
    sample = [strip.start(PROBED_LENGTH) for strip in long[:: len(long) // PROBED_LINES][:PROBED_LINES]]
    foreign = sum(evidence(line.pieces) >= FEWEST_LETTERS for line in read_strips(builtin, sample))
    return builtin if 3 * foreign >= len(sample) else readers.latin


def read_scripts(lines: list[OcrLine], readers: Readers) -> None:
    """Rereads in place the lines that are in another script."""
    for reader in readers.foreign if readers.asked.languages or any(map(suspect, lines)) else ():
        others = [line for line in lines if not _plainly_latin(line) and not _read_by(line, reader)]
        suspects = sorted(filter(suspect, others), key=lambda line: -suspect(line) / (1 + 2 * line.strip.pictured))
        if readers.asked.languages or _is_present(reader, suspects[:PROBED_LINES]):
            for line, reading in zip(others, read_strips(reader, [line.strip for line in others]), strict=True):
                if _is_better(reading, line):
                    line.pieces = reading.pieces if reader.locates_glyphs else _with_latin_words(reading, line)
    settle_homoglyphs(lines)


def suspect(line: OcrLine) -> float:
    """How much of a line's ink, in ems, looks like text that its reading does not explain."""
    amounts = {piece: amount for piece in line.pieces if (amount := _unexplained(piece, line))}
    if sum(amounts.values()) < SUSPECT:
        return 0.0
    total = sum(amount for piece, amount in amounts.items() if looks_printed(line.strip, piece.x0, piece.x1))
    return total if total >= SUSPECT else 0.0


def _unexplained(piece: Piece, line: OcrLine) -> float:
    twin = mangled(piece) and not _in_english(piece, line)
    garbled = not piece.reader.locates_glyphs and piece.confidence < GARBLED
    unknown = 3 * piece.text.count(UNKNOWN) > len(piece.text)
    return (piece.x1 - piece.x0) / line.strip.unit if twin or garbled or unknown else piece.unread


def _in_english(piece: Piece, line: OcrLine) -> bool:
    """Whether a word stands among plainly Latin ones, so that a worn "Pope" is not taken for "Горе"."""
    plain = [each for each in line.pieces if each.sure and re.fullmatch(r"[A-Z]?[a-z]{2,}\W?", each.text)]
    return may_be_latin(piece.text) and 2 * sum(not has_twin(each.text) for each in plain) >= len(line.pieces)


def _plainly_latin(line: OcrLine) -> bool:
    return all(piece.sure and piece.is_latin and not has_twin(piece.text) for piece in line.pieces)


def _read_by(line: OcrLine, reader: Recognizer) -> bool:
    return any(piece.reader is reader for piece in line.pieces)


def _is_present(reader: Recognizer, sample: list[OcrLine]) -> bool:
    """Whether the engine makes good words of a line that the first reading could not explain."""
    readings = read_strips(reader, [line.strip for line in sample])
    return any(
        evidence(reading.pieces) >= (1 if any(map(mangled, line.pieces)) else FEWEST_LETTERS)
        and reading.legibility > GARBLED
        for line, reading in zip(sample, readings, strict=True)
    )


def _with_latin_words(reading: OcrLine, latin: OcrLine) -> list[Piece]:
    """Tesseract leans towards the line's language, and reads "mm" as "тт". A sure code or unit overrules it."""
    sure = [piece for piece in latin.pieces if piece.confidence >= CONVINCING and _CODE_OR_UNIT.fullmatch(piece.text)]
    return [
        next((own for own in sure if min(own.overlap(piece), piece.overlap(own)) > 0.9), piece)
        if not evidence([piece])
        else piece
        for piece in reading.pieces
    ]


def _is_better(reading: OcrLine, line: OcrLine) -> bool:
    """A Latin engine can be sure of its nonsense, so letters that only another script has count for more."""
    gained = evidence(reading.pieces) - evidence(line.pieces)
    if gained > 0 and reading.legibility > GARBLED / 2:
        return True
    foreign = not all(piece.is_latin for piece in reading.pieces)
    return foreign and gained == 0 and reading.legibility > max(line.legibility - 0.1, GARBLED / 2)

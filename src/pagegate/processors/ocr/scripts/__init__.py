"""Finds which scripts a page is in, and reads each word with the engine for its own.

Every line is read as Latin first. PP-OCRv6 passes over Hangul and Cyrillic in silence, so the sign of another script
is ink that no glyph accounts for; with Tesseract, it is low confidence.
"""

import re
from collections.abc import Mapping

from pagegate.processors.ocr.engine import Recognizer
from pagegate.processors.ocr.scripts.alphabets import (
    FOREIGN_LETTER,
    convincing,
    evidence,
    has_twin,
    mangled,
    may_be_latin,
)
from pagegate.processors.ocr.scripts.mixed import combine
from pagegate.processors.ocr.text.pieces import OcrLine, Piece, read_strips
from pagegate.processors.ocr.text.reading import Readers
from pagegate.processors.ocr.text.shapes import looks_printed

SUSPECT = 1.4
"""This much unexplained ink in a line, two syllables' worth, may be another script."""
IN_PICTURE = 0.4
"""Unexplained ink counts for this much in a picture, where most of it is the picture."""
GARBLED = 0.55
"""Below this, a reading by an engine that never stays silent explains nothing."""
POOR_LINE = 0.75
"""A foreign line read with less confidence than this is read again."""
PROBED_LINES = 4


def _unexplained(piece: Piece, line: OcrLine) -> float:
    twin = mangled(piece) and not _in_english(piece, line)
    garbled = twin or (not piece.reader.locates_glyphs and piece.confidence < GARBLED)
    return (piece.x1 - piece.x0) / line.strip.unit if garbled else piece.unread


def _in_english(piece: Piece, line: OcrLine) -> bool:
    """Worn, "Pope" could be "Горе", but not among words that could be nothing but Latin."""
    plain = [each for each in line.pieces if each.sure and re.fullmatch(r"[A-Z]?[a-z]{2,}\W?", each.text)]
    return may_be_latin(piece.text) and 2 * sum(not has_twin(each.text) for each in plain) >= len(line.pieces)


def suspect(line: OcrLine) -> float:
    """How much of a line's ink looks like text that its reading does not explain."""
    if sum(_unexplained(piece, line) for piece in line.pieces) < SUSPECT:
        return 0.0
    amount = sum(_unexplained(piece, line) for piece in line.pieces if looks_printed(line.strip, piece.x0, piece.x1))
    return amount if amount >= SUSPECT else 0.0


def _read_in_parts(line: OcrLine, lines: list[OcrLine]) -> bool:
    """A cut that takes in a chart's bars or a table's rows makes no sense, but other cuts of its words do."""
    if not line.strip.pictured:
        return False
    box = line.strip.box
    lower = (other for other in lines if other.strip.box.height < 0.6 * box.height)
    competing = [other for other in lower if other.strip.box.share_in(box) > 0.5 and other.legibility >= POOR_LINE]
    return 3 * sum(other.strip.box.width for other in competing if not suspect(other)) > box.width


def read_scripts(lines: list[OcrLine], readers: Readers) -> list[str]:
    """Rereads in place the lines that are in another script. Returns the languages that had no engine at hand."""
    amounts = {line: amount for line in lines if (amount := suspect(line)) and not _read_in_parts(line, lines)}
    named = bool(readers.asked.languages)
    if not named and weighed(amounts) < SUSPECT:
        return []
    unclaimed = sorted(amounts, key=lambda line: -amounts[line])
    readings: dict[str, dict[OcrLine, list[Piece]]] = {}
    probed: dict[str, list[OcrLine]] = {}
    for language in readers.languages * 2:  # one language's lines may at first crowd out another's
        sample = unclaimed[:PROBED_LINES]
        if language in readings or probed.get(language) == sample or not (sample or named):
            continue
        probed[language] = sample
        if (reader := readers.foreign(language)) and (named or _is_present(reader, sample)):
            found = readings[language] = _read_twice(reader, [line for line in lines if not _plainly_latin(line)])
            unclaimed = [line for line in unclaimed if not evidence(found.get(line, []))]
    if ranked := sorted(readings.values(), key=lambda found: -sum(map(evidence, found.values()))):
        combine([(line, _best([found[line] for found in ranked])) for line in ranked[0]], readers.latin)
    return [language for language in probed if unclaimed and not readers.foreign(language)]


def weighed(amounts: Mapping[OcrLine, float]) -> float:
    return sum(amount * (IN_PICTURE if line.strip.pictured else 1) for line, amount in amounts.items())


def _read_twice(reader: Recognizer, lines: list[OcrLine]) -> dict[OcrLine, list[Piece]]:
    """Tesseract now and then misjudges a whole line's height, and reads it well when told not to look for that."""

    def foreign(reading: OcrLine) -> list[float]:
        return [piece.confidence for piece in reading.pieces for _ in FOREIGN_LETTER.findall(piece.text)]

    first = read_strips(reader, [line.strip for line in lines])
    poor = [each for each in first if sum(foreign(each)) < POOR_LINE * len(foreign(each)) or each.legibility < 0.2]
    for reading, again in zip(poor, read_strips(reader, [each.strip for each in poor], "wide"), strict=True):
        if sum(foreign(again)) > 1.1 * sum(foreign(reading)):
            reading.pieces = again.pieces
    return {line: reading.pieces for line, reading in zip(lines, first, strict=True)}


def _plainly_latin(line: OcrLine) -> bool:
    return all(piece.sure and not has_twin(piece.text) for piece in line.pieces)


def _is_present(reader: Recognizer, sample: list[OcrLine]) -> bool:
    """Whether the engine makes words of a good part of the ink that the Latin reading left over."""
    for latin, foreign in zip(sample, read_strips(reader, [line.strip for line in sample]), strict=True):
        unit = latin.strip.unit
        blanks = [
            piece
            for piece in latin.pieces
            if piece.confidence < 0.6 or _unexplained(piece, latin) * unit > 0.3 * (piece.x1 - piece.x0)
        ]
        words = [word for word in foreign.pieces if sum(map(word.overlap, blanks)) > 0.5]
        good = [word for word in words if convincing(word) or _fills_its_width(word, unit)]
        enough = evidence(good) >= (1 if any(map(mangled, blanks)) else 3) or any(
            _fills_its_width(w, unit) for w in good
        )
        if enough and sum(word.x1 - word.x0 for word in good) > 0.4 * suspect(latin) * unit:
            return True
    return False


def _fills_its_width(word: Piece, unit: float) -> bool:
    """Korean is read right at low confidence too. What is no Korean seldom comes out as one syllable to each square."""
    squares = (word.x1 - word.x0) / unit
    return (
        word.confidence > 0.4 and bool(re.fullmatch("[가-힣]{2,}", word.text)) and 0.8 < squares / len(word.text) < 1.2
    )


def _best(readings: list[list[Piece]]) -> list[Piece]:
    """The reading with the most evidence, with the others' good words put in where it has none."""
    best, *others = sorted(readings, key=lambda pieces: -evidence(pieces))
    for piece in (piece for other in others for piece in other if evidence([piece]) + len(piece.text) // 4 > 1):
        if not any(convincing(own) and piece.overlap(own) > 0.2 for own in best):
            best = sorted([*(own for own in best if own.overlap(piece) < 0.5), piece], key=lambda own: own.x0)
    return best

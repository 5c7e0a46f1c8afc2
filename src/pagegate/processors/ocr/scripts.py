"""Finds which scripts a page is in, and reads each word with the engine for its own.

Every line is read as Latin first. PP-OCRv6 passes over Hangul and Cyrillic in silence, so the sign of another script
is ink that no glyph accounts for; with Tesseract, it is low confidence. The engines for other scripts in turn make
nonsense of Latin codes, so a mixed line is put together from both readings.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from pagegate.processors.ocr.engine import Recognizer
from pagegate.processors.ocr.pieces import Line, Piece, read_stretches, read_strips

DETECTED = ("ko", "ru")
"""The languages that are tried when none is given."""
SUSPECT = 1.4
"""This much unexplained ink in a line, two syllables' worth, may be another script."""
GARBLED = 0.55
"""Below this, a reading by an engine that never stays silent explains nothing."""
CONVINCING = 0.8
PROBED_LINES = 4
PLAUSIBLE = 0.5

_FOREIGN = "\u0400-\u1cff\u3040-\u9fff\uac00-\ud7a3\u0370-\u03ff"
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_PUNCTUATION = r"""[.,:;!?()«»"'“”„…\-–—]"""
_ALL_FOREIGN = re.compile(rf"{_PUNCTUATION}*[{_FOREIGN}](?:[{_FOREIGN}]|{_PUNCTUATION})*")
_AFFIXES = re.compile(rf"((?:{_PUNCTUATION}?[{_FOREIGN}]+)?)(.*?)((?:-?[{_FOREIGN}]+{_PUNCTUATION}*)?)")
_TWINS = "АВЕКМНОРСТХаеорсухЗ"
"""Cyrillic letters that look like Latin ones, or like a digit."""
_CYRILLIC_LOOK = re.compile(r"[ABEKMHOPCTXYaeopcyxkmnurb36]*")
"""Latin text that could be a misreading of Cyrillic."""
_CODE = re.compile(r"[A-Z]-?\d\d")


def suspect(line: Line) -> float:
    """How much of a line's ink looks like text that its reading does not explain."""
    amount = sum(
        piece.unread
        if piece.reader.locates_glyphs or piece.confidence > GARBLED
        else (piece.x1 - piece.x0) / line.strip.unit
        for piece in line.pieces
    )
    return amount if amount >= SUSPECT else 0.0


def read_scripts(
    lines: list[Line], languages: Sequence[str], given: bool, find: Callable[[str], Recognizer | None]
) -> list[str]:
    """Rereads in place the lines that are in these languages. Returns the languages that had no engine at hand."""
    readings: dict[str, dict[int, list[Piece]]] = {}
    missing: list[str] = []
    unclaimed = sorted((index for index, line in enumerate(lines) if suspect(line)), key=lambda i: -suspect(lines[i]))
    probed: dict[str, list[int]] = {}
    for language in [*languages] * 2:  # one language's lines may at first crowd out another's
        sample = unclaimed[:PROBED_LINES]
        if (
            language in readings
            or language in missing
            or (not given and (not sample or probed.get(language) == sample))
        ):
            continue
        probed[language] = sample
        if (reader := find(language)) is None:
            missing.append(language)
        elif given or _is_present(reader, [lines[index] for index in sample]):
            wanted = [index for index, line in enumerate(lines) if not _plainly_latin(line)]
            read = read_strips(reader, [lines[index].strip for index in wanted])
            found = readings[language] = {index: line.pieces for index, line in zip(wanted, read, strict=True)}
            unclaimed = [index for index in unclaimed if not _evidence(found.get(index, []))]
    ranked = sorted(readings.values(), key=lambda found: -sum(map(_evidence, found.values())))
    mixed = [
        (line, _best([found[index] for found in ranked]))
        for index, line in enumerate(lines)
        if ranked and index in ranked[0]
    ]
    _combine(mixed)
    return missing if unclaimed else []


def _plainly_latin(line: Line) -> bool:
    return all(piece.sure and not _looks_cyrillic(piece) for piece in line.pieces)


def _looks_cyrillic(piece: Piece) -> bool:
    letters = re.sub(r"\W", "", piece.text)
    return not letters.isdigit() and bool(letters) and bool(_CYRILLIC_LOOK.fullmatch(letters.strip("0124579")))


def _convincing(piece: Piece) -> bool:
    return piece.confidence >= CONVINCING and bool(_ALL_FOREIGN.fullmatch(piece.text))


def _evidence(pieces: list[Piece]) -> int:
    """Letters that can only be of a foreign script, in words that were read well. A syllable counts double."""
    letters = "".join(piece.text for piece in pieces if _convincing(piece))
    return sum(2 if letter > "\u3000" else 1 for letter in _FOREIGN_LETTER.findall(letters) if letter not in _TWINS)


def _is_present(reader: Recognizer, sample: list[Line]) -> bool:
    """Whether the engine makes words of a good part of the ink that the Latin reading left over."""
    for latin, foreign in zip(sample, read_strips(reader, [line.strip for line in sample]), strict=True):
        doubted = [piece for piece in latin.pieces if not piece.sure]
        words = [p for p in foreign.pieces if _convincing(p) and sum(p.overlap(other) for other in doubted) > 0.5]
        if _evidence(words) >= 3 and sum(p.x1 - p.x0 for p in words) > 0.4 * suspect(latin) * latin.strip.unit:
            return True
    return False


def _best(readings: list[list[Piece]]) -> list[Piece]:
    """The reading with the most evidence, with the others' good words put in where it has none."""
    best, *others = sorted(readings, key=lambda pieces: -_evidence(pieces))
    for piece in (piece for other in others for piece in other if _evidence([piece]) > 1):
        if not any(_convincing(own) and piece.overlap(own) > 0.2 for own in best):
            best = sorted([*(own for own in best if own.overlap(piece) < 0.5), piece], key=lambda own: own.x0)
    return best


def _combine(mixed: list[tuple[Line, list[Piece]]]) -> None:
    """Gives each line its Latin words from one reading and the rest from the other."""
    cores: list[tuple[Line, Piece, Recognizer]] = []
    for line, foreign in mixed:
        if not line.pieces:
            continue
        reader, evident = line.pieces[0].reader, _evidence(foreign) > 0
        latin = [piece for piece in line.pieces if _stays_latin(piece, foreign, line, evident)]
        others = [piece for piece in foreign if sum(piece.overlap(word) for word in latin) < 0.6]
        parts = [part for piece in others for part in _by_script(piece, line, latin)]
        cores += [(line, part, reader) for part in parts if _is_core(part)]
        line.pieces = sorted(latin + parts, key=lambda piece: piece.x0)
    if not cores:
        return
    readings = read_stretches(cores[0][2], [(line.strip, core.x0, core.x1) for line, core, _ in cores], "wide")
    for (line, core, _), pieces in zip(cores, readings, strict=True):
        pieces = [piece for piece in pieces if piece.text]
        if pieces and min(piece.merit for piece in pieces) >= min(PLAUSIBLE, core.confidence):
            pieces[0].joined = core.joined
            at = next(index for index, piece in enumerate(line.pieces) if piece is core)
            line.pieces[at : at + 1] = pieces


def _stays_latin(piece: Piece, foreign: list[Piece], line: Line, evident: bool) -> bool:
    rivals = [other for other in foreign if other.overlap(piece) > 0.5 or piece.overlap(other) > 0.5]
    if not piece.text or piece.unread:
        return not rivals
    worded = [other for other in rivals if _FOREIGN_LETTER.search(other.text)]
    if not worded:
        return piece.confidence >= PLAUSIBLE or not rivals
    if any(_evidence([other]) for other in worded):  # a good foreign word, against which only unmistakable Latin stands
        cyrillic = worded[0].text < "\u3000"
        return (
            piece.sure and len(piece.text) > 1 and (not cyrillic or not _looks_cyrillic(piece)) and piece.text.isascii()
        )
    if _looks_cyrillic(piece) and not _CODE.search(piece.text) and all(o.confidence >= PLAUSIBLE for o in worded):
        english = any(
            other.sure and len(other.text) > 2 and other.text.isalpha() and not _looks_cyrillic(other)
            for other in line.pieces
        )
        if max(worded[0].text) < "\u3000":
            return english and not evident and (len(piece.text) < 4 or piece.text.islower())
    return piece.confidence >= (PLAUSIBLE if max(other.confidence for other in worded) < PLAUSIBLE else CONVINCING)


def _is_core(piece: Piece) -> bool:
    """Whether a piece of the foreign reading is likely to be Latin or figures, which the Latin engine reads better."""
    if not _FOREIGN_LETTER.search(piece.text):
        return bool(re.search(r"\w", piece.text)) or piece.confidence < CONVINCING
    return not _ALL_FOREIGN.fullmatch(piece.text) and bool(re.search(r"\d|[^\w\s.,:;()«»/-]", piece.text))


def _by_script(piece: Piece, line: Line, latin: list[Piece]) -> list[Piece]:
    """A word such as "E204가" or "USB-порт" in parts, cut at the gaps in the ink that fit its foreign letters."""
    x0 = max([piece.x0, *(word.x1 for word in latin if word.x0 <= piece.x0 < word.x1 < piece.x1)])
    x1 = min([piece.x1, *(word.x0 for word in latin if x0 < word.x0 < piece.x1 <= word.x1)])
    piece = replace(piece, x0=x0, x1=x1)
    match = _AFFIXES.fullmatch(piece.text)
    if _ALL_FOREIGN.fullmatch(piece.text) or not match:
        return [piece]
    head, core, tail = match.groups()
    if head < "\u3000" and len(head) < 4:  # a few Cyrillic letters before figures are a Latin code, misread
        head, core = "", head + core
    if tail and max(tail) < "\u3000" and not (core[-1:].isdigit() or tail[0] == "-"):
        core, tail = core + tail, ""
    gaps = [(a[1], b[0]) for a, b in zip(line.strip.runs, line.strip.runs[1:], strict=False) if x0 < a[1] and b[0] < x1]
    if not core or not gaps or not (head or tail):
        return [piece]
    after_head = min(gaps, key=lambda gap: abs(gap[0] - x0 - _width(head, line))) if head else (x0, x0)
    before_tail = min(gaps, key=lambda gap: abs(x1 - gap[1] - _width(tail, line))) if tail else (x1, x1)
    if after_head[1] >= before_tail[0]:
        return [piece]
    spans = (head, x0, after_head[0]), (core, after_head[1], before_tail[0]), (tail, before_tail[1], x1)
    parts = [
        replace(piece, text=text, x0=left, x1=right, joined=True, alternatives=[])
        for text, left, right in spans
        if text
    ]
    parts[0].joined = False
    return parts


def _width(text: str, line: Line) -> float:
    """Roughly, in pixels: a syllable is square, a letter about half as wide, and a stop half of that."""
    ems = sum(1.0 if letter > "\u3000" else 0.58 if letter.isalpha() else 0.3 for letter in text)
    return (ems - 0.12) * line.strip.unit

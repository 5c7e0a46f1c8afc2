"""Puts a line together from a Latin and a foreign reading: each engine makes nonsense of the other's script.

Whatever is not plainly foreign is shown to the Latin engine alone, since among foreign words it drops Latin ones too.
Then the better reading is taken, word by word.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from pagegate.processors.ocr.engine import Effort, Recognizer
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.scripts import alphabets
from pagegate.processors.ocr.scripts.affixes import by_script, holds_syllable
from pagegate.processors.ocr.scripts.alphabets import CONVINCING, FOREIGN_WORD, SYLLABLE, TWINS, convincing, evidence
from pagegate.processors.ocr.text.pieces import SURE, OcrLine, Piece, read_stretches
from pagegate.processors.ocr.text.spaces import CLEAR_SPACE
from pagegate.schemas.tokens import LATIN_UNITS, RUSSIAN_UNITS

PLAUSIBLE = 0.5
"""The confidence of a reading that is better than none."""

_NUMBER = re.compile(r"[-+±]?[\d.,]*\d")
_CODE = re.compile(r"[A-Z]{1,5}-?\d{2,}\W?")
_DEBRIS = re.compile(r"[^\w\s.,:;!?()«»%°/№+–—-]|^[(“\"][가-힣]$")
_PLAIN_WORD = re.compile(r"[가-힣]+\W?|[а-яё]{4,}\W?")
_PARTICLE = re.compile("[을를은는가의와과]|에[서는게]?|으?로")
"""Korean endings that never stand alone. The room beside a figure 1 can look like a space before them."""

_Run = tuple[OcrLine, list[Piece]]
"""Neighbouring parts of a line's foreign reading that may be Latin."""


@dataclass
class _Zone:
    """Words of the two readings that lie on the same ink."""

    latin: list[Piece]
    foreign: list[Piece]

    @property
    def twins(self) -> bool:
        """Both readings are of the same shapes, such as "cop" and "сор"."""
        foreign, latin = ("".join(filter(str.isalnum, _text(side))) for side in (self.foreign, self.latin))
        shapes = foreign.translate(TWINS)
        return shapes != foreign and shapes.lower().replace("0", "o") == latin.lower().replace("0", "o")


def combine(mixed: list[tuple[OcrLine, list[Piece]]], reader: Recognizer) -> None:
    """Each line holds the Latin engine's reading, and is given the better of that and the foreign one."""
    parted = {line: by_script(words, line) for line, words in mixed}
    runs = [(line, run) for line, parts in parted.items() for run in _contested_runs(parts, line)]
    # Cyrillic anywhere in view makes the Latin engine drop "B" and "X", so likely Latin is never shown beside it.
    worded = [(line, run) for line, run in runs if any(map(convincing, run))]
    likely = [(line, run) for line, run in runs if not any(map(convincing, run))]
    _read_alone(worded, reader, "wide")
    _read_alone(likely, reader, "wide")
    for entry in likely + [(line, run) for line, run in worded if len(run) > 1]:
        _read_alone([entry], reader, "thorough")
    for line, parts in parted.items():
        spans = [(run[0].x0, run[-1].x1) for owner, run in runs if owner is line]
        latin = [piece for piece in line.pieces if any(x0 <= (piece.x0 + piece.x1) / 2 <= x1 for x0, x1 in spans)]
        zones = list(_zones(latin, parts))
        line.pieces = [piece for index in range(len(zones)) for piece in _choose(zones, index, line.strip)]
        if evidence(parts) or any(piece in parts for piece in line.pieces):
            _finish(line, parts, reader)


def _text(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _contested_runs(parts: list[Piece], line: OcrLine) -> Iterator[list[Piece]]:
    """Neighbours go together, since "V" is read better after its number, but a word in foreign letters goes alone."""
    run: list[Piece] = []
    for before, part in zip([None, *parts], parts, strict=False):
        counted = before is not None and before.confidence > 0.2 and bool(_NUMBER.fullmatch(before.text))
        unit = counted and len(part.text) < 7 and not SYLLABLE.search(part.text)
        contested = _may_be_latin(part, line, unit=unit)
        apart = (FOREIGN_WORD.fullmatch(part.text) and not unit) or (run and FOREIGN_WORD.fullmatch(run[-1].text))
        if run and (apart or not contested):
            yield run
            run = []
        run += [part] * contested
    if run:
        yield run


def _may_be_latin(part: Piece, line: OcrLine, *, unit: bool) -> bool:
    """A part that was read badly, that the Latin engine read too, that has Latin twins, or that may be a unit."""
    text = part.text
    if FOREIGN_WORD.fullmatch(text) and SYLLABLE.search(text):
        if part.joined or holds_syllable(line.strip, part.x0, part.x1):
            return False
    elif part.confidence >= CONVINCING and re.fullmatch(rf"(?:{RUSSIAN_UNITS})\W?", text):
        return False
    twin = len(text) > 2 and not text.islower() and text.translate(TWINS).isascii()
    seen = sum(g.text.isalpha() and part.x0 <= g.x <= part.x1 for piece in line.pieces for g in piece.glyphs)
    return not convincing(part) or twin or ((unit or seen > len(text) / 2) and not part.joined)


def _read_alone(runs: list[_Run], reader: Recognizer, effort: Effort) -> None:
    """Puts a new Latin reading of each run in its line, unless the line has a better one."""
    runs = [(line, run) for line, run in runs if not _tiled(line.pieces, run[0].x0, run[-1].x1)]
    stretches = [(line.strip, run[0].x0, run[-1].x1) for line, run in runs]
    readings = read_stretches(reader, stretches, effort)
    for (line, _), (strip, x0, x1), new in zip(runs, stretches, readings, strict=True):
        old = [piece for piece in line.pieces if piece.x1 > x0 and piece.x0 < x1]
        within = old and old[0].x0 >= x0 and old[-1].x1 <= x1
        if new and (not within or OcrLine(strip, new).legibility > OcrLine(strip, old).legibility):
            line.pieces = sorted([piece for piece in line.pieces if piece not in old] + new, key=lambda piece: piece.x0)


def _tiled(pieces: list[Piece], x0: int, x1: int) -> bool:
    """Whether sure words fill these columns from edge to edge."""
    inside = [piece for piece in pieces if piece.x1 > x0 and piece.x0 < x1]
    return bool(inside) and (inside[0].x0, inside[-1].x1) == (x0, x1) and all(p.sure and not p.short for p in inside)


def _zones(latin: list[Piece], foreign: list[Piece]) -> Iterator[_Zone]:
    zone, end = _Zone([], []), 0
    for piece, is_latin in sorted([*((p, False) for p in foreign), *((p, True) for p in latin)], key=lambda e: e[0].x0):
        if piece.x0 >= end and end:
            yield zone
            zone = _Zone([], [])
        (zone.latin if is_latin else zone.foreign).append(piece)
        end = max(end, piece.x1)
    yield zone


def _choose(zones: list[_Zone], index: int, strip: Strip) -> list[Piece]:
    zone = zones[index]
    if not _text(zone.foreign) or not _text(zone.latin):
        return zone.foreign if _text(zone.foreign) or not zone.latin else zone.latin
    zone.latin[0].joined = zone.foreign[0].joined
    latin = _twin_is_latin(zones, index) if zone.twins else _is_latin(zone, strip)
    return zone.latin if latin else zone.foreign


def _is_latin(zone: _Zone, strip: Strip) -> bool:
    latin, foreign = _text(zone.latin), _text(zone.foreign)
    latin_merit, foreign_merit = (min(piece.score for piece in side) for side in (zone.latin, zone.foreign))
    if _CODE.fullmatch(latin) and all(piece.sure for piece in zone.latin):
        return True
    if not alphabets.FOREIGN_LETTER.search(foreign):
        return latin_merit >= min(foreign_merit, 0.6 * PLAUSIBLE)
    korean = SYLLABLE.search(foreign) and FOREIGN_WORD.fullmatch(foreign)
    if korean and (foreign_merit >= CONVINCING or holds_syllable(strip, zone.latin[0].x0, zone.latin[-1].x1)):
        return False
    look_alike = evidence(zone.foreign) and len(foreign) > 3 and alphabets.has_twin(latin)
    if look_alike or any(alphabets.mangled(piece) or piece.unread for piece in zone.latin):
        return False
    if not all(alphabets.well_formed(piece.text) for piece in zone.foreign):
        return latin_merit >= PLAUSIBLE
    complete = latin.isascii() and len(latin) >= 0.6 * len(foreign)
    return complete and latin_merit >= min(max(foreign_merit, CONVINCING), SURE)


def _twin_is_latin(zones: list[_Zone], index: int) -> bool:
    """Letters before figures make a Latin code. Other words are in the script of the nearest words that show theirs."""
    text = _text(zones[index].latin)
    if re.search(r"[A-Z0]-?\d\d", text.upper()) or "°" in text + _text(zones[index].foreign):
        return True
    if index and _text(zones[index - 1].foreign)[-1:].isdigit() and re.fullmatch(rf"(?:{LATIN_UNITS})\W?", text):
        return True
    if re.search("[a-z][A-Z]", text):
        return False
    english = [any(p.sure and re.fullmatch(r"[A-Z]?[a-z]{2,}\W?", p.text) for p in zone.latin) for zone in zones]
    shown = [
        (abs(at - index), english[at])
        for at, zone in enumerate(zones)
        if not zone.twins and (english[at] or evidence(zone.foreign))
    ]
    nearest = [latin for _, latin in sorted(shown)[:3]]
    return bool(nearest) and all(nearest) and (len(text) < 5 or text.islower())


def _finish(line: OcrLine, parts: list[Piece], reader: Recognizer) -> None:
    line.pieces = [_as_syllables(piece, parts, line.strip) for piece in line.pieces]
    for word, piece in pairwise(line.pieces):
        close = piece.x0 - word.x1 < 1.3 * CLEAR_SPACE * line.strip.unit and word.text.isascii()
        piece.joined = piece.joined or (close and bool(_PARTICLE.fullmatch(piece.text)))
    for before, piece in zip([None, *line.pieces], line.pieces, strict=False):
        foreign = piece in parts
        if re.fullmatch(r"[АВЕКМНОРСТХ]{1,5}-?\d{2,}\W?", piece.text):
            piece.text, piece.reader = piece.text.translate(TWINS), reader
        if piece.text and evidence(parts) and not (foreign and _PLAIN_WORD.fullmatch(piece.text)):
            piece.disputed = piece.score < 0.6 or (foreign and bool(_DEBRIS.search(piece.text)))
            piece.disputed |= (piece.text == "C" or not piece.reader.locates_glyphs) and _nearly_a_token(before, piece)


def _nearly_a_token(before: Piece | None, piece: Piece) -> bool:
    """As Tesseract misreads Latin out of an English sentence: "$2110" for "S2110", "163 rom" for "163 rpm"."""
    counted = before is not None and bool(_NUMBER.fullmatch(before.text))
    no_unit = re.fullmatch(r"[A-Za-z]{1,5}\W?", piece.text) and not re.fullmatch(
        rf"(?:{LATIN_UNITS}|[ALmgs])\W?", piece.text
    )
    return bool((counted and no_unit) or re.fullmatch(r"[$£€(\[]\d{3,5}[.,]?|[A-Za-z]+=\d+\W?", piece.text))


def _as_syllables(piece: Piece, parts: list[Piece], strip: Strip) -> Piece:
    """Both engines can make "11" of "끄고", but no figure is as wide as it is tall."""
    square = piece.text.isdigit() and piece.x1 - piece.x0 >= 0.8 * strip.height * len(piece.text)
    if not square or not SYLLABLE.search(_text(parts)):
        return piece
    (again,) = read_stretches(parts[0].reader, [(strip, piece.x0, piece.x1)], "wide")
    if re.fullmatch("[가-힣]+", text := _text(again)):
        return replace(again[0], text=text, x0=piece.x0, x1=piece.x1, alternatives=[piece.text])
    return replace(piece, confidence=min(piece.confidence, PLAUSIBLE))

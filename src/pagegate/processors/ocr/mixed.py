"""Puts a line together from a Latin and a foreign reading: each engine makes nonsense of the other's script.

The foreign words are cut where their script changes, as in "E204가" and "USB-порт". Whatever is not plainly foreign is
shown to the Latin engine alone, since among foreign words it drops Latin ones too. Then the better reading is taken.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from pagegate.processors.ocr.engine import Effort
from pagegate.processors.ocr.lines import Strip
from pagegate.processors.ocr.pieces import SURE, Line, Piece, read_stretches
from pagegate.schemas.tokens import LATIN_UNITS, RUSSIAN_UNITS

CONVINCING, PLAUSIBLE = 0.8, 0.5
"""Confidences: of a reading that can overrule another, and of one that is better than none."""
SYLLABLE_TALL = 0.9
"""A mark with this share of the height of a Korean line is part of a syllable. Capitals and figures are lower."""
WORD_GAP = 0.24

_SYLLABLES = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3"
_FOREIGN = f"\u0370-\u1cff{_SYLLABLES}"
_MARKS = r""".,:;!?()«»"'“”„…/\-–—"""
_FOREIGN_LETTER, _SYLLABLE = re.compile(f"[{_FOREIGN}]"), re.compile(f"[{_SYLLABLES}]")
_FOREIGN_WORD = re.compile(rf"[{_MARKS}]*[{_FOREIGN}][{_FOREIGN}{_MARKS}]*")
_ODD_CASE = re.compile("[а-я][А-Я][а-я]{2}|[А-Я]{2}-[а-я]")
_AFFIXED = re.compile(r"([가-힣]*)(.*?)([가-힣]*)((?<=[가-힣])[.,:;!?)]?|)")
_HYPHENATED = re.compile(r"([^-]+-)([а-яё]{2,}\W?)")
_TWINS = dict(zip("АВЕКМНОРСТХУЗавекмнорстхузбги", "ABEKMHOPCTXY3aBeKMHopcTxy36ru", strict=True))
"""Cyrillic letters, and what the Latin engine takes them for."""
_CYRILLIC_LOOK = re.compile("(?:[ABEKMHOPCTXYaeopcxykΠ∏κΛΦΓ]|II|N(?=[AOP]))+")
_ODD_CODE = re.compile(r"[^\w\s.,:;!?()«»%°/№+–—-]|^[(“\"][가-힣]$")
_TWIN_CODE = re.compile(r"[АВЕКМНОРСТХ]{1,5}-?\d{2,}\W?")
_PARTICLE = re.compile("[을를은는가의와과]|에[서는게]?|으?로")
"""Korean endings that never stand alone. The room beside a figure 1 can look like a space before them."""
_GREEK = re.compile("[α-ω].?[α-ω].?[α-ω]")


def convincing(piece: Piece) -> bool:
    return (
        piece.confidence >= CONVINCING
        and bool(_FOREIGN_WORD.fullmatch(piece.text))
        and not _ODD_CASE.search(piece.text)
    )


def evidence(pieces: list[Piece]) -> int:
    """Letters that can only be of a foreign script, in words that were read well. A syllable counts double."""
    letters = _FOREIGN_LETTER.findall("".join(piece.text for piece in pieces if convincing(piece)))
    return sum(2 if _SYLLABLE.match(letter) else 1 for letter in letters if letter not in _TWINS or letter in "бги")


def has_twin(latin: str) -> bool:
    """Whether this could be what the Latin engine makes of a Cyrillic or a Greek word."""
    return bool(_CYRILLIC_LOOK.fullmatch(re.sub(r"[\W\d]", "", latin)) or _GREEK.search(latin))


def mangled(latin: Piece) -> bool:
    """Whether it very likely is: "OIIACHO" for "ОПАСНО", or Greek with the Latin engine's accents."""
    if latin.reader.locates_glyphs and _GREEK.search(latin.text):
        return True
    word = latin.text.strip(".,:!")
    if len(word) < 4 or not has_twin(word) or re.search(r"[^\w∏]|[1-9]|00", word):
        return False
    return latin.confidence < CONVINCING or bool(re.search("[a-z][A-Z]|[ABEHKOPT]II|II[ABEHKOPY]|[Π∏]", word))


@dataclass
class _Zone:
    """Words of the two readings that lie on the same ink."""

    latin: list[Piece]
    foreign: list[Piece]

    @property
    def twins(self) -> bool:
        """Both readings are of the same shapes, such as "cop" and "сор"."""
        foreign, latin = ("".join(filter(str.isalnum, _text(side))) for side in (self.foreign, self.latin))
        shapes = "".join(_TWINS.get(letter, letter) for letter in foreign)
        return shapes != foreign and shapes.lower().replace("0", "o") == latin.lower().replace("0", "o")


def combine(mixed: list[tuple[Line, list[Piece]]]) -> None:
    """Each line holds its Latin reading, and is given the better of that and the foreign one, word by word."""
    mixed = [
        (line, [part for word in words for part in _by_script(word, words, line)])
        for line, words in mixed
        if line.pieces
    ]
    runs = [(line, run) for line, parts in mixed for run in _contested_runs(parts, line)]
    # Cyrillic anywhere in view makes the Latin engine drop "B" and "X", so likely Latin is never shown beside it.
    worded = [(line, run) for line, run in runs if any(convincing(part) for part in run)]
    likely = [entry for entry in runs if entry not in worded]
    _read_alone(worded, "wide")
    _read_alone(likely, "wide")
    for line, run in runs:
        if (line, run) in likely or len(run) > 1:
            _read_alone([(line, run)], "thorough")
    for line, parts in mixed:
        spans = [(run[0].x0, run[-1].x1) for owner, run in runs if owner is line]
        latin = [piece for piece in line.pieces if any(x0 <= (piece.x0 + piece.x1) / 2 <= x1 for x0, x1 in spans)]
        reader, zones = line.pieces[0].reader, list(_zones(latin, parts))
        line.pieces = [piece for index in range(len(zones)) for piece in _choose(zones, index, line.strip)]
        line.pieces = [_as_syllables(piece, parts, line.strip) for piece in line.pieces]
        for before, piece in pairwise(line.pieces):
            close = piece.x0 - before.x1 < 1.7 * WORD_GAP * line.strip.unit and before.text.isascii()
            piece.joined = piece.joined or (close and bool(_PARTICLE.fullmatch(piece.text)))
        for piece in line.pieces if evidence(parts) else ():
            foreign = piece in parts
            if _TWIN_CODE.fullmatch(piece.text):
                piece.text, piece.reader = piece.text.translate(str.maketrans(_TWINS)), reader
            piece.disputed = (
                bool(piece.text)
                and (piece.merit < 0.6 or (foreign and _ODD_CODE.search(piece.text) is not None))
                and not (foreign and re.fullmatch(rf"[{_SYLLABLES}]+\W?|[а-яё]{{4,}}\W?", piece.text))
            )


def _text(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _contested_runs(parts: list[Piece], line: Line) -> Iterator[list[Piece]]:
    """The parts that may be Latin: those read badly, those that the Latin engine read too, and what follows a number.

    Neighbours go together, since "V" is read better after its number, but a word in foreign letters goes alone.
    """
    run: list[Piece] = []
    for before, part in zip(["", *(part.text * (part.confidence > 0.2) for part in parts)], parts, strict=False):
        worded, korean = bool(_FOREIGN_WORD.fullmatch(part.text)), bool(_SYLLABLE.search(part.text))
        seen = sum(glyph.text.isalpha() and part.x0 <= glyph.x <= part.x1 for p in line.pieces for glyph in p.glyphs)
        unit = bool(re.fullmatch(r"[-+±]?[\d.,]*\d", before)) and len(part.text) < 7 and not korean
        if worded and (part.joined or _tall(line.strip, part.x0, part.x1) if korean else _is_unit(part)):
            contested = False
        else:
            twin = (
                len(part.text) > 2
                and not part.text.islower()
                and all(c in _TWINS or not c.isalpha() for c in part.text)
            )
            contested = not convincing(part) or twin or ((unit or seen > 0.5 * len(part.text)) and not part.joined)
        if run and (not contested or (worded and not unit) or _FOREIGN_WORD.fullmatch(run[-1].text)):
            yield run
            run = []
        run += [part] * contested
    if run:
        yield run


def _is_unit(part: Piece) -> bool:
    return part.confidence >= CONVINCING and bool(re.fullmatch(rf"(?:{RUSSIAN_UNITS})\W?", part.text))


def _read_alone(runs: list[tuple[Line, list[Piece]]], effort: Effort) -> None:
    """Puts a new Latin reading of each run in its line, unless the line has a better one."""
    runs = [(line, run) for line, run in runs if not _tiled(line.pieces, run[0].x0, run[-1].x1)]
    if not runs:
        return
    stretches = [(line.strip, run[0].x0, run[-1].x1) for line, run in runs]
    readings = read_stretches(runs[0][0].pieces[0].reader, stretches, effort)
    for (line, _), (strip, x0, x1), new in zip(runs, stretches, readings, strict=True):
        old = [piece for piece in line.pieces if piece.x1 > x0 and piece.x0 < x1]
        within = old and old[0].x0 >= x0 and old[-1].x1 <= x1
        if new and (not within or Line(strip, new).legibility > Line(strip, old).legibility):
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
    if zone.twins or (re.fullmatch(r"[A-Z]+-?\d{2,}\W?", _text(zone.latin)) and all(p.sure for p in zone.latin)):
        return zone.latin if _twin_is_latin(zones, index) else zone.foreign
    latin, foreign = (min(piece.merit for piece in side) for side in (zone.latin, zone.foreign))
    text = _text(zone.foreign)
    if not _FOREIGN_LETTER.search(text):
        return zone.latin if latin >= min(foreign, 0.6 * PLAUSIBLE) else zone.foreign
    if (
        _SYLLABLE.search(text)
        and _FOREIGN_WORD.fullmatch(text)
        and (foreign >= CONVINCING or _tall(strip, zone.latin[0].x0, zone.latin[-1].x1))
    ):
        return zone.foreign
    if any(map(mangled, zone.latin)) or (evidence(zone.foreign) and len(text) > 3 and has_twin(_text(zone.latin))):
        return zone.foreign
    odd = not all(_FOREIGN_WORD.fullmatch(piece.text) and not _ODD_CASE.search(piece.text) for piece in zone.foreign)
    whole = not any(piece.unread for piece in zone.latin) and (
        odd or (_text(zone.latin).isascii() and len(_text(zone.latin)) >= 0.6 * len(text))
    )
    return (
        zone.latin if whole and latin >= (PLAUSIBLE if odd else min(max(foreign, CONVINCING), SURE)) else zone.foreign
    )


def _as_syllables(piece: Piece, parts: list[Piece], strip: Strip) -> Piece:
    """Both engines can make "11" of "끄고", but no figure is as wide as it is tall."""
    if (
        not piece.text.isdigit()
        or piece.x1 - piece.x0 < 0.8 * strip.height * len(piece.text)
        or not _SYLLABLE.search(_text(parts))
    ):
        return piece
    (again,) = read_stretches(parts[0].reader, [(strip, piece.x0, piece.x1)], "wide")
    if re.fullmatch("[가-힣]+", text := _text(again)):
        return replace(again[0], text=text, x0=piece.x0, x1=piece.x1, alternatives=[piece.text])
    return replace(piece, confidence=min(piece.confidence, PLAUSIBLE))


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


def _by_script(word: Piece, words: list[Piece], line: Line) -> list[Piece]:
    strip = line.strip
    if (match := _HYPHENATED.fullmatch(word.text)) and not convincing(word):
        hyphens = [
            x1
            for x0, x1 in strip.runs
            if word.x0 < x0 and x1 < word.x1 and strip.extent(x0, x1).height < 0.2 * strip.unit
        ]
        return _parts(word, strip, [("", word.x0), (match[1], hyphens[0]), (match[2], word.x1)]) if hyphens else [word]
    match = _AFFIXED.fullmatch(word.text)
    if not match or not match[2]:
        return [word]
    head, core, tail, stop = match.groups()
    pitch = _pitch(words, strip)
    for code in line.pieces:  # where the Latin engine is sure of a code, it knows best where that lies
        if (
            code.sure
            and code.overlap(word) > 0.9
            and re.fullmatch(r"[A-Z]+-?\d+", code.text)
            and _level_top(code, strip)
        ):
            before, after = round((code.x0 - word.x0) / pitch - 0.1), round((word.x1 - code.x1) / pitch - 0.2)
            ends = (
                (head[:before], code.x0),
                (core, code.x1),
                (tail[len(tail) - after :] + stop if after else "", word.x1),
            )
            if before <= len(head) and after <= len(tail):
                return _parts(word, strip, list(ends))
    if _FOREIGN_WORD.fullmatch(word.text) and (
        head or not tail or word.x1 - word.x0 < (len(tail) + 0.6 + 0.4 * len(stop)) * pitch
    ):
        return [word]  # its marks are punctuation, as they take up no room
    end = max(x1 for _, x1 in strip.runs if x1 < word.x1 or x1 == strip.runs[0][1]) if stop else word.x1
    # The foreign engine makes syllables of some Latin letters too, as "다" of "ch".
    while tail and _is_latin(line, end - len(tail) * pitch, end - (len(tail) - 1) * pitch):
        core, tail = core + tail[0], tail[1:]
    while head and not _tall(strip, word.x0 + (len(head) - 1) * pitch, word.x0 + len(head) * pitch):
        head, core = head[:-1], head[-1] + core
    if (
        not tail
        and not stop
        and core[-1] not in ")]"
        and _tall(strip, end - pitch / 2, end)
        and word.x1 - word.x0 > 1.4 * pitch
    ):
        tail = _last_syllable(word, strip, _boundary(strip, end - pitch + 0.05 * strip.unit))
    left = _boundary(strip, word.x0 + len(head) * pitch - 0.05 * strip.unit) if head else word.x0
    right = _boundary(strip, end - len(tail) * pitch + 0.1 * strip.unit) if tail else word.x1
    if not word.x0 <= left < right <= word.x1:
        return [word]
    return _parts(word, strip, [(head, left), (core + stop * (not tail), right), (tail and tail + stop, word.x1)])


def _parts(word: Piece, strip: Strip, ends: list[tuple[str, int]]) -> list[Piece]:
    """The head, core and tail of a word, from the text of each and the column where it ends."""
    parts: list[Piece] = []
    for index, ((_, start), (text, end)) in enumerate(pairwise([("", word.x0), *ends])):
        if text and (ink := strip.extent(start, end)).width:
            # The word's confidence was that of the nonsense in its core, which says little of the letters around it.
            confidence = min(word.confidence, CONVINCING - 0.01) if index == 1 else max(word.confidence, CONVINCING)
            joined = bool(parts) and ink.x0 - parts[-1].x1 < 1.45 * WORD_GAP * strip.unit
            parts.append(Piece(text, int(ink.x0), int(ink.x1), confidence, word.reader, joined=joined))
    return parts


def _pitch(words: list[Piece], strip: Strip) -> float:
    """The width that a syllable takes up."""
    gap = 0.1 * strip.unit
    measured = [(word.x1 - word.x0 + gap) / len(word.text) for word in words if re.fullmatch("[가-힣]{2,}", word.text)]
    return median(measured) if measured else 1.03 * strip.height


def _boundary(strip: Strip, x: float) -> int:
    """The nearest gap in the ink, or the column itself where the letters touch."""
    gaps = (min(max(x, before[1]), after[0]) for before, after in pairwise(strip.runs))
    nearest = min(gaps, key=lambda gap: abs(gap - x), default=x)
    return round(nearest if abs(nearest - x) < 0.22 * strip.unit else x)


def _tall(strip: Strip, x0: float, x1: float) -> bool:
    full = max(strip.extent(*run).height for run in strip.runs)
    return any(
        strip.extent(*run).height > SYLLABLE_TALL * full for run in strip.runs if x0 <= (run[0] + run[1]) / 2 <= x1
    )


def _level_top(code: Piece, strip: Strip) -> bool:
    """Capitals and figures are of one height. The strokes of "이", which read as "0", are not."""
    heights = [strip.extent(*run).height for run in strip.runs if code.x0 <= run[0] < code.x1][-2:]
    return max(heights) < 1.12 * min(heights)


def _is_latin(line: Line, x0: float, x1: float) -> bool:
    letters = [g for piece in line.pieces for g in piece.glyphs if x0 <= g.x <= x1 and g.confidence >= CONVINCING]
    return len(letters) > 1 and not _tall(line.strip, x0, x1)


def _last_syllable(word: Piece, strip: Strip, start: int) -> str:
    """A particle that the foreign engine took for more of the nonsense before it."""
    (pieces,) = read_stretches(word.reader, [(strip, start, word.x1)], "wide")
    return text if re.fullmatch("[가-힣]", text := _text(pieces)) else ""

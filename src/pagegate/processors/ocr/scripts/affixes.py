"""Cuts a word where its script changes, as in "E204가", "제3장" and "USB-порт".

The foreign engine reads the letters around a Latin core well and the core as nonsense, and does not say where one ends.
Korean syllables are all one width and taller than capitals, so the ink does.
"""

import re
from itertools import pairwise
from statistics import median

from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.scripts.alphabets import CONVINCING, FOREIGN_WORD, convincing
from pagegate.processors.ocr.text.pieces import OcrLine, Piece, read_stretches
from pagegate.processors.ocr.text.spaces import CLEAR_SPACE

SYLLABLE_TALL = 0.9
"""A mark with this share of the height of a Korean line is part of a syllable. Capitals and figures are lower."""
BEARING = 0.1
"""The room between two syllables, in ems."""
SNAP = 0.22
"""How far from where a syllable should begin a gap in the ink may be, in ems."""

_AFFIXED = re.compile(r"([가-힣]*)(.*?)([가-힣]*)((?<=[가-힣])[.,:;!?)]?|)")
_HYPHENATED = re.compile(r"([^-]+-)([а-яё]{2,}\W?)")
_CODE = re.compile(r"[A-Z]+-?\d+")

_Ends = list[tuple[str, int]]
"""A word's head, core and tail, each with the column where it ends."""


def by_script(words: list[Piece], latin: OcrLine) -> list[Piece]:
    """The words of a line's foreign reading, in parts of one script each."""
    pitch = _pitch(words, latin.strip)
    parts = []
    for word in words:
        ends = _at_hyphen(word, latin.strip) or _around_code(word, latin, pitch) or _by_count(word, latin, pitch)
        parts += _parts(word, latin.strip, ends) if ends else [word]
    return parts


def holds_syllable(strip: Strip, x0: float, x1: float) -> bool:
    tallest = max(mark.height for mark in strip.marks)
    return any(mark.height > SYLLABLE_TALL * tallest for mark in strip.marks if x0 <= mark.cx <= x1)


def _at_hyphen(word: Piece, strip: Strip) -> _Ends | None:
    if convincing(word) or not (match := _HYPHENATED.fullmatch(word.text)):
        return None
    hyphens = [mark for mark in strip.marks if word.x0 < mark.cx < word.x1 and mark.height < 0.2 * strip.unit]
    return [("", word.x0), (match[1], int(hyphens[0].x1)), (match[2], word.x1)] if hyphens else None


def _split(word: Piece) -> tuple[str, str, str, str]:
    """Its leading syllables, its core, its last syllables, and the stop after those."""
    head, core, tail, stop = match.groups() if (match := _AFFIXED.fullmatch(word.text)) else ("",) * 4
    return head, core, tail, stop


def _around_code(word: Piece, latin: OcrLine, pitch: float) -> _Ends | None:
    """Where the Latin engine is sure of a code, it knows best where that lies."""
    head, core, tail, stop = _split(word)
    for code in latin.pieces if core else ():
        if not (code.sure and code.overlap(word) > 0.9 and _CODE.fullmatch(code.text)):
            continue
        last = [mark.height for mark in latin.strip.marks if code.x0 <= mark.cx <= code.x1][-2:]
        level = bool(last) and max(last) < 1.12 * min(last)  # the two strokes of "이", which read as "0", are not
        before, after = round((code.x0 - word.x0) / pitch - 0.1), round((word.x1 - code.x1) / pitch - 0.2)
        if level and before <= len(head) and after <= len(tail):
            return [(head[:before], code.x0), (core, code.x1), (tail[-after:] + stop if after else "", word.x1)]
    return None


def _by_count(word: Piece, latin: OcrLine, pitch: float) -> _Ends | None:
    """The core is what is left when each syllable has had its width."""
    strip, (head, core, tail, stop) = latin.strip, _split(word)
    if head and not core:
        head, core, tail = ("", skipped, head) if (skipped := _skipped(word, latin, pitch)) else (head, core, tail)
    no_room = head or not tail or word.x1 - word.x0 < (len(tail) + 0.6 + 0.4 * len(stop)) * pitch
    if not core or (FOREIGN_WORD.fullmatch(word.text) and no_room):  # then its core is only punctuation
        return None
    end = max((x1 for _, x1 in strip.runs if x1 < word.x1), default=word.x1) if stop else word.x1
    # The foreign engine makes syllables of some Latin letters too, as "다" of "ch".
    while tail and _is_latin(latin, end - len(tail) * pitch, end - (len(tail) - 1) * pitch):
        core, tail = core + tail[0], tail[1:]
    while head and not holds_syllable(strip, word.x0 + (len(head) - 1) * pitch, word.x0 + len(head) * pitch):
        head, core = head[:-1], head[-1] + core
    unclosed = not tail and not stop and core[-1] not in ")]" and word.x1 - word.x0 > 1.4 * pitch
    if unclosed and holds_syllable(strip, end - pitch / 2, end):
        tail = _syllable_at(word, strip, _gap_near(strip, end - pitch + BEARING * strip.unit / 2))
    left = _gap_near(strip, word.x0 + len(head) * pitch - BEARING * strip.unit / 2) if head else word.x0
    right = _gap_near(strip, end - len(tail) * pitch + BEARING * strip.unit) if tail else word.x1
    if not word.x0 <= left < right <= word.x1:
        return None
    return [(head, left), (core, right), (tail + stop, word.x1)] if tail else [(head, left), (core + stop, right)]


def _skipped(word: Piece, latin: OcrLine, pitch: float) -> str:
    """Latin letters before a word's syllables that the foreign engine passed over, as the "V" of "V에"."""
    start = word.x1 - len(word.text) * pitch
    if start - word.x0 < 0.4 * pitch or holds_syllable(latin.strip, word.x0, start - BEARING * pitch):
        return ""
    glyphs = [glyph for piece in latin.pieces for glyph in piece.glyphs if word.x0 <= glyph.x <= start]
    return "".join(glyph.text for glyph in glyphs if glyph.text.isalnum() and glyph.confidence > 0.5)


def _parts(word: Piece, strip: Strip, ends: _Ends) -> list[Piece]:
    parts: list[Piece] = []
    for index, ((_, start), (text, end)) in enumerate(pairwise([("", word.x0), *ends])):
        if text and (ink := strip.extent(start, end)).width:
            # The word's confidence was that of the nonsense in its core, which says little of the letters around it.
            confidence = min(word.confidence, CONVINCING - 0.01) if index == 1 else max(word.confidence, CONVINCING)
            joined = bool(parts) and ink.x0 - parts[-1].x1 < 1.1 * CLEAR_SPACE * strip.unit
            parts.append(Piece(text, int(ink.x0), int(ink.x1), confidence, word.reader, joined=joined))
    return parts


def _pitch(words: list[Piece], strip: Strip) -> float:
    """The width that a syllable takes up."""
    plain = [word for word in words if re.fullmatch("[가-힣]{2,}", word.text)]
    widths = [(word.x1 - word.x0 + BEARING * strip.unit) / len(word.text) for word in plain]
    return median(widths) if widths else strip.height


def _gap_near(strip: Strip, x: float) -> int:
    """The nearest gap in the ink, or the column itself where the letters touch."""
    gaps = (min(max(x, before[1]), after[0]) for before, after in pairwise(strip.runs))
    nearest = min(gaps, key=lambda gap: abs(gap - x), default=x)
    return round(nearest if abs(nearest - x) < SNAP * strip.unit else x)


def _is_latin(latin: OcrLine, x0: float, x1: float) -> bool:
    sure = [glyph for piece in latin.pieces for glyph in piece.glyphs if glyph.confidence >= CONVINCING]
    return sum(x0 <= glyph.x <= x1 for glyph in sure) > 1 and not holds_syllable(latin.strip, x0, x1)


def _syllable_at(word: Piece, strip: Strip, start: int) -> str:
    """A particle that the foreign engine took for more of the nonsense before it."""
    (pieces,) = read_stretches(word.reader, [(strip, max(word.x0, start), word.x1)], "wide")
    return text if re.fullmatch("[가-힣]", text := "".join(piece.text for piece in pieces)) else ""

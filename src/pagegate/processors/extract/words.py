"""Characters into words. Lengths are in font sizes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagegate.processors.extract import letters
from pagegate.processors.extract.direction import RIGHT_TO_LEFT
from pagegate.processors.extract.spans import RawLine, RawSpan, angle_of
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

ASCENT, DESCENT = 0.8, 0.2
WORD_GAP = 0.16
"""The thinnest space that typesetters put between words is a sixth of the size."""
NO_GAP = 0.06
"""A space that moves the pen less than this is an artefact, such as the one after a ligature."""
STEP_BACK = 0.9
"""Kerning and accents move the pen back by less than a letter; more is a new word."""
SCRIPT_SHIFT = (0.1, 0.7)
"""How far a super- or subscript's baseline lies from that of its neighbour."""
LETTER_SPACING = 0.6
"""The widest tracking of a spaced-out heading. Single letters further apart are cells of a table."""
OVERPRINT = 0.2
"""Fake bold and drop shadows repeat a word within this distance."""

BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]bd|-medi\b|cmbx|cmb\d|sfbx|\.B$", re.IGNORECASE)
ITALIC_NAME = re.compile(r"ital|oblique|-\w*It$|cmti|\.I$", re.IGNORECASE)
MONO_NAME = re.compile(
    r"mono(?!type)|courier|cursor|consol|menlo|monaco|typewriter|nimbusmon|code|^(?:cm|sf|ec|la|tx|t1x)(?:sl|b|i)?tt",
    re.IGNORECASE,
)
FILLED_AND_STROKED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED


@dataclass(slots=True)
class Drawn:
    """A word, with what only extraction needs to know about it."""

    word: Word
    ink: Box
    painted: bool
    spaced: bool
    """A real space character comes before it."""
    as_paths: bool = False
    """Its glyphs are part of the page's ground, and are known to show."""


def build_words(lines: list[RawLine]) -> list[Drawn]:
    runs = list(_runs(lines))
    return [
        drawn
        for number, (angle, spans) in enumerate(runs)
        for drawn in _close_letter_spacing(list(_words(spans, number, angle)))
    ]


def _runs(lines: list[RawLine]) -> Iterator[tuple[int, list[RawSpan]]]:
    """MuPDF's lines, rejoined where it broke one at a raised or lowered character."""
    angle, spans = 0, list[RawSpan]()
    for line in lines:
        own, line_angle = [span for span in line["spans"] if span["chars"]], angle_of(line)
        if not own:
            continue
        if spans and not angle and not line_angle and _adjoins(spans[-1], own[0]):
            spans += own
            continue
        if spans:
            yield angle, spans
        angle, spans = line_angle, own
    if spans:
        yield angle, spans


def _adjoins(before: RawSpan, after: RawSpan) -> bool:
    size = max(before["size"], after["size"])
    gap = after["chars"][0]["bbox"][0] - before["chars"][-1]["bbox"][2]
    return bool(abs(gap) < 0.5 * size and abs(after["origin"][1] - before["origin"][1]) < SCRIPT_SHIFT[1] * size)


def _script(spans: list[RawSpan], index: int) -> int:
    """1 for a superscript, -1 for a subscript, else 0, judged against the nearest full-size text on the line."""
    span = spans[index]
    if len(span["chars"]) > 16:
        return 0
    for other in (*reversed(spans[max(0, index - 3) : index]), *spans[index + 1 : index + 3]):
        rise = (other["origin"][1] - span["origin"][1]) / (other["size"] or 1)
        smaller = 0.4 * other["size"] < span["size"] < 0.9 * other["size"]
        same_size_marker = span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and len(span["chars"]) <= 2 and rise > 0.25
        if (smaller or same_size_marker) and any(not char["c"].isspace() for char in other["chars"]):
            return (1 if rise > 0 else -1) if SCRIPT_SHIFT[0] < abs(rise) < SCRIPT_SHIFT[1] else 0
    return 0


class _Pen:
    """The word being gathered."""

    __slots__ = ("spaced", "span", "text", "weight", "x0", "x1", "y0", "y1")

    def __init__(self, span: RawSpan, box: Any, spaced: bool) -> None:
        self.x0, self.y0, self.x1, self.y1 = box
        self.span, self.spaced, self.text, self.weight = span, spaced, "", -1.0


def _words(spans: list[RawSpan], line: int, angle: int) -> Iterator[Drawn]:
    pen: _Pen | None = None
    spaced, space, last, left, right = False, False, "", 0.0, 0.0
    for index, span in enumerate(spans):
        size = span["size"]
        script = _script(spans, index) if len(spans) > 1 and not angle else 0
        if pen and _state(span) != _state(pen.span):
            space = spaced = True
            right = -1e9
        piece = ""
        for char in span["chars"]:
            c, box = char["c"], char["bbox"]
            if not " " <= c < "\x7f":
                if c == last and box[0] == box[2] and c > "\uffff":  # Word maps each italic of a formula twice.
                    continue
                if c == "\xad" and box[2] - box[0] > 0.15 * size and 0 < box[3] - box[1] < 0.3 * size:
                    c = "-"  # Some fonts report their hyphen as a soft one.
                elif letters.SUSPECT.match(c) and not c.isspace():
                    c = letters.by_shape(c, Box(*box), char["origin"][1], size)
            if c.isspace():
                space, spaced = True, spaced or not char["synthetic"]
                continue
            x0, y0, x1, y1 = box
            gap = x0 - right
            if pen is None:
                breaks = True
            elif angle:
                breaks = space
            elif (c >= "\u0590" or last >= "\u0590") and RIGHT_TO_LEFT.search(last + c):
                both = RIGHT_TO_LEFT.match(c) and RIGHT_TO_LEFT.match(last)
                breaks = space or not both or max(x0 - pen.x1, pen.x0 - x1) > 2 * WORD_GAP * size
            elif gap < -NO_GAP * size and min(x1, right) - max(x0, left) > 0.6 * min(x1 - x0, right - left) > 0:
                # This glyph lies on the last one.
                if c == last:
                    continue
                breaks = False
                if last in letters.ACCENTS and piece:
                    piece, c = piece[:-1], c.replace("ı", "i") + letters.ACCENTS[last]
                elif c in letters.ACCENTS:
                    c = letters.ACCENTS[c]
            else:
                breaks = gap > (NO_GAP if space else 2 * WORD_GAP) * size or gap < -STEP_BACK * size
                breaks = breaks or (gap > WORD_GAP * size and "가" <= max(c, last) <= "힣" and _is_set_solid(spans))
                breaks = breaks or (space and spaced and gap < -WORD_GAP * size)
            if breaks or pen is None:
                if pen:
                    _add(pen, piece, span, script)
                    yield from _finish(pen, line, angle)
                pen, piece = _Pen(span, box, spaced), ""
            else:
                if x0 < pen.x0:
                    pen.x0 = x0
                if x1 > pen.x1:
                    pen.x1 = x1
                if y0 < pen.y0:
                    pen.y0 = y0
                if y1 > pen.y1:
                    pen.y1 = y1
            piece += c
            space = spaced = False
            last, left, right = c, x0, x1
        if pen:
            _add(pen, piece, span, script)
    if pen:
        yield from _finish(pen, line, angle)


def _state(span: RawSpan) -> tuple[bool, bool]:
    """Whether it is painted, and whether it is struck out. No word is part one and part the other."""
    return bool(span["alpha"]), span.get("struck", False)


def _is_set_solid(spans: list[RawSpan]) -> bool:
    """Korean syllables abut, so a gap is a space. LibreOffice draws those apart, and MuPDF infers none in Korean."""
    return any(
        "가" <= a["c"] <= "힣" and "가" <= b["c"] <= "힣" and b["bbox"][0] - a["bbox"][2] < NO_GAP * span["size"]
        for span in spans
        for a, b in pairwise(span["chars"])
    )


def _add(pen: _Pen, piece: str, span: RawSpan, script: int) -> None:
    """Appends a piece of one span. The word takes its style from its longest piece on the baseline."""
    if not piece:
        return
    piece = letters.plain(piece, span["font"]) if "\ue000" <= max(piece) <= "\uf8ff" else piece
    pen.text += letters.raised(piece) if script > 0 else letters.lowered(piece) if script else piece
    weight = 0 if script else len(piece)
    if weight > pen.weight:
        pen.span, pen.weight = span, weight


def _finish(pen: _Pen, line: int, angle: int) -> Iterator[Drawn]:
    span = pen.span
    text = letters.plain(pen.text, span["font"])
    if not text:
        return
    ink, size = Box(pen.x0, pen.y0, pen.x1, pen.y1), span["size"]
    if angle:
        box = ink.rounded()
    else:
        # A Type 3 font may state any size and scale its glyphs to make up for it. A mathematics font is just tall.
        if pen.y1 - pen.y0 > 3 * size and "Math" not in span["font"]:
            size = pen.y1 - pen.y0
        base = span["origin"][1]
        if not pen.y0 - size <= base <= pen.y1 + size:  # A long span that climbs, as on a skewed page.
            base = pen.y1
        box = Box(pen.x0, base - ASCENT * size, pen.x1, base + DESCENT * size).rounded()
    bold, italic, mono = _style(span["font"], span["flags"], span["char_flags"])
    alpha = span["alpha"]
    word = Word(
        text, box, round(100 * size) / 100, line, span["font"], bold, italic, mono, span["color"] & 0xFFFFFF, angle
    )
    word.faint, word.struck = alpha < 200, span.get("struck", False)
    yield Drawn(word, ink, alpha > 0, pen.spaced, "as_paths" in span)


@lru_cache(maxsize=1024)
def _style(font: str, flags: int, char_flags: int) -> tuple[bool, bool, bool]:
    stroked = char_flags & FILLED_AND_STROKED == FILLED_AND_STROKED
    return (
        bool(flags & pymupdf.TEXT_FONT_BOLD or char_flags & mupdf.FZ_STEXT_BOLD or stroked or BOLD_NAME.search(font)),
        bool(flags & pymupdf.TEXT_FONT_ITALIC or ITALIC_NAME.search(font)),
        # Many producers set the fixed-pitch flag on every font, so only the name is believed.
        bool(MONO_NAME.search(font) and "unicode" not in font.lower()),
    )


def _close_letter_spacing(words: list[Drawn]) -> list[Drawn]:
    """S P A C E D  O U T becomes SPACED OUT."""
    singles = sum(len(drawn.word.text) == 1 and drawn.word.text < "\u1100" for drawn in words)
    if singles < 4 or singles < 0.6 * len(words) or words[0].word.angle:
        return words
    size = words[0].word.size
    gaps = [after.word.box.x0 - before.word.box.x1 for before, after in pairwise(words)]
    tracking = median(gaps)
    if tracking > LETTER_SPACING * size or sum(drawn.word.text.isalpha() for drawn in words) < 0.7 * len(words):
        return words
    typed_spaces = all(drawn.spaced for drawn in words[1:])
    closed = words[:1]
    whole = [len(drawn.word.text) > 3 or drawn.word.text in "–—=" for drawn in words]
    for drawn, gap, pair in zip(words[1:], gaps, pairwise(whole), strict=True):
        if any(pair) or gap > tracking + WORD_GAP * size or (drawn.spaced and not typed_spaces):
            closed.append(drawn)
        else:
            last = closed[-1]
            last.word.text += drawn.word.text
            last.word.box, last.ink = Box.around((last.word.box, drawn.word.box)), Box.around((last.ink, drawn.ink))
    return closed


def without_overprint(words: list[Drawn]) -> list[Word]:
    """Each word once. One that was printed over itself in the same colour is bold."""
    kept: list[Word] = []
    seen: dict[tuple[str, int], list[Word]] = {}
    for drawn in words:
        word = drawn.word
        x, y, reach = word.box.x0, word.box.y0, min(OVERPRINT * word.size, 0.5 * word.box.width + 0.01)
        band = int(y // 16)
        twin = next(
            (
                other
                for near in (band, band - 1, band + 1)
                for other in seen.get((word.text, near), ())
                if abs(other.box.x0 - x) <= reach and abs(other.box.y0 - y) <= OVERPRINT * word.size
            ),
            None,
        )
        if twin is None:
            seen.setdefault((word.text, band), []).append(word)
            kept.append(word)
        else:
            twin.bold = twin.bold or (twin.color == word.color and twin.box != word.box)
            twin.color = word.color
    return kept

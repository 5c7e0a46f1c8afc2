"""Cuts an engine's glyphs into words, and checks them against the ink. Lengths are in a strip's units."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pagegate.processors.ocr.engine import Effort, Glyph, Recognizer
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.shapes import mended, with_degrees
from pagegate.processors.ocr.text.spaces import GLYPH_REACH, SPACE, find_spaces, text_width

SURE, CERTAIN = 0.9, 0.97
"""A word read with the first confidence is taken as right. A number needs the second."""
LETTER, WIDEST_LETTER = 0.38, 1.5
"""The least height of a letter, and the greatest width."""
_PLAIN = str.maketrans({"℃": "°C", "℉": "°F", "º": "°"} | {chr(0xFEE0 + code): chr(code) for code in range(33, 127)})
IDEOGRAPH = re.compile("[\u3040-\u9fff]")
"""A Chinese or Japanese character."""
FOREIGN_LETTER = re.compile("[\u0400-\u1cff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]|[α-ω](?=[ά-ώ])")
_LATIN_CORE = re.compile("[^가-힣]*[0-9A-Za-z\ufffd][^가-힣]*")
_PARTICLE = re.compile("[을를은는가의와과]|에[서는게]?|으?로")
"""Korean endings that never stand alone. The room beside a figure 1 can look like a space before them."""
_CELL_BORDER = re.compile(r"^\|(?=[A-Za-z]{2})|(?<=[a-z]{2})\|$")
NUMERAL = re.compile(r"\d|^[IVX]+[.)]$")
_MANY_MARKS = frozenset('"%')


@dataclass(eq=False)
class Piece:
    """A word, or the part of one that is in one script. Its text is empty where the engine read nothing."""

    text: str
    x0: int
    x1: int
    confidence: float
    reader: Recognizer
    unread: float = 0.0
    """How much of its ink no glyph accounts for."""
    joined: bool = False
    """No space comes before it."""
    alternatives: list[str] = field(default_factory=list)
    look_alike: str | None = None
    """What its marks look like, where that is not what the engines read."""
    glyphs: list[Glyph] = field(default_factory=list)
    short: bool = False
    """It is a number with fewer glyphs than separate marks: its type is broken, or a narrow character was dropped."""

    @property
    def is_latin(self) -> bool:
        """Whether it has only characters that a Latin engine reads, such as letters, figures and stops."""
        return self.text.isascii() or not (FOREIGN_LETTER.search(self.text) or "№" in self.text)

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE and not self.unread

    @property
    def score(self) -> float:
        """The confidence, lowered where the glyphs do not account for the ink."""
        return self.confidence * (0.5 if self.unread else 0.9 if self.short else 1)

    def overlap(self, other: "Piece") -> float:
        """The share of its width that lies within the other."""
        return max(0, min(self.x1, other.x1) - max(self.x0, other.x0)) / max(1, self.x1 - self.x0)


@dataclass(eq=False)
class OcrLine:
    """A strip and the words that were read in it."""

    strip: Strip
    pieces: list[Piece]
    in_artwork: bool = False
    """It lies in a photograph, a logo, a chart or a screenshot."""

    @property
    def is_foreign(self) -> bool:
        """Whether it was read in another script than Latin."""
        return len(FOREIGN_LETTER.findall(self.text)) > 1

    @property
    def text(self) -> str:
        """Its characters, without spaces."""
        return "".join(piece.text for piece in self.pieces)

    @property
    def legibility(self) -> float:
        """The confidence with which its ink was read, on average."""
        widths = [piece.x1 - piece.x0 for piece in self.pieces]
        return sum(width * piece.score for width, piece in zip(widths, self.pieces, strict=True)) / max(1, sum(widths))


Stretch = tuple[Strip, int, int]
"""Some columns of a strip."""


def read_stretches(reader: Recognizer, stretches: Sequence[Stretch], effort: Effort) -> list[list[Piece]]:
    readings = reader.read([strip.view(x0, x1, headroom=reader.needs_headroom) for strip, x0, x1 in stretches], effort)
    return [_pieces(stretch, glyphs, reader) for stretch, glyphs in zip(stretches, readings, strict=True)]


def read_strips(reader: Recognizer, strips: Sequence[Strip], effort: Effort = "quick") -> list[OcrLine]:
    readings = read_stretches(reader, [(strip, 0, strip.image.shape[1]) for strip in strips], effort)
    return [OcrLine(strip, pieces) for strip, pieces in zip(strips, readings, strict=True)]


def _pieces(stretch: Stretch, glyphs: list[Glyph], reader: Recognizer) -> list[Piece]:
    strip, left, right = stretch
    runs = [(max(x0, left), min(x1, right)) for x0, x1 in strip.runs if x1 > left and x0 < right]
    if not runs:
        return []
    letters: list[Glyph] = []
    spaces = set()
    for glyph in with_degrees([Glyph(text, x + left, confidence) for text, x, confidence in glyphs], strip):
        if glyph.text.isspace():
            spaces.add(len(letters))
        else:
            letters.append(glyph)
    korean = any("가" <= letter.text <= "힣" for letter in letters)  # whose lines are always a full size tall
    unit = min(strip.unit, 1.1 * strip.height) if korean else strip.unit
    letters, cuts = find_spaces(letters, sorted(spaces - {0, len(letters)}), runs, unit, reader.locates_glyphs)
    edges = [(0, 0, runs[0][0]), *sorted(cuts), (len(letters), runs[-1][1], 0)]
    words = [
        (letters[first:last], start := min(x0, runs[-1][1] - 1), max(x1, start + 1))
        for (first, _, x0), (last, x1, _) in pairwise(edges)
    ]
    words = _with_small_marks(words, strip)
    if not korean:
        return [_piece(strip, *word, reader) for word in words]
    parts = [(index > 0, part) for word in words for index, part in enumerate(_by_script(*word, strip))]
    pieces = [replace(_piece(strip, *part, reader), joined=joined) for joined, part in parts]
    for before, piece in pairwise(pieces):
        close = before.is_latin and piece.x0 - before.x1 < 0.4 * strip.unit
        piece.joined = piece.joined or (close and bool(_PARTICLE.fullmatch(piece.text)))
    return pieces


def _by_script(letters: list[Glyph], x0: int, x1: int, strip: Strip) -> Iterator[tuple[list[Glyph], int, int]]:
    """Cuts a Korean word such as "E204가" around its code or number, which a Latin engine can then read again."""
    first = 0
    for match in _LATIN_CORE.finditer("".join(glyph.text[0] for glyph in letters)):
        for at in (at for at in match.span() if 0 < at < len(letters) and at > first):
            before, after = letters[at - 1], letters[at]
            widths = text_width(before.text), text_width(after.text)
            guess = before.x + (after.x - before.x) * widths[0] / sum(widths)
            gaps = [
                (a[1], b[0])
                for a, b in pairwise(strip.runs)
                if max(x0, before.x) < a[1] and b[0] < min(x1, after.x + 2)
            ]
            end, start = min(gaps, key=lambda gap: abs(sum(gap) / 2 - guess), default=(round(guess),) * 2)
            if x0 < end and start < x1:
                yield letters[first:at], x0, end
                first, x0 = at, start
    yield letters[first:], x0, x1


def _with_small_marks(words: list[tuple[list[Glyph], int, int]], strip: Strip) -> list[tuple[list[Glyph], int, int]]:
    """Attaches an unread stop or thin stroke to the nearest word, or drops it if none is near."""
    small = {
        i
        for i, (own, *span) in enumerate(words)
        if not own and min(strip.extent(*span).height, 1.6 * (span[1] - span[0])) < LETTER * strip.unit
    }
    for index in sorted(small):
        _, x0, x1 = words[index]
        near = [i for i in (index - 1, index + 1) if 0 <= i < len(words) and i not in small]
        gap, host = min(((max(x0 - words[i][2], words[i][1] - x1), i) for i in near), default=(strip.unit, 0))
        if gap < 1.5 * SPACE * strip.unit and x1 - x0 < 0.5 * strip.unit:
            words[host] = words[host][0], min(x0, words[host][1]), max(x1, words[host][2])
    return [word for index, word in enumerate(words) if index not in small]


def _piece(strip: Strip, letters: list[Glyph], x0: int, x1: int, reader: Recognizer) -> Piece:
    read = "".join(glyph.text for glyph in letters)
    read = read if IDEOGRAPH.search(read) else read.translate(_PLAIN)  # Chinese keeps its wide commas
    read = _CELL_BORDER.sub("", read)
    piece = Piece(mended(read, strip, x0, x1), x0, x1, min((g.confidence for g in letters), default=0.0), reader)
    piece.alternatives = [read] if piece.text != read else []
    piece.glyphs = letters
    if reader.locates_glyphs:
        piece.unread = _unread(strip, piece, letters)
    else:
        piece.unread = max(0.0, (x1 - x0) / strip.unit - WIDEST_LETTER * len(letters))
    if NUMERAL.search(read) and piece.text.isascii() and not _MANY_MARKS & set(read):
        piece.short = bisect_left(strip.runs, (x1, 0)) - bisect_left(strip.runs, (x0, 0)) > len(piece.text)
    return piece


def _unread(strip: Strip, piece: Piece, letters: list[Glyph]) -> float:
    """The width of letter-high ink that is far from every glyph. Dots, dashes and underscores do not count."""
    reach = GLYPH_REACH * strip.unit
    marks = [
        piece.x0 - reach - 0.1 * strip.unit,
        *(letter.x for letter in letters),
        piece.x1 + reach + 0.1 * strip.unit,
    ]
    unread = 0.0
    for before, after in pairwise(marks):
        if after - before < 2 * reach:
            continue
        x0, x1 = max(piece.x0, round(before + reach)), min(piece.x1, round(after - reach))
        if x1 - x0 > 0.15 * strip.unit and strip.ink[:, x0:x1].any(axis=1).sum() >= LETTER * strip.unit:
            unread += (x1 - x0) / strip.unit
    return unread

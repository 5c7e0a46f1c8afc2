"""Groups words into phrases (one line of one cell), and phrases into lines. Lengths are in font sizes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from pagegate.processors.lines import Line
from pagegate.processors.tables.leaders import MAY_LEAD, split_leaders
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import BULLETS, CURRENCY, is_figure
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

USUAL_SPACE = 0.33
"""Assumed on a line that has no second space to compare with."""
SPACE = 0.42
"""An ordinary space is narrower than this, except in typewriter faces."""
WIDEST_SPACE = 0.7
"""Typewriter spaces and most stretched ones are narrower than this; gutters seldom are."""
WIDEST_STRETCH = 2.0
"""Justified text stretches all the spaces of a line alike, up to this."""
BULLET_INDENT = 3.0
SAME_LINE = 0.35
"""Phrases whose middles are this close are on one line."""

SLANTED = range(295, 336)
"""The angles of labels that rise to the right."""

_BOX = attrgetter("box")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"\d{3}\b")


@dataclass(slots=True)
class Phrase:
    """Words of one line that belong together. `first` and `last` are its columns, once it has been placed."""

    words: list[Word]
    box: Box
    text: str
    size: float
    bold: bool
    figure: bool
    first: int = 0
    last: int = 0

    @staticmethod
    def of(words: list[Word]) -> "Phrase":
        head = words[0]
        if len(words) == 1 and not head.angle:
            return Phrase(words, head.box, head.text, head.size, head.bold, is_figure(head.text))
        text, box = " ".join([word.text for word in words]), Box.around([word.box for word in words])
        if head.angle:  # Turned text in a header stands on the line at its foot, over the column where it starts.
            box = box._replace(y0=box.y1 - head.size)
        if head.angle in SLANTED:
            box = box._replace(x1=box.x0 + 1.5 * head.size)
        middle = words[len(words) // 2]
        return Phrase(words, box, text, middle.size, middle.bold and head.bold, is_figure(text))

    @staticmethod
    def of_piece(piece: Line) -> "Phrase":
        return Phrase(piece.words, piece.box, piece.text, piece.size, piece.style.bold, is_figure(piece.text))

    def placed(self, first: int, last: int) -> "Phrase":
        return Phrase(self.words, self.box, self.text, self.size, self.bold, self.figure, first, last)


@dataclass(slots=True)
class PhraseLine:
    phrases: list[Phrase]
    """From left to right."""
    box: Box

    @staticmethod
    def of(phrases: list[Phrase]) -> "PhraseLine":
        return PhraseLine(
            phrases, phrases[0].box if len(phrases) == 1 else Box.around([phrase.box for phrase in phrases])
        )

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


def font_size(lines: list[PhraseLine]) -> float:
    return max(1.0, median(phrase.size for line in lines for phrase in line.phrases))


def phrases_of(lines: Iterable[PhraseLine]) -> list[Phrase]:
    return [phrase for line in lines for phrase in line.phrases]


def turned_boxes(phrases: Iterable[Phrase]) -> Iterator[Box]:
    """The whole boxes of turned words, which reach beyond the place that their phrase has in the grid."""
    return (word.box for phrase in phrases for word in phrase.words if word.angle)


def white_between(lines: list[PhraseLine]) -> list[float]:
    return [lower.box.y0 - upper.box.y1 for upper, lower in pairwise(lines)]


def to_lines(phrases: Iterable[Phrase]) -> list[PhraseLine]:
    """Groups phrases at the same height into lines, from top to bottom."""
    groups: list[list[Phrase]] = []
    level = size = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.y0 + phrase.box.y1):
        if groups and phrase.box.cy - level <= SAME_LINE * min(size, phrase.size):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
            level, size = phrase.box.cy, phrase.size
    return [PhraseLine.of(sorted(group, key=_BOX)) for group in groups]


def read_phrases(pieces: list[Line], ruling: Ruling) -> tuple[list[PhraseLine], list[Word]]:
    """The text as lines of phrases, and the leaders that were taken out of it."""
    walls = _Walls(ruling.upright)
    level, turned, leaders = list[Phrase](), list[Phrase](), list[Word]()

    def is_whole(piece: Line) -> bool:
        widest = WIDEST_SPACE if piece.style.mono and not _DIGIT.search(piece.text) else SPACE
        plain = piece.widest <= widest and not piece.words[0].angle and not MAY_LEAD.search(piece.text)
        return plain and not (walls.xs and walls.cross(piece.box))

    for whole, group in groupby(pieces, is_whole):
        if whole:
            level += map(Phrase.of_piece, group)
            continue
        words, dots = split_leaders([word for piece in group for word in piece.words])
        leaders += dots
        for (_, angle), run in groupby(words, lambda word: (word.line, word.angle)):
            if not angle:
                level += map(Phrase.of, _split(list(run), walls))
            elif angle in (90, 270) or angle in SLANTED:
                turned.append(Phrase.of(list(run)))
    lines = to_lines(level)
    for line in lines:
        if len(line.phrases) > 1:
            line.phrases = list(_rejoined(line.phrases, walls))
    return to_lines(phrases_of(lines) + turned) if turned else lines, leaders


class _Walls:
    """The upright rules, which end a phrase however narrow the gap in which they stand."""

    def __init__(self, upright: list[Box]) -> None:
        self.rules, self.xs = upright, [rule.cx for rule in upright]

    def cross(self, box: Box) -> bool:
        near = self.rules[bisect_left(self.xs, box.x0) : bisect_right(self.xs, box.x1)]
        return any(rule.y0 <= box.cy <= rule.y1 for rule in near)

    def part(self, left: Box, right: Box) -> bool:
        return bool(self.xs) and self.cross(Box(left.x1 - 1, left.y0, right.x0 + 1, left.y1))


def _split(run: list[Word], walls: _Walls) -> Iterator[list[Word]]:
    gaps = [(b.box.x0 - a.box.x1) / (a.size or 1) for a, b in pairwise(run)]
    start, space = 0, min([*gaps, USUAL_SPACE] if len(gaps) < 2 else gaps)
    for index, gap in enumerate(gaps, 1):
        left, right = run[index - 1], run[index]
        if (gap > SPACE and _apart(left, right, gap, space)) or walls.part(left.box, right.box):
            yield run[start:index]
            start = index
    yield run[start:]


def _apart(left: Word, right: Word, gap: float, space: float) -> bool:
    """Whether the gap ends a phrase.

    `space` is the line's narrowest gap; punctuation is often followed by a wider one.
    """
    if gap <= SPACE or gap > WIDEST_SPACE:
        return gap > SPACE
    if left.text[-1] in "0123456789%)" and is_figure(left.text) and is_figure(right.text):
        return not (left.mono and left.text.isdigit() and _THOUSANDS.match(right.text))
    if left.mono or left.source == "ocr" or left.text[-1] in ".,:;!?":
        return False
    return right.text in CURRENCY or gap > 1.6 * space


def _rejoined(phrases: list[Phrase], walls: _Walls) -> Iterator[Phrase]:
    """Joins what only seems apart: separate runs, a bullet and its item, a sign and its sum, justified words.

    A value and its tolerance are one phrase too.
    """
    gaps = [(right.box.x0 - left.box.x1) / (left.size or 1) for left, right in pairwise(phrases)]
    words = phrases[0].words
    whole = phrases[0]
    for index, (left, right) in enumerate(pairwise(phrases)):
        gap = gaps[index]
        joins = (
            (left.words[-1].line != right.words[0].line and not _apart(left.words[-1], right.words[0], gap, SPACE))
            or (left.text in CURRENCY and right.figure)
            or (left.figure and right.text[0] == "±" and gap < WIDEST_STRETCH)
            or (left.text in BULLETS and gap < BULLET_INDENT and not right.figure and _is_item(left, right))
            or (gap < WIDEST_STRETCH and _justified(phrases, gaps, index))
        )
        if joins and not walls.part(left.box, right.box):
            words = words + right.words
        else:
            yield whole if words is whole.words else Phrase.of(words)
            whole, words = right, right.words
    yield whole if words is whole.words else Phrase.of(words)


def _is_item(bullet: Phrase, text: Phrase) -> bool:
    """Whether a bullet belongs to the text after it. A dash or a tick further from its neighbour is a cell's value."""
    return len(text.text) > 3 and (bullet.text in "•◦▪‣" or text.box.x0 - bullet.box.x1 < 1.5 * bullet.size)


def _justified(phrases: list[Phrase], gaps: list[float], index: int) -> bool:
    """Whether this gap is one of several equal ones between the single words of a sentence."""
    for start in (index - 1, index):
        if start >= 0 and start + 1 < len(gaps) and abs(gaps[start] - gaps[start + 1]) < 0.04:
            three = phrases[start : start + 3]
            worded = any(p.text[0].islower() and p.text.isalpha() for p in three[1:])
            if worded and len(three[1].words) == 1 and len({phrase.text for phrase in three}) == 3:
                return True
    return False

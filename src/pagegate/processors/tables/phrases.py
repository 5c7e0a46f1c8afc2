"""Groups words into phrases (one line of one cell), and phrases into lines. Lengths are in font sizes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from pagegate.processors.boxes import group_rows
from pagegate.processors.lines import Line
from pagegate.processors.tables.leaders import MAY_LEAD, split_leaders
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
BULLET_INDENT = 1.5
"""A dash or a tick that is further from the next text is a cell's value."""
SAME_LINE = 0.35
"""Phrases whose middles are this close are on one line."""

SLANTED = range(295, 336)
"""The angles of labels that rise to the right."""

_BOX = attrgetter("box")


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

    @property
    def native(self) -> bool:
        """Whether it comes from the file's own text, and not from OCR."""
        return self.words[0].source == "native"

    def placed(self, first: int, last: int) -> "Phrase":
        return Phrase(self.words, self.box, self.text, self.size, self.bold, self.figure, first, last)


@dataclass(slots=True)
class PhraseLine:
    phrases: list[Phrase]
    """From left to right."""
    box: Box

    @staticmethod
    def of(phrases: list[Phrase]) -> "PhraseLine":
        return PhraseLine(phrases, Box.around(map(_BOX, phrases)) if len(phrases) > 1 else phrases[0].box)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


def font_size(lines: list[PhraseLine]) -> float:
    return max(1.0, median(phrase.size for line in lines for phrase in line.phrases))


def phrases_of(lines: Iterable[PhraseLine]) -> list[Phrase]:
    return [phrase for line in lines for phrase in line.phrases]


def white_between(lines: list[PhraseLine]) -> list[float]:
    return [lower.box.y0 - upper.box.y1 for upper, lower in pairwise(lines)]


def to_lines(phrases: Iterable[Phrase]) -> list[PhraseLine]:
    """Groups phrases at the same height into lines, from top to bottom."""
    ordered = sorted(phrases, key=lambda phrase: phrase.box.y0 + phrase.box.y1)
    rows = group_rows(ordered, lambda a, b: b.box.cy - a.box.cy <= SAME_LINE * min(a.size, b.size))
    return [PhraseLine.of(sorted(row, key=_BOX)) for row in rows]


def read_phrases(pieces: list[Line]) -> tuple[list[PhraseLine], list[Word]]:
    """The text as lines of phrases, and the leaders that were taken out of it."""
    level, turned, leaders = list[Phrase](), list[Phrase](), list[Word]()
    for whole, group in groupby(pieces, _is_one_phrase):
        if whole:
            level += (Phrase(p.words, p.box, p.text, p.size, p.style.bold, is_figure(p.text)) for p in group)
            continue
        words, dots = split_leaders([word for piece in group for word in piece.words])
        leaders += dots
        for (_, angle), run in groupby(words, lambda word: (word.line, word.angle)):
            if not angle:
                level += _split(list(run))
            elif angle in (90, 270) or angle in SLANTED:
                turned.append(Phrase.of(list(run)))
    lines = to_lines(level)
    for line in lines:
        line.phrases = _rejoined(line.phrases) if len(line.phrases) > 1 else line.phrases
    return to_lines(phrases_of(lines) + turned) if turned else lines, leaders


def _is_one_phrase(piece: Line) -> bool:
    return piece.widest <= SPACE and not piece.words[0].angle and not MAY_LEAD.search(piece.text)


def _split(run: list[Word]) -> Iterator[Phrase]:
    gaps = [(b.box.x0 - a.box.x1) / (a.size or 1) for a, b in pairwise(run)]
    space = min(gaps) if len(gaps) > 1 else USUAL_SPACE
    cuts = [index for index, gap in enumerate(gaps, 1) if _apart(run[index - 1], run[index], gap, space)]
    return (Phrase.of(run[start:end]) for start, end in pairwise([0, *cuts, len(run)]))


def _apart(left: Word, right: Word, gap: float, space: float) -> bool:
    """Whether the gap ends a phrase. `space` is the line's narrowest; punctuation is often followed by a wider one."""
    if gap <= SPACE or gap > WIDEST_SPACE:
        return gap > SPACE
    if left.text[-1] in "0123456789%)" and is_figure(left.text) and is_figure(right.text):
        return not left.mono
    return gap > 1.6 * space and not (left.mono or left.source == "ocr" or left.text[-1] in ".,:;!?")


def _rejoined(phrases: list[Phrase]) -> list[Phrase]:
    """Joins what only seems apart: runs of one line, a sign or tolerance and its value, an item, justified words."""
    gaps = [(right.box.x0 - left.box.x1) / (left.size or 1) for left, right in pairwise(phrases)]
    joined = phrases[:1]
    for index, (left, right) in enumerate(pairwise(phrases)):
        gap = gaps[index]
        if (
            (left.words[-1].line != right.words[0].line and not _apart(left.words[-1], right.words[0], gap, SPACE))
            or (left.text in CURRENCY and right.figure)
            or (left.text in BULLETS and gap < BULLET_INDENT and len(right.text) > 3 and not right.figure)
            or (gap < WIDEST_STRETCH and (right.text[0] == "±" or _justified(phrases, gaps, index)))
        ):
            joined[-1] = Phrase.of(joined[-1].words + right.words)
        else:
            joined.append(right)
    return joined


def _justified(phrases: list[Phrase], gaps: list[float], index: int) -> bool:
    """Whether this gap is one of several equal ones between the single words of a sentence."""
    for start in (index - 1, index):
        if start >= 0 and start + 1 < len(gaps) and abs(gaps[start] - gaps[start + 1]) < 0.04:
            three = phrases[start : start + 3]
            worded = any(p.text[0].islower() and p.text.isalpha() for p in three[1:])
            if worded and len(three[1].words) == 1 and len({phrase.text for phrase in three}) == 3:
                return True
    return False

"""The text in which tables are looked for. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right

from pagegate.processors import labels
from pagegate.processors.tables.phrases import Phrase, PhraseLine
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_mark
from pagegate.schemas.geometry import Box

MARGIN = 0.08
"""The share of a page's height in which its header is set, and likewise its footer."""


class Text:
    """The phrases of a page that no table has taken yet."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.box.cy)
        self._levels = [phrase.box.cy for phrase in self.phrases]

    def across(self, box: Box) -> list[Phrase]:
        """The phrases that lie in the box or reach into it from a side."""
        near = self.phrases[bisect_left(self._levels, box.y0) : bisect_right(self._levels, box.y1)]
        return [phrase for phrase in near if phrase.box.x1 > box.x0 and phrase.box.x0 < box.x1]

    def inside(self, box: Box) -> list[Phrase]:
        return [phrase for phrase in self.across(box) if box.x0 <= phrase.box.cx <= box.x1]

    def take(self, box: Box) -> None:
        start, end = bisect_left(self._levels, box.y0), bisect_right(self._levels, box.y1)
        left = [phrase for phrase in self.phrases[start:end] if not box.x0 <= phrase.box.cx <= box.x1]
        self.phrases[start:end], self._levels[start:end] = left, [phrase.box.cy for phrase in left]


def is_running_head(lines: list[PhraseLine], ruling: Ruling, page: Box) -> bool:
    """Whether the first line stands alone in the top margin, with no rule above or beside it."""
    if len(lines) < 3 or len(lines[0].phrases) > 3 or lines[0].box.y1 > MARGIN * page.height:
        return False
    first, second, third = (line.box for line in lines[:3])
    stands_off = second.y0 - first.y1 > max(first.height, 1.5 * (third.y0 - second.y1))
    return stands_off and not any(rule.y0 < first.cy for rule in (*ruling.level, *ruling.upright))


def is_caption(line: PhraseLine) -> bool:
    return len(line.phrases) <= 2 and labels.is_caption(line.text)


def is_parted(line: PhraseLine) -> bool:
    """Whether the line has several phrases, other than a list marker and its text."""
    first, *others = line.phrases
    return len(others) > 1 or bool(others and (others[0].figure or not is_mark(first.text)))


def bridges(text: Box, extents: list[tuple[float, float]]) -> bool:
    """Whether the text runs from the first of these columns into the second."""
    return len(extents) > 1 and text.x0 < extents[0][1] and extents[1][0] < text.x1

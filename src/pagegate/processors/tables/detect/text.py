"""The text in which tables are looked for. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right

from pagegate.processors import labels
from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_mark
from pagegate.schemas.geometry import Box

MARGIN = 0.11
"""The share of a page's height, at its head and at its foot, in which running lines are set."""
STANDS_OFF = 1.4
"""A running line has at least this much white between it and the text."""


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


def without_running_lines(phrases: list[Phrase], frame: Box, ruling: Ruling) -> list[Phrase]:
    """Drops the page's header and footer, which look like table rows when they have several parts and a rule."""
    lines = to_lines(phrases)
    if len(lines) > 5 and _runs_along(lines[:8], frame, ruling):
        del lines[0]
    if len(lines) > 5 and _runs_along(lines[:-9:-1], frame, ruling):
        del lines[-1]
    return phrases_of(lines)


def _runs_along(inwards: list[PhraseLine], frame: Box, ruling: Ruling) -> bool:
    """Whether the first of these lines stands apart in the margin, out of step with the others."""
    line, second, third = (each.box for each in inwards[:3])
    own, em = inwards[0].phrases, inwards[0].phrases[0].size
    if len(own) > 3 or frame.padded(0, -MARGIN * frame.height).holds_centre(line):
        return False
    stands_off = -line.y_overlap(second) > max(STANDS_OFF * em, -1.5 * second.y_overlap(third))
    starts = [phrase.box.x0 for phrase in phrases_of(inwards[1:])]
    in_step = len(own) > 1 and all(any(abs(phrase.box.x0 - x) < 0.1 * em for x in starts) for phrase in own)
    outwards = line._replace(y0=line.y0 - 3 * em) if line.cy < second.cy else line._replace(y1=line.y1 + 3 * em)
    shut_in = any(rule.touches(outwards) and not line.y0 < rule.cy < line.y1 + 2 for rule in ruling.level)
    walled = any(rule.y0 < second.cy < rule.y1 and rule.y0 < line.cy < rule.y1 for rule in ruling.upright)
    return stands_off and not (in_step or shut_in or walled)


def is_caption(line: PhraseLine) -> bool:
    return len(line.phrases) <= 2 and labels.is_caption(line.text)


def is_item(line: PhraseLine) -> bool:
    """Whether the line is a list marker and its text."""
    return len(line.phrases) == 2 and is_mark(line.phrases[0].text) and not line.phrases[1].figure


def is_parted(line: PhraseLine) -> bool:
    return len(line.phrases) > 1 and not is_item(line)


def bridges(phrase: Phrase, extents: list[tuple[float, float]]) -> bool:
    """Whether the phrase runs from the first of these columns into the second."""
    return len(extents) > 1 and phrase.box.x0 < extents[0][1] and extents[1][0] < phrase.box.x1

"""The order in which a file draws a table's text. Most programs draw one whole cell after another, row by row."""

from itertools import pairwise

from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of
from pagegate.processors.tables.wording import BULLETS


class DrawingOrder:
    def __init__(self, phrases: list[Phrase]) -> None:
        self._before = {id(phrase): before for before, phrase in pairwise(as_drawn(phrases))}

    def is_by_cells(self, lines: list[PhraseLine]) -> bool:
        """Whether it goes up to the right, as from one cell to the next, and comes back left for another row.

        Text that is drawn by lines never goes up, and text that is drawn by columns never comes back. Neither do lists
        that stand side by side, but they are one row.
        """
        steps = [(self._before[id(phrase)], phrase) for phrase in as_drawn(phrases_of(lines))[1:]]
        climbs = [b.first > a.first for a, b in steps if b.box.cy < a.box.y0]
        lists = all(phrase.text[0] in BULLETS for phrase in lines[0].phrases)
        return 2 * sum(climbs) > len(climbs) and (lists or any(b.first < a.first for a, b in steps))

    def follows(self, upper: Phrase, lower: Phrase) -> bool:
        return self._before.get(id(lower)) is upper

    def separates(self, upper: list[Phrase], lower: list[Phrase]) -> bool:
        """Whether the lower row is drawn after all of the upper, and is not just the rest of its last cell."""
        ends = zip(as_drawn(upper)[-1:], as_drawn(lower), strict=False)
        return any(a.words[0].line < b.words[0].line and (b.first < a.first or not self.follows(a, b)) for a, b in ends)


def as_drawn(phrases: list[Phrase]) -> list[Phrase]:
    return sorted((each for each in phrases if each.native), key=lambda each: (each.words[0].line, each.box.x0))

"""Which columns a label in the header stands over, where no upright rules show it. Lengths are in font sizes."""

from itertools import takewhile

from pagegate.processors.tables.grid.columns import Extents
from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of
from pagegate.processors.tables.ruling import Border

Run = tuple[int, int]
"""A first and a last column."""

ALIGNED = 0.35
LEFT_OUT = 1.2
"""Leaving a column out of every group is as unlikely as a label this far off its group's centre."""
LAST_CELL = 2.5
"""The last column's cells may reach this far past their text."""
WIDEST_GROUP = 24
"""Columns."""


def span_labels(lines: list[PhraseLine], borders: list[Border], extents: Extents, em: float) -> None:
    """Widens the labels of each line, from the lowest up, to the columns that they stand over."""
    for index in reversed(range(len(lines) - 1)):
        line, under = _with_neighbours(lines, index, em), phrases_of(lines[index + 1 :])
        border = next((border for border in borders if border.at > line.box.cy), None)
        labels = [label for label in line.phrases if _heads_group(label, under, border, em)]
        own = {id(label) for label in labels}
        beside = [p for p in phrases_of(lines) if id(p) not in own and p.box.y_overlap(line.box) > 0.15 * em]
        free = {c for p in under for c in _columns(p)} - {c for p in beside for c in _columns(p)} - {0}
        free |= {column for label in labels for column in _columns(label)}
        # A short rule right under one label shows its columns.
        for start, end in border.stretches if border and border.at < lines[index + 1].box.cy else ():
            over = [label for label in labels if start <= label.box.cx <= end]
            ruled = {column for column in free if start <= sum(extents[column]) / 2 <= end}
            if len(over) == 1 and ruled >= set(_columns(over[0])) and len(ruled) == max(ruled) - min(ruled) + 1:
                labels.remove(over[0])
                over[0].first, over[0].last, free = min(ruled), max(ruled), free - ruled
        for label, run in zip(labels, _by_position(labels, free, extents, em), strict=True):
            label.first, label.last = run


def _with_neighbours(lines: list[PhraseLine], index: int, em: float) -> PhraseLine:
    """The line with the shorter labels of the line above added, if it is the last line of a wrapped label."""
    line = lines[index]
    if index == 0 or line.box.cy - lines[index - 1].box.cy > 1.45 * em:
        return line
    above = lines[index - 1].phrases
    wraps = all(any(abs(own.box.cx - upper.box.cx) < ALIGNED * em for upper in above) for own in line.phrases)
    short = [upper for upper in above if upper.last and all(upper.box.x_overlap(own.box) < 0 for own in line.phrases)]
    return PhraseLine(sorted(line.phrases + short, key=lambda phrase: phrase.box.x0), line.box) if wraps else line


def _columns(phrase: Phrase) -> range:
    return range(phrase.first, phrase.last + 1)


def _heads_group(label: Phrase, under: list[Phrase], border: Border | None, em: float) -> bool:
    """Whether the label heads a group of columns. False if it only wraps to the line below, whose columns it takes."""
    below = next((phrase for phrase in under if phrase.first <= label.last and label.first <= phrase.last), None)
    if below is None or label.last == 0:
        return label.last > label.first
    if border and border.at < below.box.cy and border.cover(label.box.x0, label.box.x1):
        return True
    a, b = label.box, below.box
    aligned = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx)) < ALIGNED * em
    several = len({phrase.first for phrase in under if label.first <= phrase.first <= label.last}) > 1
    runs_on = below.text[0].islower() or below.text[0] == "("
    far = b.cy - a.cy > (2.1 if runs_on else 1.45) * max(em, label.size)
    if several or far or not aligned:
        return True
    label.first, label.last = min(label.first, below.first), max(label.last, below.last)
    return False


def _by_position(labels: list[Phrase], free: set[int], extents: Extents, em: float) -> list[Run]:
    """The runs of columns, one after another, that the labels are best centred on or flush with."""
    best: dict[int, tuple[float, list[Run]]] = {-1: (0.0, [])}  # By the last column taken.
    for label in labels:
        reached: dict[int, tuple[float, list[Run]]] = {}
        for first in takewhile(free.__contains__, range(label.first, label.first - WIDEST_GROUP, -1)):
            if before := min((entry for end, entry in best.items() if end < first), default=None):
                for last in takewhile(free.__contains__, range(label.last, label.first + WIDEST_GROUP)):
                    cost = before[0] + _misfit(label, first, last, extents, em) - LEFT_OUT * (last - first)
                    if last not in reached or cost < reached[last][0]:
                        reached[last] = cost, [*before[1], (first, last)]
        if not reached:
            return [(label.first, label.last) for label in labels]
        best = reached
    return min(best.values())[1]


def _misfit(label: Phrase, first: int, last: int, extents: Extents, em: float) -> float:
    """The cost of setting the label over these columns. It allows for cells that reach into the gutters."""
    left, right, box = extents[first][0], extents[last][1], label.box
    before = extents[first - 1][1] + em if first else left
    after = extents[last + 1][0] - em if last + 1 < len(extents) else right + LAST_CELL * em
    outside = max((min(before, left) + right) / 2 - box.cx, box.cx - (left + max(after, right)) / 2, 0.0)
    off_centre = (2 * outside + 0.3 * abs(box.cx - (left + right) / 2)) / em
    flush = min(abs(box.x0 - left), abs(box.x1 - right) + em / 5) < ALIGNED * em
    return min(off_centre, LEFT_OUT / 2) if flush and last > first else off_centre

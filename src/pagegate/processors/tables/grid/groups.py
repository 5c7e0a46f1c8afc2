"""Which columns a label in the header stands over, where no upright rules show it. Lengths are in font sizes."""

import itertools
from bisect import bisect_right
from collections import Counter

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
    leaves = {phrase.first: phrase.text for phrase in phrases_of(lines[1:]) if phrase.first == phrase.last}
    repeats = max(Counter(leaves.values()).values(), default=0) > 1
    for index in reversed(range(len(lines) - 1)):
        line, under = _with_neighbours(lines, index, em), phrases_of(lines[index + 1 :])
        after = bisect_right([border.at for border in borders], line.box.cy)
        border = borders[after] if after < len(borders) else None
        labels = [label for label in line.phrases if _heads_group(label, line, under, border, repeats, em)]
        own = {id(label) for label in labels}
        beside = [p for p in phrases_of(lines) if id(p) not in own and p.box.y_overlap(line.box) > 0.15 * em]
        free = {c for p in under for c in _columns(p)} - {c for p in beside for c in _columns(p)} - {0}
        free |= {column for label in labels for column in _columns(label)}
        loose = []
        for label in labels:
            if run := _over_rule(label, line, under, border, extents):
                label.first, label.last = _reach(label, run, free)
                free -= set(_columns(label))
            else:
                loose.append(label)
        runs = _by_repetition(loose, leaves, free) or _by_position(loose, free, extents, em)
        for label, run in zip(loose, runs, strict=True):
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


def _heads_group(
    label: Phrase, line: PhraseLine, under: list[Phrase], border: Border | None, repeats: bool, em: float
) -> bool:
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
    sparse = len(line.phrases) <= len({phrase.first for phrase in under}) / 2 + 1
    name = not label.text[0].islower() and sum(other.text == label.text for other in line.phrases) == 1
    if (
        several
        or not aligned
        or b.cy - a.cy > (2.1 if runs_on else 1.45) * max(em, label.size)
        or (repeats and sparse and name and not runs_on)
    ):
        return True
    label.first, label.last = min(label.first, below.first), max(label.last, below.last)
    return False


def _reach(label: Phrase, wanted: Run, free: set[int]) -> Run:
    first, last = label.first, label.last
    while first > wanted[0] and first - 1 in free:
        first -= 1
    while last < wanted[1] and last + 1 in free:
        last += 1
    return first, last


def _over_rule(
    label: Phrase, line: PhraseLine, under: list[Phrase], border: Border | None, extents: Extents
) -> Run | None:
    """The columns over the rule that lies right under this label and no other."""
    if border is None or any(p.box.cy < border.at and p.last > p.first for p in under):
        return None
    for start, end in border.stretches:
        over = [phrase for phrase in line.phrases if start <= phrase.box.cx <= end]
        columns = [column for column, (left, right) in enumerate(extents) if start <= (left + right) / 2 <= end]
        if len(over) == 1 and over[0] is label and 0 < len(columns) < len(extents):
            return columns[0], columns[-1]
    return None


def _by_repetition(labels: list[Phrase], leaves: dict[int, str], free: set[int]) -> list[Run]:
    """Finds each label's columns from repeated subheadings: a group starts wherever the first subheading recurs."""
    columns = sorted(free)
    starts = [column for column in columns if column in leaves and leaves[column] == leaves.get(columns[0])]
    if len(labels) < 2 or len(starts) != len(labels):
        return []
    longest = max(b - a for a, b in itertools.pairwise(starts))
    runs = [(a, b - 1) for a, b in zip(starts, [*starts[1:], columns[-1] + 1], strict=True)]
    fits = all(_reach(label, run, free) == run for label, run in zip(labels, runs, strict=True))
    return runs if fits and runs[-1][1] - runs[-1][0] < longest else []


def _by_position(labels: list[Phrase], free: set[int], extents: Extents, em: float) -> list[Run]:
    """The runs of columns, one after another, that the labels are best centred on or flush with."""
    best: dict[int, tuple[float, list[Run]]] = {-1: (0.0, [])}  # By the last column taken.
    for label in labels:
        low, high = _reach(label, (label.last - WIDEST_GROUP, label.first + WIDEST_GROUP), free)
        reached: dict[int, tuple[float, list[Run]]] = {}
        for first in range(low, label.first + 1):
            before = min((entry for end, entry in best.items() if end < first), default=None)
            for last in range(label.last, high + 1) if before else ():
                assert before is not None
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

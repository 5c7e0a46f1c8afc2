"""A table's columns: its upright rules, and the gutters that its text leaves. Lengths are in font sizes."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of
from pagegate.processors.tables.ruling import Border
from pagegate.processors.tables.wording import CURRENCY, is_figure, is_mark
from pagegate.schemas.geometry import Box

Floats = NDArray[np.float64]
Extents = list[tuple[float, float]]
"""Where the text of each column starts and ends."""

WALL = 1 / 3
"""An upright rule of this share of the table's height is part of its design, and not of its header alone."""
NARROWEST_EMPTY = 1.6
"""An empty strip between two rules is a column if one could write in it; else it is a border's padding."""
OVERHANG = 0.3
"""Text may overrun its column by this much without spanning the next."""
IN_LINE = 0.08
"""Text that is aligned is so to within this."""
MOST_CUTS = 12
"""Only so many of a phrase's widest spaces are tried as gutters."""
SAMPLE = 12
"""So many cells show how a column is aligned."""
LONE_WEIGHT = 0.4
"""A phrase alone on its line may be a heading over several columns, so it says less against a gutter."""

_NUMBER = re.compile(r"[-−+]?\d[\d,]*(\.\d+)?%?")


@dataclass(slots=True)
class Edge:
    """The boundary between two columns."""

    x: float
    border: Border | None = None


def find_edges(lines: list[PhraseLine], borders: list[Border], box: Box, em: float, shelves: int = 0) -> list[Edge]:
    """The inner boundaries, from left to right. `shelves` is the number of level rules inside the table."""
    ruled = _ruled_edges(lines, borders, box, em)
    drawn = any(edge.border and edge.border.length > box.height / 2 for edge in ruled)
    gutters = _gutters(lines, [edge.x for edge in ruled], drawn, drawn and shelves > max(2, len(lines) / 4))
    gutters += _between_figures(lines, [*(edge.x for edge in ruled), *gutters], em)
    return _without_false_columns(sorted(ruled + [Edge(x) for x in gutters], key=lambda edge: edge.x), lines)


def place(lines: list[PhraseLine], edges: list[Edge]) -> list[PhraseLine]:
    """The same lines, with each phrase given its columns, and one phrase at most in each column."""
    xs = [edge.x for edge in edges]
    placed = [[phrase.placed(*_columns_of(phrase.box, phrase.size, xs)) for phrase in line.phrases] for line in lines]
    anchors = defaultdict[int, list[Box]](list)
    for phrases in placed:
        for phrase in phrases:
            if phrase.first == phrase.last:
                anchors[phrase.first].append(phrase.box)

    def walled_in(phrase: Phrase) -> Iterable[Phrase]:
        """Where text only overflows a cell's border, each word belongs to the cell in which it starts."""
        border = edges[phrase.first].border if phrase.last > phrase.first else None
        if border is None or phrase.words[0].angle or border.cover(phrase.box.y0, phrase.box.y1) < 0.9:
            return [phrase]
        starts = groupby(phrase.words, lambda word: _columns_of(word.box, word.size, xs)[0])
        return [Phrase.of(list(words)).placed(column, column) for column, words in starts]

    def pieces(line: list[Phrase]) -> Iterator[Phrase]:
        for phrase in line:
            # Where a long rule is missing, exact text that runs across its place does span it.
            spans = phrase.first in walls and phrase.native
            for part in [phrase] if spans or phrase.first == phrase.last else _cut(phrase, xs, line, anchors):
                yield from walled_in(part)

    height = lines[-1].box.y1 - lines[0].box.y0
    walls = {column for column, edge in enumerate(edges) if edge.border and edge.border.length > height / 2}
    return [PhraseLine(_one_per_column(list(pieces(own))), line.box) for own, line in zip(placed, lines, strict=True)]


def text_extents(placed: list[PhraseLine], xs: list[float]) -> Extents:
    """The ends of each column's text. An empty column gets its boundaries from `xs`, which has the outer ones too."""
    boxes: list[list[Box]] = [[] for _ in xs[1:]]
    for phrase in phrases_of(placed):
        if phrase.first == phrase.last:
            boxes[phrase.first].append(phrase.box)
    return [
        (min(box.x0 for box in column), max(box.x1 for box in column)) if column else bounds
        for column, bounds in zip(boxes, pairwise(xs), strict=True)
    ]


def _one_per_column(phrases: list[Phrase]) -> list[Phrase]:
    joined = phrases[:1]
    for phrase in phrases[1:]:
        before = joined[-1]
        if phrase.first == before.first and not phrase.words[0].angle:
            joined[-1] = Phrase.of(before.words + phrase.words).placed(before.first, max(before.last, phrase.last))
        else:
            joined.append(phrase)
    return joined


def _columns_of(box: Box, size: float, xs: list[float]) -> tuple[int, int]:
    slack = min(OVERHANG * size, box.width / 2)
    return bisect_right(xs, box.x0 + slack), bisect_right(xs, box.x1 - slack)


def _cut(phrase: Phrase, xs: list[float], line: list[Phrase], anchors: dict[int, list[Box]]) -> Iterator[Phrase]:
    """Yields a phrase that crosses a boundary whole, or in pieces if it is really cells that are set very close."""
    words = phrase.words if phrase.last > phrase.first and not phrase.words[0].angle else []
    gaps = sorted(((words[i].box.x0 - words[i - 1].box.x1, i) for i in range(1, len(words))), reverse=True)
    among_figures = sum(other.figure for other in line) > len(line) / 2
    for gap, index in gaps[:MOST_CUTS]:
        column = bisect_right(xs, words[index].box.cx)
        if column <= phrase.first:
            continue
        head, tail = Phrase.of(words[:index]), Phrase.of(words[index:])
        head_end = _columns_of(head.box, head.size, xs)[1]
        on_boundary = head_end < _columns_of(tail.box, tail.size, xs)[0]
        head = head.placed(phrase.first, min(head_end, column - 1))
        tail = tail.placed(column, max(column, phrase.last))

        wide = gap > 1.2 * gaps[-1][0] and words[index].source == "native"
        figures = among_figures and is_figure(words[index].text)
        in_line = _lines_up(head, anchors) and _lines_up(tail, anchors)
        if (on_boundary and (wide or figures)) or (in_line and (on_boundary or len(line) > 1)):
            yield from _cut(head, xs, line, anchors)
            yield from _cut(tail, xs, line, anchors)
            return
    yield phrase


def _lines_up(phrase: Phrase, anchors: dict[int, list[Box]]) -> bool:
    """Whether it starts, ends or is centred just where most of its column's text is."""
    own, reach = phrase.box, IN_LINE * phrase.size
    first, last = anchors[phrase.first][:SAMPLE], anchors[phrase.last][:SAMPLE]
    centres = [box.cx - own.cx for box in first] if phrase.first == phrase.last else []
    offsets = ([box.x0 - own.x0 for box in first], [box.x1 - own.x1 for box in last], centres)
    return any(sum(abs(offset) < reach for offset in each) > len(each) / 2 for each in offsets)


def _ruled_edges(lines: list[PhraseLine], borders: list[Border], box: Box, em: float) -> list[Edge]:
    borders = [border for border in borders if box.x0 + em / 2 < border.at < box.x1 - em / 2]
    if not borders:
        return []
    phrases = phrases_of(lines)
    starts, ends = np.array([p.box.x0 for p in phrases]), np.array([p.box.x1 for p in phrases])
    centres = sorted((starts + ends) / 2)

    def holds(border: Border) -> bool:
        """A short border that other rows' text crosses is a highlight or a drawing, and separates no columns."""
        crossing = np.count_nonzero((starts < border.at - OVERHANG * em) & (ends > border.at + OVERHANG * em))
        return border.length > WALL * box.height or bool(crossing <= max(2, border.length / em))

    def is_column(left: Border, right: Border) -> bool:
        if bisect_right(centres, left.at) < bisect_right(centres, right.at):
            return True
        return right.at - left.at > NARROWEST_EMPTY * em and min(left.length, right.length) > box.height / 2

    frame = [(box.y0, box.y1)]
    kept = [Border(box.x0, frame)]
    for border in [*filter(holds, borders), Border(box.x1, frame)]:
        if is_column(kept[-1], border):
            kept.append(border)
        elif len(kept) > 1:
            kept[-1] = border if border.stretches is frame else kept[-1].joined(border)
    return [Edge(border.at, border) for border in kept[1:-1]]


def _gutters(lines: list[PhraseLine], ruled: list[float], drawn: bool, boxed: bool) -> list[float]:
    """Finds gutters greedily: each is the x that separates the most remaining neighbours and cuts the fewest phrases.

    Between rules a gutter may cut fewer phrases. Where rows are ruled too, it needs headings, figures or many rows.
    """
    # Each gap between neighbours: its start and end, whether it parts two headings, and whether a figure follows it.
    spaces = [
        (left.box.x1, right.box.x0, index < 3 and _are_headings(left, right), right.figure)
        for index in range(len(lines))
        for left, right in pairwise(_with_neighbour(lines, index))
        if left.box.x1 < right.box.x0 and bisect_right(ruled, left.box.cx) == bisect_right(ruled, right.box.cx)
    ]
    if not spaces:
        return []
    gaps = np.array(spaces)
    inks = np.array(
        [(p.box.x0, p.box.x1, 1 if len(ln.phrases) > 1 else LONE_WEIGHT) for ln in lines for p in ln.phrases]
    )
    points = np.array(sorted(set(inks[:, :2].flat)))
    cut = _depth(points, inks[:, 0], inks[:, 1], inks[:, 2])
    clear = _depth(points, gaps[:, 0], gaps[:, 1])
    found = []
    while len(gaps):
        parted = _depth(points, gaps[:, 0], gaps[:, 1])
        if drawn:
            possible = (parted >= 2) & (parted >= 2.5 * cut)
        else:  # A column that only its heading shows still has a gutter that many rows leave clear.
            possible = (parted > cut) | ((parted > 0) & (clear >= 3 * cut) & (cut <= 2))
        if not possible.any():
            break
        widest_first = np.minimum(np.diff(points), 99) / 10_000
        best = int(np.argmax(np.where(possible, parted - cut + widest_first, -np.inf)))
        x = float(points[best] + points[best + 1]) / 2
        through = (gaps[:, 0] < x) & (x < gaps[:, 1])
        headings, figures = gaps[through, 2:].T
        if not boxed or any(headings > figures) or figures.sum() > max(2, len(lines) / 4) or through.sum() > 6:
            found.append(x)
        gaps = gaps[~through]
    return found


def _are_headings(left: Phrase, right: Phrase) -> bool:
    return right.box.x0 - left.box.x1 > left.size and not (left.figure or right.text[0].islower())


def _with_neighbour(lines: list[PhraseLine], index: int) -> list[Phrase]:
    """The line's phrases. A label centred on a two-line row is alone on its line, so it gets the value above it too."""
    line = lines[index]
    if len(line.phrases) == 1 and index and (above := lines[index - 1]).box.x0 > line.box.x1:
        return [*line.phrases, above.phrases[0]] if above.box.y_overlap(line.box) > 0.2 * line.box.height else []
    return line.phrases


def _between_figures(lines: list[PhraseLine], known: list[float], em: float) -> list[float]:
    """Finds further boundaries between numbers that stand side by side row after row, however close they are."""
    known, gaps = sorted(known), list[tuple[float, float]]()
    words = [[word for phrase in line.phrases for word in phrase.words] for line in lines]
    for left, right in (pair for line in words for pair in pairwise(line)):
        if _NUMBER.fullmatch(right.text) and bisect_right(known, left.box.cx) == bisect_right(known, right.box.cx):
            wide, decimal = right.box.x0 - left.box.x1 > 0.7 * em, "." in right.text
            after_label = wide and decimal and left.text not in CURRENCY
            if (wide or (decimal and "." in left.text)) if _NUMBER.fullmatch(left.text) else after_label:
                gaps.append((left.box.x1, right.box.x0))
    if len(gaps) < 2:
        return []
    values = [word.box for line in words for word in line if _NUMBER.fullmatch(word.text)]
    valued = sum(any(_NUMBER.fullmatch(word.text) for word in line) for line in words)
    found = []
    for _, end in sorted(gaps, key=lambda gap: gap[1]):
        lane = [gap for gap in gaps if gap[0] < end <= gap[1]]
        if len(lane) >= max(2, 0.6 * valued):
            x = (max(start for start, _ in lane) + end) / 2
            if not any(box.x0 < x < box.x1 for box in values):
                found.append(x)
                gaps = [gap for gap in gaps if gap not in lane]
    return found


def _depth(points: Floats, starts: Floats, ends: Floats, weights: Floats | None = None) -> Floats:
    """The total weight of the intervals that cover each gap between neighbouring points."""
    opened, closed = (np.bincount(np.searchsorted(points, xs), weights, len(points)) for xs in (starts, ends))
    return np.cumsum(opened - closed, dtype=np.float64)[:-1].round(3)


def _without_false_columns(edges: list[Edge], lines: list[PhraseLine]) -> list[Edge]:
    """Drops edges that only cut a list's numbers from its items, or the ends off a few justified lines."""
    xs = [edge.x for edge in edges]
    texts = defaultdict[int, list[str]](list)
    for phrase in phrases_of(lines):
        first, last = _columns_of(phrase.box, phrase.size, xs)
        if first == last:
            texts[first].append(phrase.text)
    headed = {bisect_right(xs, phrase.box.cx) for phrase in phrases_of(lines[:1])}

    def is_false(column: int) -> bool:
        left, right = texts[column], texts[column + 1]
        stray = column + 1 not in headed and len(right) < len(lines) / 3 and all(text[0].islower() for text in right)
        return stray or (bool(left) and all(map(is_mark, left)) and not all(map(is_figure, right)))

    return [edge for column, edge in enumerate(edges) if edge.border or not is_false(column)]

"""Areas that may be tables, proposed from three kinds of evidence. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from statistics import median

from pagegate.processors.boxes import clusters
from pagegate.processors.tables.columns import find_edges, place
from pagegate.processors.tables.phrases import Line, Phrase, font_size, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import CAPTION, MARKER, NOTE
from pagegate.schemas.geometry import Box

TOUCH = 3.5
"""Points. Borders that are meant to meet come this close."""
SAME_END = 8.0
"""Points. The level rules of one table start and end together."""
NARROWEST = 50.0
"""Points."""
WIDEST_ROW_GAP = 2.6
WIDEST_PADDING = 4.0
"""The most white between a rule and the text that it closes."""


class Text:
    """The phrases of a page that no table has taken yet."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.box.cy)
        self._levels = [phrase.box.cy for phrase in self.phrases]

    def across(self, box: Box) -> list[Phrase]:
        """Those that lie in the box or reach into it from a side."""
        near = self.phrases[bisect_left(self._levels, box.y0) : bisect_right(self._levels, box.y1)]
        return [phrase for phrase in near if phrase.box.x1 > box.x0 and phrase.box.x0 < box.x1]

    def inside(self, box: Box) -> list[Phrase]:
        return [phrase for phrase in self.across(box) if box.x0 <= phrase.box.cx <= box.x1]

    def take(self, box: Box) -> None:
        start, end = bisect_left(self._levels, box.y0), bisect_right(self._levels, box.y1)
        left = [phrase for phrase in self.phrases[start:end] if not box.x0 <= phrase.box.cx <= box.x1]
        self.phrases[start:end], self._levels[start:end] = left, [phrase.box.cy for phrase in left]


def lattices(ruling: Ruling) -> Iterator[Box]:
    """Level and upright rules that meet and make cells, the smallest first."""
    if not ruling.upright or not ruling.level:
        return
    rules, found = ruling.level + ruling.upright, []
    for group in clusters(rules, TOUCH, TOUCH):
        box = Box.around(rules[index] for index in group)
        inner = box.padded(-SAME_END)
        level = [rules[i] for i in group if i < len(ruling.level) and inner.y0 < rules[i].cy < inner.y1]
        upright = [rules[i] for i in group if i >= len(ruling.level)]
        parted = any(inner.x0 < rule.cx < inner.x1 for rule in upright)
        if box.width > NARROWEST and (
            (parted and (level or len(upright) > 3)) or (len(upright) > 1 and len(level) > 2)
        ):
            found.append(box)
    yield from sorted(found, key=lambda box: box.area)


class _Band(Enum):
    """What lies between two level rules."""

    ROWS = auto()
    LABEL = auto()
    NOTHING = auto()
    OTHER = auto()


def stacks(ruling: Ruling, text: Text) -> Iterator[Box]:
    """Level rules of one width, with rows between them."""
    for rules in _same_width([rule for rule in ruling.level if rule.width > NARROWEST]):
        left, right = min(rule.x0 for rule in rules), max(rule.x1 for rule in rules)
        run: list[tuple[Box, _Band]] = []
        for upper, lower in pairwise(rules):
            box = Box(left, upper.cy, right, lower.cy)
            kind = _band_kind(box, to_lines(text.across(box)))
            if kind is _Band.OTHER:
                yield from _trimmed(run)
                run = []
            else:
                run.append((box, kind))
        yield from _trimmed(run)


def _same_width(rules: list[Box]) -> list[list[Box]]:
    groups: dict[tuple[int, int], list[Box]] = {}
    for rule in rules:
        left, right = int(rule.x0 // SAME_END), int(rule.x1 // SAME_END)
        near = (groups.get((left + a, right + b)) for a in (0, -1, 1) for b in (0, -1, 1))
        alike = (g for g in near if g and max(abs(g[0].x0 - rule.x0), abs(g[0].x1 - rule.x1)) <= SAME_END)
        (next(alike, None) or groups.setdefault((left, right), [])).append(rule)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: -group[0].width)


def _band_kind(box: Box, lines: list[Line]) -> _Band:
    if not lines:
        return _Band.NOTHING if box.height < SAME_END else _Band.OTHER
    em = font_size(lines)
    gaps = [lines[0].box.y0 - box.y0, *(b.box.y0 - a.box.y1 for a, b in pairwise(lines)), box.y1 - lines[-1].box.y1]
    overruns = any(line.box.x0 < box.x0 - 1.5 * em or line.box.x1 > box.x1 + 1.5 * em for line in lines)
    if overruns or max(gaps) > WIDEST_PADDING * em or any(_is_caption(line) for line in lines):
        return _Band.OTHER
    prose = [
        len(line.phrases) == 1 and line.box.width > 0.7 * box.width and line.box.x0 < box.x0 + 3 * em for line in lines
    ]
    if any(a and b for a, b in pairwise(prose)):
        return _Band.OTHER
    if any(_is_parted(line) for line in lines):
        return _Band.ROWS
    return _Band.LABEL if box.height < (1.3 * len(lines) + 1.7) * em and len(lines) <= 3 else _Band.OTHER


def _trimmed(run: list[tuple[Box, _Band]]) -> Iterator[Box]:
    rows = [box for box, kind in run if kind is _Band.ROWS]
    if rows:
        yield Box.around(rows)


def _is_caption(line: Line) -> bool:
    return len(line.phrases) <= 2 and bool(CAPTION.match(line.text))


def _is_parted(line: Line) -> bool:
    phrases = line.phrases
    return len(phrases) > 2 or (len(phrases) == 2 and not (MARKER.fullmatch(phrases[0].text) and not phrases[1].figure))


def alignments(phrases: list[Phrase]) -> Iterator[list[Line]]:
    """Runs of lines whose text is parted at the same places."""
    run, waiting = list[Line](), list[Line]()
    for line in to_lines(phrases):
        if run and not _follows(run, waiting, line):
            yield from _long_enough(run)
            run, waiting = [], []
        if len(line.phrases) > 1 and not _is_caption(line):
            run, waiting = [*run, *waiting, line], []
        elif run:
            waiting.append(line)
    yield from _long_enough(run)


def _long_enough(run: list[Line]) -> Iterator[list[Line]]:
    if sum(map(_is_parted, run)) >= 2:
        yield run


def _follows(run: list[Line], waiting: list[Line], line: Line) -> bool:
    em, previous = line.phrases[0].size, (waiting or run)[-1]
    usual = median(b.box.y0 - a.box.y1 for a, b in pairwise(run[-6:])) if len(run) > 1 else em
    if line.box.y0 - previous.box.y1 > min(WIDEST_ROW_GAP * em + max(0, usual - em), usual + 1.9 * em) or _is_caption(
        line
    ):
        return False
    model = max(reversed(run[-4:]), key=lambda other: len(other.phrases))
    fewer, more = sorted((line, model), key=lambda other: len(other.phrases))
    if len(line.phrases) == 1:
        bridged = [_bridges(other.phrases[0], model) for other in (*waiting[-1:], line)]
        return not bridged[-1] or (not any(bridged[:-1]) and line.box.width < 0.7 * model.box.width)
    gaps = [(a.box.x1, b.box.x0) for a, b in pairwise(fewer.phrases)]
    shared = sum(not any(p.box.x0 <= start and end <= p.box.x1 for p in more.phrases) for start, end in gaps)
    return shared > len(gaps) / 2


def _bridges(phrase: Phrase, line: Line) -> bool:
    return sum(phrase.box.x_overlap(other.box) > 0 for other in line.phrases) > 1


def extended(box: Box, text: Text, ruling: Ruling, closed: bool) -> Box:
    """The box with the header and the rows that lie just outside it, and the rules that close them."""
    lines = to_lines(text.inside(box))
    if not lines:
        return box
    em = font_size(lines)
    edges = find_edges(lines, ruling.within(box).upright_fences(em / 2), box, em)
    if not edges:
        return box
    gaps = sorted(b.box.y0 - a.box.y1 for a, b in pairwise(lines))
    reach = max(gaps[len(gaps) * 3 // 4] if gaps else em, 0.6 * em) + 0.7 * em
    top, bottom = box.y0, box.y1

    def fits(line: Line, gap: float) -> bool:
        within = line.box.x0 > box.x0 - 3 * em and line.box.x1 < box.x1 + 3 * em and gap < reach
        return within and not (_is_caption(line) or NOTE.match(line.text)) and line.phrases[0].size < 1.3 * em

    def is_row(line: Line) -> bool:
        columns = {phrase.first for phrase in line.phrases}
        plain = all(phrase.first == phrase.last for phrase in line.phrases) and len(columns) == len(line.phrases)
        return plain and len(columns) > max(1, len(edges) / 2) and _is_parted(line)

    last, left, right = lines[0], box.x0, box.x1
    headed = closed and not any(phrase.figure for phrase in last.phrases[1:]) and len(last.phrases) > len(edges)
    for line in reversed(place(to_lines(text.across(Box(box.x0, top - 6 * em, box.x1, top - 0.01))), edges)):
        over_columns = (
            line.phrases[0].first > 0 and not headed and (len(line.phrases) > 1 or line.box.width < 0.6 * box.width)
        )
        if not fits(line, min(top, last.box.y0) - line.box.y1) or not (is_row(line) or over_columns):
            break
        if closed and len(line.phrases) == 1 and last is lines[0]:
            break
        last, top, left, right = line, line.box.y0, min(left, line.box.x0), max(right, line.box.x1)
    last = lines[-1]
    for line in place(to_lines(text.across(Box(box.x0, bottom + 0.01, box.x1, bottom + 12 * em))), edges):
        gap = line.box.y0 - last.box.y1
        wraps = gap < 0.5 * em and all(p.first == p.last for p in line.phrases) and not (closed and last is lines[-1])
        if not fits(line, gap) or not (is_row(line) or (wraps and abs(line.phrases[0].size - em) < 0.15 * em)):
            break
        last, bottom, left, right = line, line.box.y1, min(left, line.box.x0), max(right, line.box.x1)
    grown = Box(left, top, right, bottom)
    return extended(grown, text, ruling, False) if bottom > box.y1 + 9 * em else grown

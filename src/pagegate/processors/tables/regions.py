"""Areas that may be tables, proposed from three kinds of evidence. Lengths are in font sizes."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise

from pagegate.processors.boxes import clusters
from pagegate.processors.tables.columns import Extents, find_edges, place, text_extents
from pagegate.processors.tables.phrases import Line, Phrase, font_size, phrases_of, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import CAPTION, MARKER, NOTE, YEAR
from pagegate.schemas.geometry import Box

TOUCH = 3.5
"""Points. Borders that are meant to meet come this close."""
SAME_END = 8.0
"""Points. The level rules of one table start and end together."""
NARROWEST = 50.0
"""Points."""
MARGIN = 0.11
"""Of the page's height."""
HEADER_REACH = 12.0
WIDEST_ROW_GAP = 4.5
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


def without_running_lines(phrases: list[Phrase], frame: Box, ruling: Ruling) -> list[Phrase]:
    """A page's header and footer often have a part at each side, and a rule, but belong to no table."""
    lines = to_lines(phrases)
    if len(lines) > 5 and _runs_along(lines[:8], frame, ruling):
        del lines[0]
    if len(lines) > 5 and _runs_along(lines[:-9:-1], frame, ruling):
        del lines[-1]
    return phrases_of(lines)


def _runs_along(inwards: list[Line], frame: Box, ruling: Ruling) -> bool:
    """Whether the first of these lines stands apart in the margin, out of step with the others."""
    line, second, third = (each.box for each in inwards[:3])
    own, em = inwards[0].phrases, inwards[0].phrases[0].size
    if len(own) > 3 or frame.padded(0, -MARGIN * frame.height).holds_centre(line):
        return False
    stands_off = -line.y_overlap(second) > max(1.4 * em, -1.5 * second.y_overlap(third))
    starts = [phrase.box.x0 for phrase in phrases_of(inwards[1:])]
    in_step = len(own) > 1 and all(any(abs(phrase.box.x0 - x) < 0.1 * em for x in starts) for phrase in own)
    outwards = line._replace(y0=line.y0 - 3 * em) if line.cy < second.cy else line._replace(y1=line.y1 + 3 * em)
    shut_in = any(rule.touches(outwards) and not line.y0 < rule.cy < line.y1 + 2 for rule in ruling.level)
    walled = any(rule.y0 < second.cy < rule.y1 and rule.y0 < line.cy < rule.y1 for rule in ruling.upright)
    return stands_off and not (in_step or shut_in or walled)


def lattices(ruling: Ruling) -> Iterator[Box]:
    """Level and upright rules that meet and make cells, the smallest first."""
    if len(ruling.upright) < 2:
        return
    rules, found = ruling.level + ruling.upright + _ties(ruling), []
    for group in clusters(rules, TOUCH, TOUCH):
        box = Box.around(rules[index] for index in group)
        inner = box.padded(-SAME_END)
        level = [rules[i] for i in group if i < len(ruling.level) and inner.y0 < rules[i].cy < inner.y1]
        upright = [rules[i] for i in group if rules[i].height >= rules[i].width]
        parted = any(inner.x0 < rule.cx < inner.x1 for rule in upright)
        if box.width > NARROWEST and (
            (parted and (level or len(upright) > 2)) or (len(upright) > 1 and len(level) > 2)
        ):
            found.append(box)
    yield from sorted(found, key=lambda box: box.area)


def _ties(ruling: Ruling) -> list[Box]:
    """A line across upright rules that start and end together and meet no other, as where a page cuts a table."""
    sets = defaultdict[tuple[int, int], list[Box]](list)
    for rule in ruling.upright:
        if rule.height > 2 * NARROWEST:
            sets[round(rule.y0), round(rule.y1)].append(rule)
    loose = (rules for rules in sets.values() if len(rules) > 2 and not any(map(rules[0].touches, ruling.level)))
    return [Box(rules[0].x0, rules[0].y0, rules[-1].x1, rules[0].y0) for rules in loose]


class _Band(Enum):
    """What lies between two level rules."""

    ROWS = auto()
    PART = auto()
    """Text in one column other than the first: a label over several, or the rest of a row."""
    FILLER = auto()
    """A section's name or a double rule's inside, which belongs to a table only between its rows."""
    OTHER = auto()


def stacks(ruling: Ruling, text: Text) -> Iterator[Box]:
    """Level rules of one width, with rows between them."""
    families = _same_width([rule for rule in ruling.level if rule.width > NARROWEST])
    for rules in families:
        left, right = min(rule.x0 for rule in rules), max(rule.x1 for rule in rules)
        boxes = [Box(left, upper.cy, right, lower.cy) for upper, lower in pairwise(rules)]
        texts = [to_lines(text.across(box)) for box in boxes]
        parted = [box.height for box, lines in zip(boxes, texts, strict=True) if any(map(_is_parted, lines))]
        bands = [(box, _band_kind(box, lines, min(parted, default=0))) for box, lines in zip(boxes, texts, strict=True)]
        narrower = [family for family in families if left - SAME_END < family[0].x0 and family[0].x1 < right - SAME_END]
        for index, (box, kind) in enumerate(bands):
            if kind is _Band.ROWS and any(_closes_rows(family, box, texts[index]) for family in narrower):
                bands[index] = box, _Band.OTHER
        if len(bands) > 2 and bands[0][1] is _Band.ROWS and not texts[1] and boxes[1].height < 1.2 * boxes[0].height:
            bands[1] = boxes[1], _Band.FILLER  # A blank row under the header.
        for other, run in groupby(bands, lambda band: band[1] is _Band.OTHER):
            kept = [(box, kind) for box, kind in run if kind in (_Band.ROWS, _Band.PART)]
            if not other and any(kind is _Band.ROWS for _, kind in kept):
                yield Box.around(box for box, _ in kept)


def _closes_rows(rules: list[Box], band: Box, lines: list[Line]) -> bool:
    """Whether the band's rows lie between rules of their own, so that its rules are the page's and not the table's."""
    inside = [rule for rule in rules if band.y0 < rule.cy < band.y1 and band.holds_centre(rule)]
    if len(inside) < 2:
        return False
    area = Box.around(inside).padded(TOUCH, 0)
    level = [line for line in lines if area.y0 < line.box.cy < area.y1]
    return any(map(_is_parted, level)) and all(area.x0 < line.box.x0 and line.box.x1 < area.x1 for line in level)


def _same_width(rules: list[Box]) -> list[list[Box]]:
    groups: dict[tuple[int, int], list[Box]] = {}
    for rule in rules:
        left, right = int(rule.x0 // SAME_END), int(rule.x1 // SAME_END)
        near = (groups.get((left + a, right + b)) for a in (0, -1, 1) for b in (0, -1, 1))
        alike = (g for g in near if g and max(abs(g[0].x0 - rule.x0), abs(g[0].x1 - rule.x1)) <= SAME_END)
        (next(alike, None) or groups.setdefault((left, right), [])).append(rule)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: -group[0].width)


def _band_kind(box: Box, lines: list[Line], lowest_row: float) -> _Band:
    if not lines:
        return _Band.FILLER if box.height < SAME_END else _Band.OTHER
    em = font_size(lines)
    gaps = [lines[0].box.y0 - box.y0, *(b.box.y0 - a.box.y1 for a, b in pairwise(lines)), box.y1 - lines[-1].box.y1]
    overruns = any(line.box.x0 < box.x0 - 1.5 * em or line.box.x1 > box.x1 + 1.5 * em for line in lines)
    if overruns or max(gaps) > WIDEST_PADDING * em or any(_is_caption(line) for line in lines):
        return _Band.OTHER
    flush = [line.box.x0 < box.x0 + 3 * em for line in lines]
    prose = [
        at and len(line.phrases) == 1 and line.box.width > 0.7 * box.width
        for at, line in zip(flush, lines, strict=True)
    ]
    if any(a and b for a, b in pairwise(prose)):
        return _Band.OTHER
    side_by_side = any(a.box.y_overlap(b.box) > 0.2 * em and a.box.x_overlap(b.box) < 0 for a, b in pairwise(lines))
    if (
        side_by_side
        or any(_is_parted(line) for line in lines)
        or (0 < lowest_row < 4 * em and any(map(_is_item, lines)))
    ):
        return _Band.ROWS
    low = box.height < max(1.3 * len(lines) + 1.7, min(1.1 * lowest_row / em, 5)) * em
    if not low or len(lines) > 3:
        return _Band.OTHER
    return _Band.FILLER if any(flush) or abs(lines[0].box.cx - box.cx) < em else _Band.PART


def _is_caption(line: Line) -> bool:
    return len(line.phrases) <= 2 and bool(CAPTION.match(line.text))


def _is_item(line: Line) -> bool:
    phrases = line.phrases
    return len(phrases) == 2 and bool(MARKER.fullmatch(phrases[0].text)) and not phrases[1].figure


def _is_parted(line: Line) -> bool:
    return len(line.phrases) > 1 and not _is_item(line)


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
    """Leaves out a first or last line that stands off and has few parts, as a running header does."""
    if len(run) > 2:
        gaps = [lower.box.y0 - upper.box.y1 for upper, lower in pairwise(run)]
        usual = sorted(gaps)[(len(gaps) - 1) * 3 // 4]
        top, foot = (
            gap > usual + 0.8 * line.phrases[0].size and not _same_parts(line, run)
            for line, gap in ((run[0], gaps[0]), (run[-1], gaps[-1]))
        )
        run = run[top : len(run) - foot]
    parted = [index for index, line in enumerate(run) if len(line.phrases) > 1]
    if sum(map(_is_parted, run)) >= 2:
        yield run[parted[0] : parted[-1] + 1]


def _same_parts(line: Line, run: list[Line]) -> bool:
    """Whether the line has a phrase over nearly each of those of the run's fullest line."""
    model = max((other for other in run if other is not line), key=lambda other: len(other.phrases)).phrases
    over = [sum(phrase.box.x_overlap(other.box) > 0 for other in model) for phrase in line.phrases]
    return len(over) >= len(model) - 1 and over.count(1) >= max(2, 0.8 * len(over))


def _follows(run: list[Line], waiting: list[Line], line: Line) -> bool:
    em, gap = line.phrases[0].size, line.box.y0 - (waiting or run)[-1].box.y1
    usual = max((b.box.y0 - a.box.y1 for a, b in pairwise(run[-12:])), default=em)
    if gap > min(WIDEST_ROW_GAP * em, usual + 1.9 * em) or _is_caption(line):
        return False
    model = max(reversed(run[-12:]), key=lambda other: len(other.phrases))
    if len(line.phrases) == 1:
        extents = [(phrase.box.x0, phrase.box.x1) for phrase in model.phrases]
        bridged = [_bridges(other.phrases[0], extents) for other in (*waiting[-1:], line)]
        return not bridged[-1] or (not any(bridged[:-1]) and line.box.width < 0.7 * model.box.width)
    if len(run) > 2 and _is_new_header(line, run) and (waiting or gap > usual + em / 2):
        return False
    fewer, more = sorted((line, model), key=lambda other: len(other.phrases))
    gaps = [(a.box.x1, b.box.x0) for a, b in pairwise(fewer.phrases)]
    shared = sum(not any(p.box.x0 <= start and end <= p.box.x1 for p in more.phrases) for start, end in gaps)
    return shared > len(gaps) / 2


def _is_new_header(line: Line, run: list[Line]) -> bool:
    """Labels where the rows before had figures, or in bold where they had not."""
    before = [phrase for other in run[-3:] for phrase in other.phrases[1:]]
    values = line.phrases[1:]
    worded = all(p.figure for p in before) and not any(p.figure and not YEAR.fullmatch(p.text) for p in values)
    bold = all(p.bold and not p.figure for p in line.phrases) and not any(p.bold for p in before)
    again = (
        len(values) > 1
        and not line.phrases[0].figure
        and any(line.phrases[0].text == other.phrases[0].text for other in run[:2])
    )
    return len(before) > 1 and (worded or bold or (again and not any(YEAR.fullmatch(p.text) for p in before)))


def _bridges(phrase: Phrase, extents: Extents) -> bool:
    """Whether the phrase runs from the first column into another."""
    box = phrase.box
    return box.x0 < extents[0][1] and any(left < box.x1 for left, _ in extents[1:])


def extended(box: Box, text: Text, ruling: Ruling, closed: bool) -> Box:
    """The box with the header and the rows that lie just outside it. `closed` says that rules bound it."""
    lines = to_lines(text.inside(box))
    if not lines:
        return box
    em = font_size(lines)
    edges = find_edges(lines, ruling.within(box).upright_fences(em / 2), box, em)
    if not edges:
        return box
    model = _Model(box, text_extents(place(lines, edges), [box.x0, *(edge.x for edge in edges), box.x1]), lines, em)
    above = to_lines(text.across(Box(box.x0, box.y0 - HEADER_REACH * em, box.x1, box.y0 - 0.01)))
    below = to_lines(text.across(Box(box.x0, box.y1 + 0.01, box.x1, math.inf)))
    top = model.more_rows(above[::-1], box, closed)
    if top or not closed:
        top += model.group_labels(above[::-1][len(top) :], top[-1].box if top else box)
    return Box.around([box, *(line.box for line in top + model.more_rows(below, box, closed))])


class _Model:
    """The columns and the spacing of a table, against which lines outside it are held."""

    def __init__(self, box: Box, extents: Extents, lines: list[Line], em: float) -> None:
        self.box, self.extents, self.em = box, extents, em
        gaps = sorted(b.box.y0 - a.box.y1 for a, b in pairwise(lines))
        self.reach = max(gaps[len(gaps) * 9 // 10] if gaps else em, 0.6 * em) + 0.7 * em
        self.only_header = len(lines) < 4 and not any(
            p.figure and not YEAR.fullmatch(p.text) for p in phrases_of(lines)
        )

    def _near(self, line: Line, last: Box) -> bool:
        within = line.box.x0 > self.box.x0 - 3 * self.em and line.box.x1 < self.box.x1 + 3 * self.em
        close = -line.box.y_overlap(last) < self.reach and line.phrases[0].size < 1.4 * self.em
        return within and close and not (_is_caption(line) or NOTE.match(line.text))

    def _columns(self, line: Line) -> set[int]:
        """The columns that the line has text in; none if any of it runs over two."""
        found = set()
        for phrase in line.phrases:
            overlaps = [min(right, phrase.box.x1) - max(left, phrase.box.x0) for left, right in self.extents]
            if sum(overlap > 0 for overlap in overlaps) > 1:
                return set()
            found.add(overlaps.index(max(overlaps)))
        return found

    def more_rows(self, lines: list[Line], last: Box, closed: bool) -> list[Line]:
        """Of lines that lead away from the table, those that make further rows."""
        count, filled, whole = 0, set[int](), not closed
        for index, line in enumerate(lines):
            columns = self._columns(line)
            if self.only_header and line.box.y0 > last.y0 and index < 3 and len(columns) == len(self.extents):
                # A header alone does not show how far apart the rows are.
                self.reach = max(self.reach, min(line.box.y0 - last.y1, 3 * self.em) + 0.7 * self.em)
            if not columns or not self._near(line, last):
                break
            wraps = -line.box.y_overlap(last) < 0.5 * self.em and (index > 0 or not closed)
            filled = filled | columns if wraps else columns
            whole = (whole and wraps) or (len(filled) > max(1, (len(self.extents) - 1) / 2) and not _is_item(line))
            if whole and (len(columns) > 1 or abs(line.phrases[0].size - self.em) < 0.15 * self.em):
                count = index + 1
            elif not wraps and index > count:
                break
            last = line.box
        return lines[:count]

    def group_labels(self, lines: list[Line], last: Box) -> list[Line]:
        """Of lines that lead up from the header, those that stand over the columns of values only."""
        found = []
        for line in lines[:3]:
            over_values = line.phrases[-1].box.x0 > self.extents[0][1] and not _bridges(
                line.phrases[0], self.extents[:2]
            )
            if not (over_values and self._near(line, last)):
                break
            found.append(line)
            last = line.box
        return found

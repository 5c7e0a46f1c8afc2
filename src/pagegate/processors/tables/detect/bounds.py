"""Where a table really ends. Rules leave out some of its rows and take in its title. Lengths are in font sizes."""

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise, takewhile

from pagegate.processors import labels
from pagegate.processors.tables.detect.page_columns import wrapped_lines
from pagegate.processors.tables.detect.text import Text, bridges, is_caption
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.cells import DraftCell
from pagegate.processors.tables.grid.columns import Extents, find_edges, place, text_extents
from pagegate.processors.tables.grid.drawing_order import as_drawn
from pagegate.processors.tables.grid.rows import WIDEST_LEADING
from pagegate.processors.tables.phrases import SAME_LINE, PhraseLine, font_size, phrases_of, to_lines, white_between
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import TOTAL, is_note, is_value
from pagegate.schemas.geometry import Box

HEADER_REACH = 12.0
LABEL_REACH = 40.0
OVERHANG = 3.0
"""A row outside the rules may be this much wider than they are."""
TOTAL_REACH = 4.0
"""A row of totals may stand this far below the others."""
SLACK = 0.7
"""A further row is at most this much further off than the rows are from each other."""
LEADING = 0.5
HEADLINE = 1.4
"""Text this many times the table's size is a heading."""
LONGEST_LABEL, LONGEST_ROW = 60, 120
"""Characters. A cell of full width with more is a title, or at the foot a note."""


def with_row_labels(box: Box, text: Text) -> Box:
    """Widens the box to the row labels on its left, since rules often enclose only the figures, or the last of them."""
    lines = to_lines(text.inside(box))
    if len(lines) < 2 or sum(line.phrases[0].figure for line in lines) < 0.6 * len(lines):
        return box
    em = font_size(lines)
    beside = to_lines(text.inside(Box(box.x0 - LABEL_REACH * em, box.y0, box.x0 - 0.01, box.y1)))
    levels = [line.box.cy for line in beside]
    found = []
    for line in lines:
        at = bisect_left(levels, line.box.cy - SAME_LINE * em)
        if at < len(beside) and levels[at] < line.box.cy + SAME_LINE * em:
            found += [phrase for phrase in beside[at].phrases if not phrase.figure][-1:]
    if len(found) < max(2, 0.7 * len(lines)) or wrapped_lines([line.phrases[-1] for line in beside]):
        return box
    return box._replace(x0=min(label.box.x0 for label in found))


def with_drawn_labels(box: Box, text: Text) -> Box:
    """Widens the box to cells of several lines on its left, if the file draws each just before the rest of its row."""
    if not (beside := text.inside(box._replace(x0=0.0, x1=box.x0 - 0.01))):
        return box
    steps = pairwise(as_drawn(beside + text.inside(box)))
    starts = [a.box.x0 for a, b in steps if a.box.cx < box.x0 < b.box.cx and b.box.cy < a.box.y0]
    return box._replace(x0=min(starts)) if len(starts) > 2 else box


def with_outer_rows(box: Box, text: Text, ruling: Ruling, closed: bool) -> Box:
    """The box with the header and the rows that lie just outside it. `closed` says that rules bound it."""
    lines = to_lines(text.inside(box))
    if not lines:
        return box
    em = font_size(lines)
    above = to_lines(text.across(Box(box.x0, box.y0 - HEADER_REACH * em, box.x1, box.y0 - 0.01)))[::-1]
    below = to_lines(text.across(Box(box.x0, box.y1 + 0.01, box.x1, math.inf)))
    pattern = _Pattern(box, lines, em)
    if not any(pattern.may_follow(side[0], box, pattern.widest_reach) for side in (above, below) if side):
        return box
    edges = find_edges(lines, ruling.within(box).vertical_borders(em / 2), box, em)
    if not edges:
        return box
    extents = text_extents(place(lines, edges), [box.x0, *(edge.x for edge in edges), box.x1])
    first_row = phrases_of(lines[: 1 + (len(lines[0].phrases) < 2)])
    headed = closed and len(first_row) > 1 and all(phrase.bold and not phrase.figure for phrase in first_row)
    top = [] if headed else pattern.more_rows(above, extents, closed)  # No row lies above a bold header.
    groups = pattern.group_labels(above[len(top) :], top[-1].box if top else box, extents)
    if closed and not top:  # Beyond its frame, only what another rule of the table's width shuts in.
        while groups and not _is_shut_in(groups[-1], box, ruling, em):
            groups.pop()
    return Box.around([box, *(line.box for line in top + groups + pattern.more_rows(below, extents, closed))])


def _is_shut_in(line: PhraseLine, box: Box, ruling: Ruling, em: float) -> bool:
    over = ruling.within(box._replace(y0=line.box.y0 - em, y1=line.box.y0))
    return any(rule.width > 0.9 * box.width for rule in over.level) and len(line.phrases) > 1


class _Pattern:
    """The size and the spacing of a table, against which lines outside it are held."""

    def __init__(self, box: Box, lines: list[PhraseLine], em: float) -> None:
        self.box, self.em = box, em
        gaps = sorted(white_between(lines))
        self.reach = max(gaps[len(gaps) * 9 // 10] if gaps else em, 0.6 * em) + SLACK * em
        tightest = next((gap for gap in gaps if gap > 0), 0.0)
        self.leading = max(LEADING * em, tightest + 0.1 * em if tightest < WIDEST_LEADING * em else 0.0)
        only_header = len(lines) < 4 and not any(is_value(phrase.text) for phrase in phrases_of(lines))
        self.widest_reach = max(self.reach, (OVERHANG + SLACK) * em * only_header)
        """A header alone does not show how far apart the rows are, so the first rows under it tell."""

    def may_follow(self, line: PhraseLine, last: Box, reach: float) -> bool:
        area = self.box.padded(OVERHANG * self.em)
        if len(line.phrases) > 2 and TOTAL.fullmatch(line.phrases[0].text):
            reach = max(reach, TOTAL_REACH * self.em)
        near = area.x0 < line.box.x0 and line.box.x1 < area.x1 and -line.box.y_overlap(last) < reach
        return near and line.phrases[0].size < HEADLINE * self.em and not (is_caption(line) or is_note(line.text))

    def more_rows(self, lines: list[PhraseLine], extents: Extents, closed: bool) -> list[PhraseLine]:
        """Of the lines outside the table, nearest first, returns those that are further rows."""
        count, filled, in_row, last, reach = 0, set[int](), not closed, self.box, self.reach
        for index, line in enumerate(lines):
            columns, gap = _columns(line, extents), -line.box.y_overlap(last)
            if index < 3 and line.box.y0 > last.y0 and len(columns) > max(1, len(extents) / 2):
                reach = max(reach, min(gap + SLACK * self.em, self.widest_reach))
            lead_in = line.box.y0 < last.y0 and columns == {0} and line.text[0].islower() and line.text[-1] in ".:"
            if not columns or lead_in or not self.may_follow(line, last, reach):
                break
            wraps = gap < self.leading and (index > 0 or not closed)
            filled = filled | columns if wraps else columns
            in_row = (in_row and wraps) or len(filled) > max(1, (len(extents) - 1) / 2)
            if in_row and (len(columns) > 1 or abs(line.phrases[0].size - self.em) < 0.15 * self.em):
                count = index + 1
            elif not wraps and index > count:
                break
            last = line.box
        return lines[:count]

    def group_labels(self, lines: list[PhraseLine], last: Box, extents: Extents) -> list[PhraseLine]:
        """Of the lines above the header, nearest first, returns those that stand only over the columns of values."""
        found = []
        for line in lines[:3]:
            over_values = line.phrases[-1].box.x0 > extents[0][1] and not bridges(line.phrases[0].box, extents)
            if not (over_values and self.may_follow(line, last, self.reach)):
                break
            found.append(line)
            last = line.box
        return found


def _columns(line: PhraseLine, extents: Extents) -> set[int]:
    """The columns in which the line has text. Empty if any phrase overlaps two."""
    found = set()
    for phrase in line.phrases:
        overlaps = [min(right, phrase.box.x1) - max(left, phrase.box.x0) for left, right in extents]
        if sum(overlap > 0 for overlap in overlaps) > 1:
            return set()
        found.add(overlaps.index(max(overlaps)))
    return found


def without_pictures(box: Box, pictures: list[Box], text: Text) -> Box:
    """The box less a large picture at its side, such as a chart that shares a frame or a title bar with the table."""
    for picture in (each for each in pictures if each.share_in(box) > 0.8):
        large = box.width / 3 < picture.width < 0.7 * box.width and picture.height > box.height / 2
        if large and not any(phrase.native for phrase in text.inside(picture)):
            return box._replace(x0=picture.x1) if picture.cx < box.cx else box._replace(x1=picture.x0)
    return box


def without_title_and_notes(table: Structure) -> Box:
    """The table's box without the rows that hold its title and its notes, which a frame often encloses too."""
    rows = defaultdict[int, list[DraftCell]](list)
    for cell in table.cells:
        if cell.phrases:
            rows[cell.top].append(cell)

    def is_title(row: int) -> bool:
        cell = rows[row][0]
        over_labels = len(rows[row + 1]) >= max(2, table.columns - 1) and table.header_rows > row + 1
        full_width = cell.last - cell.first + 1 == table.columns
        return labels.is_caption(cell.text) or (full_width and (over_labels or len(cell.text) > LONGEST_LABEL))

    def is_footer(row: int) -> bool:
        """A note, long text that ignores the columns, or the bold titles of what comes under the figures."""
        cells = rows[row]
        across = sum(cell.last - cell.first + 1 for cell in cells) >= 0.9 * table.columns
        long = all(len(cell.text) > (LONGEST_ROW if len(cells) == 1 else LONGEST_ROW / 3) for cell in cells)
        alone = cells[:1] if len(cells) == 1 else [cell for cell in cells[:1] if cell.last > cell.first]
        above = [cell.phrases[0] for cell in rows[row - 1]]
        titles = all(cell.last and cell.phrases[0].bold for cell in cells) and any(p.figure > p.bold for p in above)
        return (across and long) or titles or any(is_note(cell.text) or labels.is_caption(cell.text) for cell in alone)

    def is_text(row: int) -> bool:
        return 2 * len(rows[row]) <= table.columns and not any(cell.phrases[0].figure for cell in rows[row])

    top = 0
    while table.columns > 1 and table.rows - top > 2 and len(rows[top]) == 1 and is_title(top):
        top += 1
    last_rows = takewhile(is_text, range(table.rows - 1, top + 1, -1))
    end = min(filter(is_footer, last_rows), default=table.rows)
    box = Box(table.xs[0], table.ys[top], table.xs[-1], table.ys[end])
    first, *others = to_lines(table.phrases)
    # A note such as "(in thousands)" at the right edge applies to all columns.
    flush = len(first.phrases) == 1 and table.box.x1 - first.box.x1 < table.em and first.box.x0 > table.box.cx
    is_unit = flush and len(others) > 1 and first.text.startswith("(") and first.text.endswith(")")
    return box._replace(y0=first.box.y1) if is_unit else box

"""Builds a table's cells, with their spans, from its rows and columns. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from pagegate.processors.tables.grid.columns import Edge, Extents
from pagegate.processors.tables.grid.header import LEVEL_PITCH
from pagegate.processors.tables.grid.rows import WIDEST_LEADING, Row
from pagegate.processors.tables.phrases import Phrase, PhraseLine
from pagegate.processors.tables.ruling import Border
from pagegate.processors.tables.wording import TOTAL, is_unfinished
from pagegate.schemas.geometry import Box

RULED = 0.6
"""The share of a cell's side that a rule must cover to close it."""
MOST_NAMED = 0.7
"""If more of the rows have a first cell, the others merely lack one."""
OFF_LINE = 0.4


@dataclass(slots=True, eq=False)
class DraftCell:
    """A cell before it gets a role: its first and last row and column, and its phrases."""

    top: int
    bottom: int
    first: int
    last: int
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def ink(self) -> Box:
        return Box.around(phrase.box for phrase in self.phrases)


CellMatrix = list[list[DraftCell]]
"""For each row and column, the cell that covers it."""


def make_cells(rows: list[Row], header_rows: int, extents: Extents, boxed: bool, em: float) -> list[DraftCell]:
    places = [_row_cells(index, row, len(extents)) for index, row in enumerate(rows)]
    for index, row in enumerate(rows):
        if index and (row.border or index < header_rows):
            _merge_down(places, index, row.border, extents, index < header_rows, boxed, em)
    if len(extents) > 1:
        _join_wrapped_names(places[header_rows:], rows[header_rows:], em)
        _span_group_names(places[header_rows:], rows[header_rows:], extents[0], em)
    return sorted({cell for row in places for cell in row}, key=lambda cell: (cell.top, cell.first))


def widen_to_borders(line: PhraseLine, edges: list[Edge], upright: list[Border], boxed: bool) -> None:
    """Widens text that is alone between two vertical borders to span all the columns between them."""

    def stands(border: Border | None) -> bool:
        return border is not None and border.cover(line.box.y0, line.box.y1) > RULED

    closed = [-1, *(index for index, edge in enumerate(edges) if stands(edge.border)), len(edges)]
    if len(closed) == len(edges) + 2 or not (len(closed) > 2 or (boxed and any(map(stands, upright)))):
        return
    for after, group in groupby(line.phrases, lambda phrase: bisect_left(closed, phrase.first)):
        phrase, *others = group
        first, last = closed[after - 1] + 1, closed[after]
        if not others and all(edge.border for edge in edges[first:last]):
            phrase.first, phrase.last = first, max(last, phrase.last)


def span_section_names(body: list[Row], box: Box, columns: int, em: float) -> None:
    """Widens a section's name that is alone in its row, and centred or in italics, to span every column."""
    for row, below in pairwise(body):
        if len(row.phrases) == 1 and len(below.phrases) > 1:
            [name] = row.phrases
            centred = abs(name.box.cx - box.cx) < em / 2 and (name.last > name.first or name.bold)
            if centred or (name.first == 0 and name.words[0].italic):
                name.first, name.last = 0, columns - 1


def _row_cells(index: int, row: Row, columns: int) -> list[DraftCell]:
    phrases = row.phrases
    tied = {column for phrase in phrases for column in range(phrase.first + 1, phrase.last + 1)}
    cells: list[DraftCell] = []
    for column in range(columns):
        cells.append(cells[-1] if column in tied else DraftCell(index, index, column, column))
        cells[-1].last = column
    for phrase in phrases:
        cells[phrase.first].phrases.append(phrase)
    return cells


def _merge_down(
    places: CellMatrix, index: int, border: Border | None, extents: Extents, header: bool, boxed: bool, em: float
) -> None:
    """Joins cells to those above them where the rule between the two rows stops short, or where both are one label."""
    if border and border.cover(extents[0][0], extents[-1][1]) > 0.99:
        return
    for lower in dict.fromkeys(places[index]):
        upper = places[index - 1][lower.first]
        first, last = min(upper.first, lower.first), max(upper.last, lower.last)
        if upper.bottom == index or (border and border.cover(extents[first][0], extents[last][1]) > 1 - RULED):
            continue
        if first == 0 and not header and upper.top == 0 and not upper.phrases and index + 1 < len(places):
            continue  # The corner stays empty, though no rule parts it from the first row's label.
        uppers, lowers = (list(dict.fromkeys(places[row][first : last + 1])) for row in (index - 1, index))
        if not (_is_one(uppers, first, last) and _is_one(lowers, first, last)):
            continue
        above, below = ([phrase for cell in cells for phrase in cell.phrases] for cells in (uppers, lowers))
        if _belong_together(above, below, header, boxed, em):
            changed = range(upper.top if len(uppers) > 1 else index, index + 1)
            upper.bottom, upper.first, upper.last, upper.phrases = index, first, last, above + below
            for row in changed:
                places[row][first : last + 1] = [upper] * (last - first + 1)


def _is_one(cells: list[DraftCell], first: int, last: int) -> bool:
    """Whether these cells fill just these columns, and are one cell or all empty."""
    fits = cells[0].first == first and cells[-1].last == last and len({(cell.top, cell.bottom) for cell in cells}) == 1
    return fits and (len(cells) == 1 or not any(cell.phrases for cell in cells))


def _belong_together(above: list[Phrase], below: list[Phrase], header: bool, boxed: bool, em: float) -> bool:
    if not above or not below:
        return boxed or header
    pitch = (below[0].box.cy - above[-1].box.cy) / max(em, above[-1].size)
    if header:
        return boxed or pitch < LEVEL_PITCH
    if above[-1].figure and below[0].figure:
        return False
    last, first = above[-1].words[-1], below[0].words[0]
    drawn_next = first.source == "ocr" or first.line - last.line <= 1
    return pitch < 1 + WIDEST_LEADING and ((boxed and drawn_next) or first.text[0].islower())


def _span_group_names(body: CellMatrix, rows: list[Row], stub: tuple[float, float], em: float) -> None:
    """Spans each name in the first column over its group of rows, whose other cells there are empty."""
    members = [index for index, row in enumerate(body) if row[1].phrases and row[0].last == 0]
    named = [i for i in members if body[i][0].phrases and (i == 0 or body[i - 1][0] is not body[i][0])]
    if not named or len(named) > MOST_NAMED * len(members):
        return
    free = {i for i in members if not body[i][0].phrases and body[i][0].top == body[i][0].bottom}
    free -= {index for index in members if TOTAL.fullmatch(body[index][1].text) and index == len(body) - 1}
    open_above = {index for index, row in enumerate(rows) if not row.border or row.border.cover(*stub) < 1 - RULED}
    # A name that is centred on an even number of rows is off its row's line.
    inks = ((body[index][0].ink, body[index][1].ink) for index in named)
    centred = named[0] > members[0] or any(min(abs(a.cy - b.cy), abs(a.y0 - b.y0)) > OFF_LINE * em for a, b in inks)
    closed = [index for index in range(1, len(body)) if index not in open_above]
    names_between_rules = Counter(bisect_right(closed, index) for index in named)
    for index in named:
        cell = body[index][0]
        last = index  # A name that begins in the header has fewer rows here than it spans.
        while last + 1 < len(body) and body[last + 1][0] is cell:
            last += 1
        top, bottom = index, last
        alone = bool(closed) and names_between_rules[bisect_right(closed, index)] == 1
        while (alone or centred) and top - 1 in free and top in open_above:
            top -= 1
        foot = 2 * cell.ink.cy - body[top][1].ink.y0 + em / 2 if centred and not alone else float("inf")
        while bottom + 1 in free and bottom + 1 in open_above and body[bottom + 1][1].ink.cy < foot:
            bottom += 1
        cell.top, cell.bottom = cell.top + top - index, cell.bottom + bottom - last
        free -= set(range(top, bottom + 1))
        for row in body[top : bottom + 1]:
            row[0] = cell


def _join_wrapped_names(body: CellMatrix, rows: list[Row], em: float) -> None:
    """Rejoins a group's name that has wrapped onto the line of the group's second row."""
    for (upper, *_), row, own in zip(body, body[1:], rows[1:], strict=False):
        lower = row[0]
        wraps = upper.last == lower.last == 0 and not own.border and is_unfinished(upper.text)
        if wraps and row[1].phrases and _belong_together(upper.phrases, lower.phrases, False, False, em):
            upper.bottom, upper.phrases, row[0] = lower.bottom, upper.phrases + lower.phrases, upper

"""The grid of a table: its columns and rows, and the cells that span them. Lengths are in font sizes."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from pagegate.processors.tables.grid.cells import RULED, DraftCell, make_cells, span_section_names, widen_to_borders
from pagegate.processors.tables.grid.columns import WALL, find_edges, place, text_extents
from pagegate.processors.tables.grid.fused import split_fused
from pagegate.processors.tables.grid.header import MOST_ROWS, count_header_rows, stack_header
from pagegate.processors.tables.grid.rows import Row, find_rows
from pagegate.processors.tables.phrases import Phrase, PhraseLine, font_size, phrases_of
from pagegate.processors.tables.ruling import Border, Ruling
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

DOUBLE_RULE = 0.45
"""Rules closer than this are one border."""
WHOLE_COLUMN = 0.8
"""A level rule parts rows if it runs along this much of some column."""
STRIKE = 0.3
"""A rule this near the middle of a line runs through it."""


@dataclass(slots=True)
class Structure:
    xs: list[float]
    ys: list[float]
    cells: list[DraftCell]
    """Row by row. Each place in the grid is in exactly one."""
    header_rows: int
    walled: float
    """Along how much of the body its upright rules run, on average; 0 if it has none."""
    ruled_rows: int
    """How many rows have a rule between them and the row before."""
    em: float
    unplaced: list[Word]
    """Words that run through several cells and could not be shared among them."""

    @property
    def rows(self) -> int:
        return len(self.ys) - 1

    @property
    def columns(self) -> int:
        return len(self.xs) - 1

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for cell in self.cells for phrase in cell.phrases]

    def box_of(self, cell: DraftCell) -> Box:
        return Box(self.xs[cell.first], self.ys[cell.top], self.xs[cell.last + 1], self.ys[cell.bottom + 1])

    def body_columns(self) -> list[list[DraftCell]]:
        """For each column, its cells under the header that have text and span no other column."""
        columns: list[list[DraftCell]] = [[] for _ in range(self.columns)]
        for cell in self.cells:
            if cell.phrases and cell.first == cell.last and cell.top >= self.header_rows:
                columns[cell.first].append(cell)
        return columns


def find_structure(lines: list[PhraseLine], ruling: Ruling, box: Box) -> Structure:
    em, ruling = font_size(lines), ruling.within(box)
    upright = ruling.vertical_borders(DOUBLE_RULE * em)
    level = [b for b in ruling.horizontal_borders(DOUBLE_RULE * em) if box.y0 + em / 2 < b.at < box.y1 - em / 2]

    edges = find_edges(lines, upright, box, em, len(level))
    xs = [box.x0, *(edge.x for edge in edges), box.x1]
    walls = [edge.border is not None and edge.border.length > WALL * box.height for edge in edges]
    boxed = any(walls) if edges else len(upright) > 1
    lines = place(lines, edges)
    extents = text_extents(lines, xs)
    cut, unplaced = split_fused(lines, extents)
    lines, unplaced = (cut, unplaced) if cut else (lines, [])

    widths = list(pairwise(xs)) if all(walls) else extents
    level = [border for border in level if any(border.cover(*column) > WHOLE_COLUMN for column in widths)]
    rows = find_rows(lines, _without_strikes(level, lines), box, em, boxed)
    if any(edge.border for edge in edges):
        for line in lines if boxed else lines[:MOST_ROWS]:
            widen_to_borders(line, edges, upright, boxed)

    count = count_header_rows(rows, extents)
    span_section_names(rows[count:], box, len(extents), em)
    header = stack_header(rows[:count], extents, all(walls), em)
    rows = header + rows[count:]
    ys = _row_edges(rows, box)
    body = ys[len(header) if len(header) < len(rows) else 0], box.y1
    drawn = [edge.border for edge in edges if edge.border] if edges else upright
    walled = sum(border.cover(*body) for border in drawn) / len(drawn) if boxed else 0.0
    # Shading that stops short may only colour values, as in a heat map, and so merges no cells.
    cells = make_cells(rows, len(header), extents, boxed and bool(ruling.drawn), em)
    return Structure(xs, ys, cells, len(header), walled, sum(bool(row.border) for row in rows), em, unplaced)


def _without_strikes(borders: list[Border], lines: list[PhraseLine]) -> list[Border]:
    """Drops borders that run through the middle of scanned text. They are blurred edges of shading."""
    levels = [line.box.cy for line in lines]

    def strikes(border: Border) -> bool:
        at = bisect_left(levels, border.at)
        near = (phrase for phrase in phrases_of(lines[max(0, at - 1) : at + 1]) if not phrase.words[0].angle)
        hit = (p for p in near if abs(p.box.cy - border.at) < STRIKE * p.size and not p.native)
        return any(border.cover(phrase.box.x0, phrase.box.x1) > RULED for phrase in hit)

    return [border for border in borders if not strikes(border)]


def _row_edges(rows: list[Row], box: Box) -> list[float]:
    ys = [box.y0]
    for upper, lower in pairwise(rows):
        between = lower.border.at if lower.border else (upper.lines[-1].box.y1 + lower.lines[0].box.y0) / 2
        ys.append(max(ys[-1], between))
    return [*ys, max(ys[-1], box.y1)]

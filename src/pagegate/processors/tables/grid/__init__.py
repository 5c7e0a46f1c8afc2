"""The grid of a table: its columns and rows, and the cells that span them. Lengths are in font sizes."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from pagegate.processors.tables.grid.columns import WALL, Edge, find_edges, place, text_extents
from pagegate.processors.tables.grid.fused import split_fused
from pagegate.processors.tables.grid.header import MOST_ROWS, count_header_rows, stack_header
from pagegate.processors.tables.grid.rows import Row, find_rows
from pagegate.processors.tables.grid.slots import RULED, Slot, make_slots, span_section_names, widen_to_walls
from pagegate.processors.tables.phrases import Line, font_size
from pagegate.processors.tables.ruling import Fence, Ruling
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
    slots: list[Slot]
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

    def box_of(self, slot: Slot) -> Box:
        return Box(self.xs[slot.first], self.ys[slot.top], self.xs[slot.last + 1], self.ys[slot.bottom + 1])

    def body_columns(self) -> list[list[Slot]]:
        """For each column, its cells under the header that have text and span no other column."""
        columns: list[list[Slot]] = [[] for _ in range(self.columns)]
        for slot in self.slots:
            if slot.phrases and slot.first == slot.last and slot.top >= self.header_rows:
                columns[slot.first].append(slot)
        return columns


def find_structure(lines: list[Line], ruling: Ruling, box: Box) -> Structure:
    em, ruling = font_size(lines), ruling.within(box)
    level = [fence for fence in ruling.level_fences(DOUBLE_RULE * em) if box.y0 + em / 2 < fence.at < box.y1 - em / 2]
    upright = ruling.upright_fences(DOUBLE_RULE * em)

    edges = find_edges(lines, upright, box, em, row_ruled=len(level) > max(2, len(lines) / 4))
    xs = [box.x0, *(edge.x for edge in edges), box.x1]
    walls = [_is_wall(edge, box) for edge in edges]
    boxed = any(walls) if edges else len(upright) > 1
    lines = place(lines, edges)
    extents = text_extents(lines, xs)
    cut, unplaced = split_fused(lines, extents)
    lines, unplaced = (cut, unplaced) if cut else (lines, [])

    widths = list(pairwise(xs)) if all(walls) else extents
    level = [fence for fence in level if any(fence.cover(*column) > WHOLE_COLUMN for column in widths)]
    rows = find_rows(lines, _without_strikes(level, lines), box, em, boxed)
    if any(edge.fence for edge in edges):
        for index, line in enumerate(lines if boxed else lines[:MOST_ROWS]):
            widen_to_walls(line, lines[max(0, index - 3) : index], edges, upright, boxed)

    count = count_header_rows(rows, extents)
    span_section_names(rows[count:], box, len(extents), em)
    header = stack_header(rows[:count], extents, boxed and all(walls), em)
    rows = header + rows[count:]
    ys = _row_edges(rows, box)
    body = ys[len(header) if len(header) < len(rows) else 0], box.y1
    drawn = [edge.fence for edge in edges if edge.fence] if edges else upright
    walled = sum(fence.cover(*body) for fence in drawn) / len(drawn) if boxed else 0.0
    slots = make_slots(rows, len(header), extents, boxed, em)
    return Structure(xs, ys, slots, len(header), walled, sum(bool(row.fence) for row in rows), em, unplaced)


def _is_wall(edge: Edge, box: Box) -> bool:
    return edge.fence is not None and edge.fence.length > WALL * box.height


def _without_strikes(fences: list[Fence], lines: list[Line]) -> list[Fence]:
    """A line that runs through the middle of text strikes it out, or is a blurred edge of shading. It parts nothing."""
    levels = [line.box.cy for line in lines]

    def strikes(fence: Fence) -> bool:
        at = bisect_left(levels, fence.at)
        near = (phrase for line in lines[max(0, at - 1) : at + 1] for phrase in line.phrases)
        hit = (p for p in near if abs(p.box.cy - fence.at) < STRIKE * p.size and not p.words[0].angle)
        return any(fence.cover(phrase.box.x0, phrase.box.x1) > RULED for phrase in hit)

    return [fence for fence in fences if not strikes(fence)]


def _row_edges(rows: list[Row], box: Box) -> list[float]:
    ys = [box.y0]
    for upper, lower in pairwise(rows):
        if lower.fence:
            ys.append(max(ys[-1], lower.fence.at))
        else:
            ys.append(max(ys[-1], (upper.lines[-1].box.y1 + lower.lines[0].box.y0) / 2))
    return [*ys, max(ys[-1], box.y1)]

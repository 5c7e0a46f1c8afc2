"""The grid of a table: its columns and rows, and the cells that span them."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from pagegate.processors.tables.columns import Edge, Extents, find_edges, place, text_extents
from pagegate.processors.tables.header import LEVEL_PITCH, MOST_ROWS, count_header_rows, stack_header
from pagegate.processors.tables.phrases import Line, Phrase, font_size
from pagegate.processors.tables.rows import WIDEST_LEADING, Row, find_rows
from pagegate.processors.tables.ruling import Fence, Ruling
from pagegate.schemas.geometry import Box

DOUBLE_RULE = 0.45
"""In font sizes. Rules closer than this are one border."""
STRIKE = 0.3
RULED = 0.6
"""The share of a cell's side that a rule must cover to close it."""


@dataclass(slots=True, eq=False)
class Slot:
    """A cell in the making: its first and last row and column, and its text."""

    top: int
    bottom: int
    first: int
    last: int
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


@dataclass(slots=True)
class Structure:
    xs: list[float]
    ys: list[float]
    slots: list[Slot]
    """Row by row. Each place in the grid is in exactly one."""
    header_rows: int
    boxed: bool
    """Upright rules part its columns."""
    walled: float
    """The share of its height along which they do, on average."""
    ruled_rows: int
    em: float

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
    walls = [edge.fence if edge.fence and edge.fence.length > box.height / 3 else None for edge in edges]
    boxed = any(walls) or (not edges and len(upright) > 1)

    lines = place(lines, edges)
    extents = text_extents(lines, xs)
    bounds = list(pairwise(xs)) if all(walls) else extents
    level = [fence for fence in level if any(fence.cover(*column) > 0.8 for column in bounds)]
    level = _without_strikes(level, lines)
    rows = find_rows(lines, level, box, em, boxed)
    for line in lines if boxed else lines[:MOST_ROWS] if any(edge.fence for edge in edges) else ():
        _widen_to_walls(line, edges, upright)
    count = count_header_rows(rows, extents)
    header = stack_header(rows[:count], extents, boxed and all(walls), em)
    rows = header + rows[count:]

    grid = [_row_slots(index, row, len(xs) - 1) for index, row in enumerate(rows)]
    for index in range(1, len(rows)):
        _merge_down(grid, index, rows[index].fence, extents, index < len(header), boxed, em)
    _span_group_labels(grid, rows, len(header), extents, em)
    slots = list(dict.fromkeys(slot for row in grid for slot in row))
    ys, ruled_rows = _row_edges(rows, box), sum(bool(row.fence) for row in rows)
    body = (ys[len(header)], box.y1) if len(header) < len(rows) else (box.y0, box.y1)
    drawn = [edge.fence for edge in edges if edge.fence] if edges else upright
    walled = sum(fence.cover(*body) for fence in drawn) / max(1, len(drawn))
    return Structure(xs, ys, slots, len(header), boxed, walled, ruled_rows, em)


def _without_strikes(fences: list[Fence], lines: list[Line]) -> list[Fence]:
    """A line that runs through the middle of text strikes it out, or is a blurred edge of shading. It parts nothing."""
    levels = [line.box.cy for line in lines]

    def strikes(fence: Fence) -> bool:
        at = bisect_left(levels, fence.at)
        near = (phrase for line in lines[max(0, at - 1) : at + 1] for phrase in line.phrases)
        hit = (p for p in near if abs(p.box.cy - fence.at) < STRIKE * p.size and not p.words[0].angle)
        return any(fence.cover(phrase.box.x0, phrase.box.x1) > RULED for phrase in hit)

    return [fence for fence in fences if not strikes(fence)]


def _widen_to_walls(line: Line, edges: list[Edge], upright: list[Fence]) -> None:
    """Text that is alone between two upright rules spans all the columns between them."""

    def stands(fence: Fence | None) -> bool:
        return fence is not None and fence.cover(line.box.y0, line.box.y1) > RULED

    closed = [-1, *(index for index, edge in enumerate(edges) if stands(edge.fence)), len(edges)]
    if len(closed) == len(edges) + 2 or not any(map(stands, upright)):
        return
    for after, group in groupby(line.phrases, lambda phrase: bisect_left(closed, phrase.first)):
        phrase, *others = group
        first, last = closed[after - 1] + 1, closed[after]
        drawn_elsewhere = all(edge.fence for edge in edges[first:last])
        if (
            drawn_elsewhere
            and not any(each.figure for each in (phrase, *others))
            and all(b.box.x0 - a.box.x1 < a.size for a, b in pairwise([phrase, *others]))
        ):
            for each in (phrase, *others):
                each.first, each.last = first, max(last, each.last)
        elif not others and (
            drawn_elsewhere or (not phrase.figure and phrase.first > 0 and len(line.phrases) < len(edges))
        ):
            phrase.first, phrase.last = first, max(last, phrase.last)


def _row_slots(index: int, row: Row, columns: int) -> list[Slot]:
    """For each column, the cell that covers it."""
    phrases = row.phrases
    tied = {column for phrase in phrases for column in range(phrase.first + 1, phrase.last + 1)}
    slots: list[Slot] = []
    for column in range(columns):
        slots.append(slots[-1] if column in tied else Slot(index, index, column, column))
        slots[-1].last = column
    for phrase in phrases:
        slots[phrase.first].phrases.append(phrase)
    return slots


def _merge_down(
    grid: list[list[Slot]], index: int, fence: Fence | None, extents: Extents, header: bool, boxed: bool, em: float
) -> None:
    """Joins cells to those above them where the rule between the two rows stops short, or where both are one label."""
    if not header and not fence:
        return
    for lower in dict.fromkeys(grid[index]):
        upper = grid[index - 1][lower.first]
        if grid[index][lower.first] is not lower or upper.bottom == index:
            continue
        first, last = min(upper.first, lower.first), max(upper.last, lower.last)
        if fence and fence.cover(extents[first][0], extents[last][1]) > 1 - RULED:
            continue
        uppers, lowers = (list(dict.fromkeys(grid[row][first : last + 1])) for row in (index - 1, index))
        if not (_is_one(uppers, first, last) and _is_one(lowers, first, last)):
            continue
        above, below = ([phrase for slot in slots for phrase in slot.phrases] for slots in (uppers, lowers))
        if _belong_together(above, below, header, boxed, em):
            merged = Slot(upper.top, index, first, last, above + below)
            if upper.last - upper.first == last - first:
                upper.bottom, upper.phrases, merged = index, merged.phrases, upper
            for row in range(index if merged is upper else upper.top, index + 1):
                grid[row][first : last + 1] = [merged] * (last - first + 1)


def _is_one(slots: list[Slot], first: int, last: int) -> bool:
    """Whether these cells fill just these columns, and are one cell or all empty."""
    fits = slots[0].first == first and slots[-1].last == last and len({slot.top for slot in slots}) == 1
    return fits and (len(slots) == 1 or not any(slot.phrases for slot in slots))


def _belong_together(above: list[Phrase], below: list[Phrase], header: bool, boxed: bool, em: float) -> bool:
    if not above or not below:
        return boxed or header
    if header:
        return boxed or below[0].box.cy - above[-1].box.cy < LEVEL_PITCH * em
    if above[-1].figure and below[0].figure:
        return False
    close = below[0].box.cy - above[-1].box.cy < (1 + WIDEST_LEADING) * em
    return close and (boxed or below[0].text[0].islower())


def _span_group_labels(grid: list[list[Slot]], rows: list[Row], start: int, extents: Extents, em: float) -> None:
    """A first column that names groups of rows leaves its other cells empty. Each name spans its group."""
    if len(extents) < (2 if any(row.fence for row in rows[start + 1 :]) else 3):
        return
    body = range(start, len(rows))
    members = [i for i in body if grid[i][1].phrases and grid[i][0].last == 0]
    named = [i for i in members if grid[i][0].phrases and grid[i][0].top == i]
    if not named or len(named) > 0.7 * len(members):
        return

    def free(index: int, across: int) -> bool:
        fence = rows[across].fence if across < len(rows) else None
        unruled = not fence or fence.cover(*extents[0]) < 1 - RULED
        blank = index in body and not grid[index][0].phrases and grid[index][0].top == grid[index][0].bottom
        return blank and unruled and grid[index][0].last == 0 and bool(grid[index][1].phrases)

    # Rows before the first name may also be the rest of a group from the page before, but then names start evenly.
    centred = any(_sits_low(grid[index], em) for index in named) or 0 < named[0] - members[0] == _to_end(named, rows)
    for index in named:
        slot = grid[index][0]
        while centred and free(slot.top - 1, slot.top):
            slot.top -= 1
        top = min((phrase.box.y0 for phrase in grid[slot.top][1].phrases), default=0.0)
        reach = slot.phrases[0].box.y0 + slot.phrases[-1].box.y1 - top if centred else float("inf")
        while free(slot.bottom + 1, slot.bottom + 1) and grid[slot.bottom + 1][1].phrases[0].box.cy < reach + em / 2:
            slot.bottom += 1
        for row in range(slot.top, slot.bottom + 1):
            grid[row][0] = slot


def _to_end(named: list[int], rows: list[Row]) -> int:
    """How many rows the first name has above it if all names are centred, working back from the table's end."""
    half = len(rows) - 1 - named[-1]
    for upper, lower in reversed(list(pairwise(named))):
        half = lower - half - 1 - upper
    return half


def _sits_low(row: list[Slot], em: float) -> bool:
    """A name that is centred on an even number of rows stands between two of them."""
    name, beside = (Box.around(phrase.box for phrase in slot.phrases) for slot in row[:2])
    return abs(name.cy - beside.cy) > 0.4 * em and abs(name.y0 - beside.y0) > 0.4 * em


def _row_edges(rows: list[Row], box: Box) -> list[float]:
    ys = [box.y0]
    for upper, lower in pairwise(rows):
        if lower.fence:
            ys.append(max(ys[-1], lower.fence.at))
        else:
            ys.append(max(ys[-1], (upper.lines[-1].box.y1 + lower.lines[0].box.y0) / 2))
    return [*ys, max(ys[-1], box.y1)]

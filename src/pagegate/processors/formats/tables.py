"""Builds grids from the cells that a file declares, finds their headers, and unwraps layout tables."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Grid
from pagegate.processors.formats.roles import as_notice
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.document import HEADINGS, ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

VALUE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%'-]*(?:[eE][+-]?\d+)?[^\w]{0,3}")
"""A number, an amount, a date or a time."""
MOST_HEADER_ROWS = 4
SECTION_CHARACTERS = 600
"""A cell with a heading and this much text is a column of the page, and no value."""


@dataclass(slots=True)
class DeclaredCell:
    """A cell as the file declares it."""

    row: int
    col: int
    blocks: list[Block]
    row_span: int = 1
    col_span: int = 1
    header: bool = False
    """The file marks it as a header."""


def check_cells(count: int, limits: Limits) -> None:
    if count > limits.max_cells:
        message = f"The file has more than {limits.max_cells:,} cells. Split it, or raise max_cells in the policy."
        raise RefusedError(ReasonCode.TOO_LARGE, message)


def table_blocks(cells: list[DeclaredCell], locator: Locator, limits: Limits) -> list[Block]:
    """Returns a table's blocks: a full-width first row as its caption, the table, then its pictures and notes.

    A layout table returns the blocks of its cells instead.
    """
    filled = [declared for declared in cells if any(map(_is_cell_text, declared.blocks))]
    inside = [block for declared in cells for block in declared.blocks]
    if not filled:
        return inside
    texts, others = [each for each in inside if _is_cell_text(each)], [e for e in inside if not _is_cell_text(e)]
    if len(filled) <= 2 and not any(block.grid for block in texts) and (notice := as_notice(texts)):
        return [notice, *_reattached(others, notice)]
    if _is_layout_table(cells, filled):
        return inside
    before: list[Block] = []
    width = max(declared.col + declared.col_span for declared in cells)
    if filled[0].col_span == width and filled[0].row_span == 1 and filled[-1].row > filled[0].row + 1:
        before = [Block(ElementType.CAPTION, _cell_text(filled[0]), locator, "table")]
        cells = [declared for declared in cells if declared.row > filled[0].row]
    table = Block(ElementType.TABLE, "", locator, grid=_grid(cells, limits))
    return [*before, table, *_reattached(others, table)]


def _is_cell_text(block: Block) -> bool:
    return block.is_content and block.type not in (ElementType.FIGURE, ElementType.FOOTNOTE)


def _reattached(blocks: list[Block], owner: Block) -> list[Block]:
    for block in blocks:
        block.note_of = block.note_of and owner
    return blocks


def _is_layout_table(cells: list[DeclaredCell], filled: list[DeclaredCell]) -> bool:
    """Whether the table only frames some text or lays out the columns of a page."""
    if len(filled) == 1:
        return True
    if any(declared.header for declared in cells):
        return False
    for declared in filled:
        headed = any(block.type in HEADINGS for block in declared.blocks) and len(declared.blocks) > 1
        nested = any(block.grid for block in declared.blocks)
        if (headed and len(_cell_text(declared)) > SECTION_CHARACTERS) or ((headed or nested) and len(filled) < 4):
            return True
    return len({declared.col for declared in filled}) == 1 and any(len(declared.blocks) > 1 for declared in filled)


def _cell_text(declared: DeclaredCell) -> str:
    """Returns a cell's text. A nested table becomes one line for each row."""
    lines: list[str] = []
    for block in filter(_is_cell_text, declared.blocks):
        if block.grid:
            lines += [" | ".join(text for text in row if text is not None) for row in block.grid.rows if any(row)]
        else:
            lines.append(block.text.replace("\t", " "))
    return "\n".join(lines)


def _grid(cells: list[DeclaredCell], limits: Limits) -> Grid:
    """Builds the grid. Rows and columns in which no cell starts are dropped, since they only set other cells' sizes."""
    tops, lefts = sorted({declared.row for declared in cells}), sorted({declared.col for declared in cells})
    check_cells(len(tops) * len(lefts), limits)
    row_of, col_of = {top: n for n, top in enumerate(tops)}, {left: n for n, left in enumerate(lefts)}
    grid = Grid([[""] * len(lefts) for _ in tops])
    bold, marked, taken = set(), set(), set()
    for declared in cells:
        place = row, col = row_of[declared.row], col_of[declared.col]
        grid.rows[row][col] = _cell_text(declared)
        taken.add(place)
        start = 0
        for block in takewhile(lambda block: not block.grid, filter(_is_cell_text, declared.blocks)):
            if block.inlines:
                grid.inlines.setdefault(place, []).extend(block.shifted_inlines(start))
            start += len(block.text) + 1
        if declared.header:
            marked.add(place)
        if declared.blocks and all(block.typography.bold for block in declared.blocks if block.text):
            bold.add(place)
    for declared in cells:
        if declared.row_span > 1 or declared.col_span > 1:
            row, col = row_of[declared.row], col_of[declared.col]
            down = _reach(tops, row, declared.row + declared.row_span)
            span(grid, row, col, down, _reach(lefts, col, declared.col + declared.col_span), taken)
    find_header(grid, bold, set() if marked == taken else marked)
    return grid


def _reach(starts: Sequence[int], first: int, end: int) -> int:
    return bisect_left(starts, end, first) - first


def span(grid: Grid, row: int, col: int, down: int, across: int, taken: set[tuple[int, int]]) -> None:
    """Extends a cell's span as far as it can go without covering another cell. `taken` holds where cells start."""

    def is_free(r: int, c: int) -> bool:
        return grid.rows[r][c] == "" and (r, c) not in taken

    across = next((n for n in range(1, across) if not is_free(row, col + n)), across)
    down = next((n for n in range(1, down) if not all(is_free(row + n, col + c) for c in range(across))), down)
    if down > 1 or across > 1:
        text = grid.rows[row][col]
        for covered in grid.rows[row : row + down]:
            covered[col : col + across] = [None] * across
        grid.rows[row][col], grid.spans[row, col] = text, (down, across)


def find_header(grid: Grid, bold: set[tuple[int, int]], marked: set[tuple[int, int]]) -> None:
    """Sets the header rows and row headers: as the file marks them, or else by weight, content and spans."""
    rows = grid.rows

    def whole_row(places: set[tuple[int, int]], row: int) -> bool:
        filled = [col for col, text in enumerate(rows[row]) if text]
        return bool(filled) and all((row, col) in places for col in filled)

    deepest, depth = min(len(rows) - 1, MOST_HEADER_ROWS), 0
    # A row with a cell that reaches far down labels other rows.
    long = {top for (top, _), (down, _) in grid.spans.items() if top + down > deepest}
    while depth < deepest and whole_row(marked, depth) and not (depth and depth in long):
        depth += 1
        if depth > 1 and sum(map(bool, rows[depth - 1])) == 1 and rows[depth - 1][0]:
            depth -= 1  # It names a group of rows.
            break
    labelled = (0, 0) in bold | marked and (1, 0) in bold | marked and bool(rows[0][-1])
    if not depth and len(rows) > 1 and (whole_row(bold, 0) or not (labelled or _opens_with_data(rows))):
        depth = 1
    # A header cell that spans columns has the names of those columns under it.
    while 0 < depth < deepest and not long & {depth - 1, depth} and not _opens_with_data(rows[depth : depth + 2]):
        spans = [(top, *size) for (top, _), size in grid.spans.items() if top < depth]
        above = [col for (top, col), (_, across) in grid.spans.items() if top == depth - 1 and across > 1]
        splits = any(rows[depth][col] and rows[depth][col + 1] for col in above)
        corner = not rows[depth][0] or whole_row(bold, depth)
        if not (any(top + down > depth for top, down, _ in spans) or (splits and corner)):
            break
        depth += 1
    if depth == 1 and not grid.spans and _has_unmerged_group_row(rows):
        depth = 2
    grid.header_rows = depth
    stressed = marked | {place for place in bold if place[1] == 0 and (place[0], 1) not in bold}
    grid.row_headers = {place for place in stressed if place[0] >= depth and place[1] < len(rows[0]) - 1}


def _has_unmerged_group_row(rows: list[list[str | None]]) -> bool:
    """Whether the first row only names groups of columns, as a merged header does once it is saved as CSV.

    It then has gaps, and the second row has a word over every column of numbers.
    """
    if len(rows) < 3 or all(rows[0][1:]) or not all(rows[1][1:]):
        return False
    numeric = [col for col in range(1, len(rows[0])) if all(VALUE.fullmatch(row[col] or "") for row in rows[2:5])]
    return bool(numeric) and not any(VALUE.fullmatch(text or "") for text in rows[1])


def _opens_with_data(rows: list[list[str | None]]) -> bool:
    """Whether the first row is data and no header: a label with its value, or numbers other than years."""
    first = [text for text in rows[0] if text]
    if len(rows[0]) == 2 and (rows[0][0] or "").endswith((":", "：")) and not first[-1].endswith((":", "：")):
        return True
    if len(rows[0]) == 2 and rows[0][0] and rows[0][1] == "":  # A form that is not filled in.
        return True
    if all(VALUE.fullmatch(row[0] or "") and not labels.YEAR.fullmatch(row[0] or "") for row in rows[:2]):
        return True
    values = [text for text in first if VALUE.fullmatch(text) and not labels.YEAR.fullmatch(text)]
    if rows[0][0] and not VALUE.fullmatch(rows[0][0]) and len(values) > 2 and _are_column_names(values):
        return False
    return bool(rows[0][0]) and len(values) >= max(1, len(first) / 3) and not labels.is_caption(first[0])


def _are_column_names(values: list[str]) -> bool:
    """Whether the values are 1, 2, 3 and so on, or dates. Such values name columns."""
    keys = [[int(digits[:18]) for digits in re.findall(r"[0-9]+", value)] for value in values]
    counted = keys == [[number] for number in range(1, len(keys) + 1)]
    dated = all(len(key) > 1 and any(1900 < part < 2100 for part in key) for key in keys)
    return counted or dated

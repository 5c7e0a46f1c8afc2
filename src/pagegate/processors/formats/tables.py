"""Tables whose cells the file declares: their grid, their header, and those that only arrange other content."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Grid
from pagegate.processors.formats.roles import as_notice
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.document import ANNOTATION, HEADINGS, ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

VALUE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%'-]*(?:[eE][+-]?\d+)?[^\w]{0,3}")
"""A number, an amount, a date or a time."""
YEAR = re.compile(r"(?:19|20)\d\d")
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


def table_blocks(slots: list[DeclaredCell], locator: Locator, limits: Limits) -> list[Block]:
    """The table, with a title that spans it before, and the pictures and notes of its cells after."""
    filled = [slot for slot in slots if any(map(_is_cell_text, slot.blocks))]
    inside = [block for slot in slots for block in slot.blocks]
    if not filled:
        return inside
    texts, others = [each for each in inside if _is_cell_text(each)], [e for e in inside if not _is_cell_text(e)]
    if len(filled) <= 2 and not any(block.grid for block in texts) and (notice := as_notice(texts)):
        return [notice, *_reattached(others, notice)]
    if _only_arranges(slots, filled):
        return inside
    before: list[Block] = []
    width = max(slot.col + slot.col_span for slot in slots)
    if filled[0].col_span == width and filled[0].row_span == 1 and filled[-1].row > filled[0].row + 1:
        before = [Block(ElementType.CAPTION, _cell_text(filled[0]), locator, "table")]
        slots = [slot for slot in slots if slot.row > filled[0].row]
    table = Block(ElementType.TABLE, "", locator, grid=_grid(slots, limits))
    return [*before, table, *_reattached(others, table)]


def _is_cell_text(block: Block) -> bool:
    apart = block.type in (ElementType.FIGURE, ElementType.FOOTNOTE) or block.role == ANNOTATION
    return block.searchable and not apart


def _reattached(blocks: list[Block], owner: Block) -> list[Block]:
    for block in blocks:
        block.note_of = block.note_of and owner
    return blocks


def _only_arranges(slots: list[DeclaredCell], filled: list[DeclaredCell]) -> bool:
    """A frame round some text, or the columns of a page that is laid out with a table."""
    if len(filled) == 1:
        return True
    if any(slot.header for slot in slots):
        return False
    for slot in filled:
        headed = any(block.type in HEADINGS for block in slot.blocks) and len(slot.blocks) > 1
        nested = any(block.grid for block in slot.blocks)
        if (headed and len(_cell_text(slot)) > SECTION_CHARACTERS) or ((headed or nested) and len(filled) < 4):
            return True
    return len({slot.col for slot in filled}) == 1 and any(len(slot.blocks) > 1 for slot in filled)


def _cell_text(slot: DeclaredCell) -> str:
    """A table inside the cell becomes a line for each of its rows."""
    lines: list[str] = []
    for block in filter(_is_cell_text, slot.blocks):
        if block.grid:
            lines += [" | ".join(text for text in row if text is not None) for row in block.grid.rows if any(row)]
        else:
            lines.append(block.text.replace("\t", " "))
    return "\n".join(lines)


def _grid(slots: list[DeclaredCell], limits: Limits) -> Grid:
    """Rows and columns in which no cell starts are dropped: they exist only to give other cells their widths."""
    tops, lefts = sorted({slot.row for slot in slots}), sorted({slot.col for slot in slots})
    check_cells(len(tops) * len(lefts), limits)
    row_of, col_of = {top: n for n, top in enumerate(tops)}, {left: n for n, left in enumerate(lefts)}
    grid = Grid([[""] * len(lefts) for _ in tops])
    bold, marked, taken = set(), set(), set()
    for slot in slots:
        place = row, col = row_of[slot.row], col_of[slot.col]
        grid.rows[row][col] = _cell_text(slot)
        taken.add(place)
        start = 0
        for block in takewhile(lambda block: not block.grid, filter(_is_cell_text, slot.blocks)):
            if block.inlines:
                grid.inlines.setdefault(place, []).extend(block.shifted_inlines(start))
            start += len(block.text) + 1
        if slot.header:
            marked.add(place)
        if slot.blocks and all(block.look.bold for block in slot.blocks if block.text):
            bold.add(place)
    for slot in slots:
        if slot.row_span > 1 or slot.col_span > 1:
            row, col = row_of[slot.row], col_of[slot.col]
            down = _reach(tops, row, slot.row + slot.row_span)
            span(grid, row, col, down, _reach(lefts, col, slot.col + slot.col_span), taken)
    find_header(grid, bold, set() if marked == taken else marked)
    return grid


def _reach(starts: Sequence[int], first: int, end: int) -> int:
    return bisect_left(starts, end, first) - first


def span(grid: Grid, row: int, col: int, down: int, across: int, taken: set[tuple[int, int]]) -> None:
    """Lets a cell span as far as it can without covering another. `taken` has the places where cells start."""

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
    grid.header_rows = depth
    stressed = marked | {place for place in bold if place[1] == 0 and (place[0], 1) not in bold}
    grid.row_headers = {place for place in stressed if place[0] >= depth and place[1] < len(rows[0]) - 1}


def _opens_with_data(rows: list[list[str | None]]) -> bool:
    """The first row is a label and its value, or has numbers as the rows below do, other than years."""
    first = [text for text in rows[0] if text]
    if len(rows[0]) == 2 and (rows[0][0] or "").endswith((":", "：")) and not first[-1].endswith((":", "：")):
        return True
    if len(rows[0]) == 2 and rows[0][0] and rows[0][1] == "":  # A form that is not filled in.
        return True
    if all(VALUE.fullmatch(row[0] or "") and not YEAR.fullmatch(row[0] or "") for row in rows[:2]):
        return True
    values = [text for text in first if VALUE.fullmatch(text) and not YEAR.fullmatch(text)]
    if rows[0][0] and not VALUE.fullmatch(rows[0][0]) and len(values) > 2 and _rises_evenly(values):
        return False
    return bool(rows[0][0]) and len(values) >= max(1, len(first) / 3) and not labels.is_caption(first[0])


def _rises_evenly(values: list[str]) -> bool:
    """Such as months or sizes, which name columns."""
    keys = [[int(digits[:18]) for digits in re.findall(r"[0-9]+", value)] for value in values]
    counted = keys == [[number] for number in range(1, len(keys) + 1)]
    dated = all(len(key) > 1 and any(1900 < part < 2100 for part in key) for key in keys)
    return counted or dated

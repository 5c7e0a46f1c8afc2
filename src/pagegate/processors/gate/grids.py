"""Each table is a whole grid with its header, and keeps its columns from top to bottom."""

import re
from collections import Counter
from collections.abc import Iterator

from pagegate.processors.gate.view import Doubt, letters, quote
from pagegate.schemas.document import Cell, Document, Element, ElementType, Part, Table
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

NUMERIC = re.compile(r"\W*\d[\d\W]*")
AMOUNT = r"[-−–(]?[$€£¥]?\d+(?:,\d{3})*(?:[.,]\d+)?%?\)?"
AMOUNTS = re.compile(rf"{AMOUNT}(?:\s{AMOUNT}){{2,}}")
"""Three or more. Two may be a value and its error or its share."""
THOUSANDS = re.compile(r"\D{0,2}\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?\D?")
FOOT_OF_PAGE, HEAD_OF_PAGE = 0.8, 0.2
"""A table that reaches below the first of these was cut off by the page, if one starts above the second."""


def sound_tables(document: Document, limits: Limits) -> Iterator[Doubt]:
    body = [each for each in document.elements if each.searchable and each.type is not ElementType.FOOTNOTE]
    for before, element in zip([None, *body], body, strict=False):
        if element.table and (fault := _grid_fault(element.table) or _header_fault(element, before, limits)):
            for page, bbox in {
                part.page: part.bbox for part in element.parts or [Part(page=element.page, bbox=element.bbox)]
            }.items():
                reason = Reason(code=fault[0], page=page, message=fault[1], region=bbox.normalized)
                yield Doubt(reason, element=element)
        elif element.table:
            for cell in _merged_rows(element.table):
                message = f"The cell {quote(cell.text)} seems to hold the values of several rows."
                region = cell.bbox.normalized
                reason = Reason(code=ReasonCode.UNPLACED_CELL, page=cell.page, message=message, region=region)
                yield Doubt(reason, "token", cell.text, element=element)


def _merged_rows(table: Table) -> Iterator[Cell]:
    """Yields the cells with a run of amounts, in a column whose other cells mostly have one."""
    if runs := [cell for cell in table.cells if cell.col_span == 1 and AMOUNTS.fullmatch(cell.text)]:
        singles = Counter(cell.col for cell in table.cells if re.fullmatch(AMOUNT, cell.text))
        several = Counter(cell.col for cell in runs)
        for cell in runs:
            if singles[cell.col] > several[cell.col] and not THOUSANDS.fullmatch(cell.text):
                yield cell


def _grid_fault(table: Table) -> tuple[ReasonCode, str] | None:
    if letters(unplaced := " ".join(table.unplaced)):
        return ReasonCode.UNPLACED_CELL, f"{quote(unplaced)} lies in a table and in none of its cells."
    taken: set[tuple[int, int]] = set()
    for cell in table.cells:
        rows, columns = range(cell.row, cell.row + cell.row_span), range(cell.col, cell.col + cell.col_span)
        inside = 0 <= rows.start < rows.stop <= table.rows and 0 <= columns.start < columns.stop <= table.columns
        if not inside or not taken.isdisjoint(places := [(row, column) for row in rows for column in columns]):
            return ReasonCode.UNPLACED_CELL, f"The cell {quote(cell.text)} has no place of its own in the grid."
        taken.update(places)
    widths = Counter(row for row, _ in taken)
    if (row := next((row for row in range(table.rows) if widths[row] != table.columns), None)) is not None:
        code = ReasonCode.COLUMN_CHANGE if row or widths[row] else ReasonCode.LOST_HEADER
        return code, f"Row {row + 1} of a table has {widths[row]} of its {table.columns} columns."
    if astray := _out_of_column(table):
        return ReasonCode.COLUMN_CHANGE, f"The cell {quote(astray.text)} does not stand under the rest of its column."
    return None


def _out_of_column(table: Table) -> Cell | None:
    """Finds a cell that does not line up with the one above it in its column. Turned tables are allowed for."""
    joins = {join.row for join in table.joins}
    above: dict[int, Cell] = {}
    for cell in sorted(table.cells, key=lambda cell: cell.row):
        last, above[cell.col] = above.get(cell.col), cell
        if last and last.row + 1 == cell.row and cell.row not in joins and last.page == cell.page:
            a, b = last.bbox.normalized, cell.bbox.normalized
            if not any(_shared(a[axis], a[axis + 2], b[axis], b[axis + 2]) for axis in (0, 1)):
                return cell
    return None


def _shared(start: float, length: float, other: float, other_length: float) -> bool:
    return min(start + length, other + other_length) - max(start, other) >= min(length, other_length) / 2


def _header_fault(element: Element, before: Element | None, limits: Limits) -> tuple[ReasonCode, str] | None:
    table = element.table
    assert table is not None
    if _has_header(table):
        return None
    if before and before.table and _has_header(before.table) and _cut_off(before, element):
        if before.table.columns == table.columns:
            return ReasonCode.LOST_HEADER, "A table seems to go on from the page before, without its header."
        message = f"A table of {before.table.columns} columns seems to go on here with {table.columns}, and no header."
        return ReasonCode.COLUMN_CHANGE, message
    if limits.require_table_headers:
        return ReasonCode.LOST_HEADER, f"The table that starts with {quote(element.text)} has no header row."
    if _labels_over_numbers(table):
        return ReasonCode.LOST_HEADER, f"The labels {quote(element.text.partition(chr(10))[0])} are taken for values."
    return None


def _has_header(table: Table) -> bool:
    return any(cell.role == "column_header" and cell.text for cell in table.cells)


def _cut_off(before: Element, element: Element) -> bool:
    last = before.parts[-1] if before.parts else before
    _, top, _, height = last.bbox.normalized
    return last.page + 1 == element.page and top + height > FOOT_OF_PAGE and element.bbox.normalized[1] < HEAD_OF_PAGE


def _labels_over_numbers(table: Table) -> bool:
    """Whether the first row labels columns of numbers. It takes three columns, as two are often names and values."""
    below = {cell.col for cell in table.cells if cell.row and cell.text and not NUMERIC.fullmatch(cell.text)}
    labels = [cell for cell in table.cells if not cell.row and cell.text and not NUMERIC.fullmatch(cell.text)]
    numeric = {cell.col for cell in table.cells if cell.row and NUMERIC.fullmatch(cell.text)} - below
    return table.rows > 2 and table.columns > 2 and sum(cell.col in numeric for cell in labels) > 1

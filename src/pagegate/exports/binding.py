"""Which labels each value of a table belongs to. Rows, chunks and the evaluation all read tables this way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

SEPARATOR = " > "
"""Between the levels of a label or of a section path."""


class GridCell(Protocol):
    row: int
    col: int
    row_span: int
    col_span: int
    text: str

    @property
    def role(self) -> str: ...


C = TypeVar("C", bound=GridCell)


@dataclass
class Bound(Generic[C]):
    cell: C
    column: list[str]
    """The header cells above it, from the top down."""


@dataclass
class BoundRow(Generic[C]):
    row: int
    group: C | None
    """The nearest band above: a row that only names the rows under it."""
    labels: list[Bound[C]]
    values: list[Bound[C]]

    @property
    def label(self) -> list[str]:
        cells = [*([self.group] if self.group else []), *(each.cell for each in self.labels)]
        return [squeeze(cell.text) for cell in cells]


def squeeze(text: str) -> str:
    return " ".join(text.split())


def value_text(text: str) -> str:
    """A cell's value on one line. Three lines or more are a list, whose items get semicolons if nothing parts them."""
    return squeeze(re.sub(r"(?<=[\w)%®™])\n(?=\w)", "; ", text) if text.count("\n") > 1 else text)


def bind(cells: Iterable[C]) -> list[BoundRow[C]]:
    """The rows under the header. A cell that spans rows is in each of them; empty cells are in none."""
    headers: list[C] = []
    rows: dict[int, list[C]] = defaultdict(list)
    width = 0
    for cell in sorted(cells, key=lambda cell: (cell.row, cell.col)):
        width = max(width, cell.col + cell.col_span)
        if cell.text.strip() and cell.role == "column_header":
            headers.append(cell)
        elif cell.text.strip():
            for row in range(cell.row, cell.row + cell.row_span):
                rows[row].append(cell)
    bound: list[BoundRow[C]] = []
    bands, group = _bands(rows, width), None
    for row in sorted(rows):
        present = sorted(rows[row], key=lambda cell: cell.col)
        if row in bands and row + 1 in rows and row + 1 not in bands:
            group = present[0]
            continue
        labels = _row_labels(present)
        each = [Bound(cell, _column_label(cell, headers)) for cell in present]
        bound.append(BoundRow(row, None if row in bands else group, each[:labels], each[labels:]))
    return bound


def _bands(rows: Mapping[int, Sequence[GridCell]], width: int) -> set[int]:
    """Rows of one cell across the table, or of a row header alone.

    The second kind may also be an item whose values were left blank, and must then not name the rows after it. So it
    counts only if it ends in a colon, or if the table's body opens with such a row.
    """
    alone = {row: cells[0] for row, cells in rows.items() if len(cells) == 1 and width > 1}
    labels = {row for row, cell in alone.items() if cell.role == "row_header" and cell.row_span == 1 and width > 2}
    named = labels if min(rows, default=None) in labels else {r for r in labels if alone[r].text.endswith(":")}
    return named | {row for row, cell in alone.items() if cell.col_span == width}


def _row_labels(row: Sequence[GridCell]) -> int:
    """How many of a row's first cells name it: its row headers, or else its first column. One value always remains."""
    marked = next((index for index, cell in enumerate(row) if cell.role != "row_header"), len(row))
    count = marked or int(row[0].col == 0)
    # A label that spans rows does not tell them apart, so the cell after it is part of the label too.
    while 0 < count < len(row) and row[count - 1].row_span > 1:
        count += 1
    return min(count, len(row) - 1)


def _column_label(cell: GridCell, headers: Sequence[GridCell]) -> list[str]:
    above = (h for h in headers if h.col < cell.col + cell.col_span and cell.col < h.col + h.col_span)
    return [squeeze(header.text) for header in above]

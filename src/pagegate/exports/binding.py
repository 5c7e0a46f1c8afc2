"""Which labels each value of a table belongs to. Rows, chunks and the evaluation all read tables this way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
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
    group = None
    for row in sorted(rows):
        present = sorted(rows[row], key=lambda cell: cell.col)
        if _is_band(present, width) and row + 1 in rows and not _is_band(rows[row + 1], width):
            group = present[0]
            continue
        labels = _row_labels(present)
        each = [Bound(cell, _column_label(cell, headers)) for cell in present]
        above = None if _is_band(present, width) else group
        bound.append(BoundRow(row, above, each[:labels], each[labels:]))
    return bound


def _is_band(row: Sequence[GridCell], width: int) -> bool:
    return len(row) == 1 and width > 1 and row[0].col_span == width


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

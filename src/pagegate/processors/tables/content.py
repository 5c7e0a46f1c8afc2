"""Fills a table's grid with each cell's text and role: column header, row header or data."""

from pagegate.processors.extract.direction import in_reading_order
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.cells import DraftCell
from pagegate.processors.tables.phrases import to_lines
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Grid, GridCell, Word


def fill(structure: Structure) -> Grid:
    """A cell's box takes in its turned words, which reach beyond their place in the grid."""
    header_rows, stub = structure.header_rows, _stub_columns(structure)
    cells = [
        GridCell(
            row=cell.top,
            col=cell.first,
            box=Box.around([structure.box_of(cell), *(w.box for p in cell.phrases for w in p.words if w.angle)]),
            lines=_lines(cell),
            row_span=cell.bottom - cell.top + 1,
            col_span=cell.last - cell.first + 1,
            role="column_header" if cell.top < header_rows else "row_header" if _is_label(cell, stub) else "data",
        )
        for cell in structure.cells
    ]
    return Grid(structure.rows, structure.columns, cells, structure.unplaced)


def _lines(cell: DraftCell) -> list[list[Word]]:
    if len(cell.phrases) == 1 or any(phrase.words[0].angle for phrase in cell.phrases):
        lines = [phrase.words for phrase in sorted(cell.phrases, key=lambda phrase: phrase.words[0].line)]
    else:
        lines = [[word for phrase in line.phrases for word in phrase.words] for line in to_lines(cell.phrases)]
    return list(map(in_reading_order, lines))


def _is_label(cell: DraftCell, stub: int) -> bool:
    return cell.last < stub or cell.first == 0 < stub


def _stub_columns(structure: Structure) -> int:
    """How many columns label the rows: the first, and the next as long as the last one names groups of rows."""
    if structure.columns < 2:
        return 0
    columns, count = structure.body_columns(), 1
    while count < structure.columns - 1 and any(cell.bottom > cell.top for cell in columns[count - 1]):
        count += 1
    return count

"""What each cell says, and whether it is a value or a label of values."""

from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.slots import Slot
from pagegate.processors.tables.phrases import to_lines, turned_boxes
from pagegate.schemas.document import CellRole
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Grid, GridCell, Word


def fill(structure: Structure) -> Grid:
    stub = _stub_columns(structure)
    cells = [
        GridCell(
            row=slot.top,
            col=slot.first,
            box=Box.around([structure.box_of(slot), *turned_boxes(slot.phrases)]),
            lines=_lines(slot),
            row_span=slot.bottom - slot.top + 1,
            col_span=slot.last - slot.first + 1,
            role=_role(slot, structure.header_rows, stub),
        )
        for slot in structure.slots
    ]
    return Grid(structure.rows, structure.columns, cells, structure.unplaced)


def _lines(slot: Slot) -> list[list[Word]]:
    if len(slot.phrases) == 1 or any(phrase.words[0].angle for phrase in slot.phrases):
        return [phrase.words for phrase in sorted(slot.phrases, key=lambda phrase: phrase.words[0].line)]
    return [[word for phrase in line.phrases for word in phrase.words] for line in to_lines(slot.phrases)]


def _role(slot: Slot, header_rows: int, stub: int) -> CellRole:
    return "column_header" if slot.top < header_rows else "row_header" if slot.first < stub else "data"


def _stub_columns(structure: Structure) -> int:
    """How many columns label the rows: the first, and the next as long as the last one names groups of rows."""
    if structure.columns < 2:
        return 0
    columns, count = structure.body_columns(), 1
    while count < structure.columns - 1 and any(slot.bottom > slot.top for slot in columns[count - 1]):
        count += 1
    return count

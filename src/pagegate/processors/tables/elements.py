"""Table blocks as the tables of the canonical document, joined over pages and columns."""

from collections.abc import Iterator
from itertools import groupby

from pagegate.schemas.document import Cell, Table, TableJoin
from pagegate.schemas.page import Block, PageContent, Word


def join_lines(lines: list[list[Word]]) -> str:
    return " ".join(word.text for line in lines for word in line)


def to_table(block: Block, page: PageContent, element_id: str) -> Table:
    assert block.grid is not None
    cells = [
        Cell(
            cell_id=f"{element_id}-r{cell.row}c{cell.col}",
            row=cell.row,
            col=cell.col,
            row_span=cell.row_span,
            col_span=cell.col_span,
            role=cell.role,
            text=join_lines(cell.lines),
            page=page.number,
            bbox=page.locate(cell.box),
        )
        for cell in block.grid.cells
    ]
    unplaced = [word.text for word in block.grid.unplaced]
    return Table(rows=block.grid.rows, columns=block.grid.columns, cells=cells, unplaced=unplaced)


def table_text(table: Table) -> str:
    """A line for each row, with tabs between its cells."""
    rows = groupby(table.cells, lambda cell: cell.row)
    return "\n".join("\t".join(cell.text for cell in cells) for _, cells in rows)


def table_lines(block: Block) -> Iterator[list[Word]]:
    """The lines of every cell, row by row."""
    assert block.grid is not None
    return (line for cell in block.grid.cells for line in cell.lines)


def join_tables(
    table: Table,
    block: Block,
    page: PageContent,
    next_block: Block,
    next_page: PageContent,
    element_id: str,
    caption: str | None = None,
) -> bool:
    """Extends `table`, which ends with `block`, by the next block if that continues it."""
    more = to_table(next_block, next_page, element_id)
    headers = [[cell.text for cell in part.cells if cell.role == "column_header"] for part in (table, more)]
    if more.columns != table.columns or headers[0] != headers[1]:
        return False
    table.joins.append(TableJoin(page=next_page.number, row=table.rows, evidence=["repeated_header"], confidence=0.9))
    for cell in more.cells:
        if cell.row:
            cell.row += table.rows - 1
            cell.cell_id = f"{element_id}-r{cell.row}c{cell.col}"
            table.cells.append(cell)
    table.rows += more.rows - 1
    return True

"""Edits to a table's grid, in place. Each leaves a whole grid, and a cell that survives keeps its ID."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import BBox, Cell, CellRole, Correction, Table
from pagegate.schemas.geometry import Box

VERTICAL = ("merge_down", "merge_rows", "split_row")
"""These are the horizontal edits on the transposed table."""


def edit_grid(table: Table, cell: Cell, correction: Correction) -> None:
    """Raises PagegateError, with the table unchanged, if the edit makes no sense at this cell."""
    first_cells = [[each for each in table.cells if each.row == join.row] for join in table.joins]
    with _transposed(table, correction.change in VERTICAL):
        match correction.change:
            case "merge_right" | "merge_down":
                _merge_across(table, _far_edge(table, cell), range(cell.row, cell.row + 1))
            case "merge_columns" | "merge_rows":
                _merge_across(table, _far_edge(table, cell), range(table.rows))
            case "unmerge":
                _unmerge(table, cell)
            case "split_column" | "split_row":
                header: CellRole = "row_header" if correction.change == "split_column" else "column_header"
                _split_column(table, cell, correction.count or 0, header)
            case "header_rows":
                _set_header_rows(table, correction.count or 0)
            case "header_columns":
                _set_header_columns(table, correction.count or 0)
    for vertical in (False, True):
        with _transposed(table, vertical):
            _drop_unused_columns(table)
    table.cells.sort(key=lambda each: (each.row, each.col))
    rows = {each.cell_id: each.row for each in table.cells}
    for join, cells in zip(table.joins, first_cells, strict=True):
        join.row = min((rows[each.cell_id] for each in cells if each.cell_id in rows), default=0)
    table.joins = [join for join in table.joins if join.row]


@contextmanager
def _transposed(table: Table, wanted: bool) -> Iterator[None]:
    def swap() -> None:
        table.rows, table.columns = table.columns, table.rows
        for cell in table.cells:
            cell.row, cell.col, cell.row_span, cell.col_span = cell.col, cell.row, cell.col_span, cell.row_span

    if wanted:
        swap()
    try:
        yield
    finally:
        if wanted:
            swap()


def _area(cell: Cell) -> Box:
    """The cell's rectangle, in columns and rows."""
    return Box(cell.col, cell.row, cell.col + cell.col_span, cell.row + cell.row_span)


def _far_edge(table: Table, cell: Cell) -> int:
    if (edge := cell.col + cell.col_span) >= table.columns:
        raise PagegateError("The cell is at the table's edge, so there is nothing to merge it with.")
    return edge


def _merge_across(table: Table, edge: int, rows: range) -> None:
    """In each of the rows, merges the cells on both sides of a column edge, and any that their rectangle cuts."""
    for row in rows:
        area, inside = Box(edge - 1, row, edge + 1, row + 1), list[Cell]()
        while len(cut := [each for each in table.cells if _area(each).clipped(area).area]) > len(inside):
            area, inside = Box.around([area, *map(_area, cut)]), cut
        if not inside:
            continue
        first, *others = inside = sorted(inside, key=lambda each: (each.row, each.col))
        first.text = " ".join(each.text for each in inside if each.text)
        first.col, first.row, first.col_span, first.row_span = map(int, (area.x0, area.y0, area.width, area.height))
        if first.bbox.normalized:
            first.bbox = _around([each.bbox for each in inside if each.page == first.page])
        gone = {each.cell_id for each in others}
        table.cells = [each for each in table.cells if each.cell_id not in gone]


def _around(boxes: list[BBox]) -> BBox:
    shown = Box.around(Box(x, y, x + width, y + height) for x, y, width, height in (each.normalized for each in boxes))
    return BBox(
        normalized=[shown.x0, shown.y0, round(shown.width, 6), round(shown.height, 6)],
        pdf_points=list(Box.around(Box(*each.pdf_points) for each in boxes)),
    )


def _unmerge(table: Table, cell: Cell) -> None:
    if cell.row_span == cell.col_span == 1:
        raise PagegateError("The cell spans nothing. Split its column or its row instead.")
    places = [(cell.row + down, cell.col + across) for down in range(cell.row_span) for across in range(cell.col_span)]
    cell.row_span = cell.col_span = 1
    taken = {each.cell_id for each in table.cells}
    table.cells += [_sibling(cell, taken, row=row, col=col, text="") for row, col in places[1:]]


def _split_column(table: Table, target: Cell, kept: int, header: CellRole) -> None:
    """Adds a column after the target. Cells like the target keep `words[:kept]` and pass it the rest; others widen.

    What is split off a cell with the role `header` is data, since a label and its value are what is usually fused.
    """
    edge, span, taken = target.col + target.col_span, target.col_span, {each.cell_id for each in table.cells}
    for cell in list(table.cells):
        if cell.col >= edge:
            cell.col += 1
        elif cell.col + cell.col_span == edge and cell.col_span <= span:
            words = cell.text.split()
            at = kept if 0 < abs(kept) < len(words) else len(words)
            cell.text = " ".join(words[:at])
            role = "data" if cell.role == header else cell.role
            table.cells.append(_sibling(cell, taken, col=edge, col_span=1, role=role, text=" ".join(words[at:])))
        elif cell.col + cell.col_span >= edge:
            cell.col_span += 1
    table.columns += 1


def _sibling(cell: Cell, taken: set[str], **changes: Any) -> Cell:
    """A new cell that cites the same place on the page, since that is where its text was read."""
    cell_id = next(name for number in count(2) if (name := f"{cell.cell_id}.{number}") not in taken)
    taken.add(cell_id)
    return replace(cell, cell_id=cell_id, **changes)


def _drop_unused_columns(table: Table) -> None:
    """Removes each column edge at which no cell starts or ends."""
    used = {0, table.columns} | {edge for cell in table.cells for edge in (cell.col, cell.col + cell.col_span)}
    index = {edge: number for number, edge in enumerate(sorted(used))}
    for cell in table.cells:
        cell.col, cell.col_span = index[cell.col], index[cell.col + cell.col_span] - index[cell.col]
    table.columns = index[table.columns]


def _set_header_rows(table: Table, rows: int) -> None:
    labelled = {cell.col for cell in table.cells if cell.role == "row_header"}
    for cell in table.cells:
        if cell.row < rows:
            cell.role = "column_header"
        elif cell.role == "column_header":
            cell.role = "row_header" if cell.col in labelled else "data"


def _set_header_columns(table: Table, columns: int) -> None:
    for cell in table.cells:
        if cell.role != "column_header":
            cell.role = "row_header" if cell.col < columns else "data"

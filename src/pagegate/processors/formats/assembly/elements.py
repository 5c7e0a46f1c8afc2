"""Converts a backend's blocks to elements of the canonical document."""

import hashlib

from pagegate.processors.formats.blocks import Block, Grid
from pagegate.schemas.document import (
    HEADINGS,
    NO_BOX,
    NO_INLINES,
    Cell,
    CellRole,
    Element,
    ElementType,
    Figure,
    Inline,
    Relation,
    Table,
)
from pagegate.schemas.locator import NO_PAGE


def with_notes_last(blocks: list[Block]) -> list[Block]:
    """Moves footnotes to the end of their section, so that none interrupts a list."""
    ordered: list[Block] = []
    notes: list[Block] = []
    for block in blocks:
        if block.type in (*HEADINGS, ElementType.FOOTER):
            ordered += notes
            notes = []
        (notes if block.type is ElementType.FOOTNOTE else ordered).append(block)
    return ordered + notes


class ElementBuilder:
    def __init__(self, sha256: str) -> None:
        self._sha256 = sha256
        self._identifiers: dict[Block, str] = {}

    def build(self, block: Block) -> Element:
        """Converts the next block, in reading order. It clears a table block's grid to free its memory."""
        identity = f"{self._sha256}\0{len(self._identifiers)}\0{block.text}"
        identifier = self._identifiers[block] = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
        text, table = block.text, None
        if grid := block.grid:
            text = "\n".join("\t".join([cell for cell in row if cell is not None]) for row in grid.rows)
            table, block.grid = _table(grid, identifier), None
        element = Element(
            element_id=identifier,
            type=block.type,
            role=block.role,
            order=0,
            text=text,
            searchable=block.is_content and any(map(str.isalnum, text)),
            page=NO_PAGE,
            level=block.level,
            bbox=NO_BOX,
            locator=block.locator,
            table=table,
            figure=Figure(alt_text=block.alt_text) if block.type is ElementType.FIGURE else None,
            inlines=_valid(block.inlines, text, block.type in HEADINGS),
        )
        if block.note_of and (target := self._identifiers.get(block.note_of)):
            element.relations.append(Relation(type="footnote_of", target=target))
        return element


def _valid(inlines: list[Inline], text: str, is_heading: bool) -> list[Inline]:
    """Returns the inlines that match the text, without emphasis that covers a heading or the whole text."""
    found = (each for each in inlines if text.startswith(each.text, each.start))
    return [each for each in found if each.kind == "link" or not (is_heading or len(each.text) == len(text))]


def _table(grid: Grid, identifier: str) -> Table:
    cells, height, width = [], len(grid.rows), len(grid.rows[0])
    for row, texts in enumerate(grid.rows):
        usual: CellRole = "column_header" if row < grid.header_rows else "data"
        number = grid.row_numbers[row] if grid.row_numbers else None
        for col, text in enumerate(texts):
            if text is None:
                continue
            cell = Cell(
                cell_id=f"{identifier}-r{row}c{col}",
                row=row,
                col=col,
                role="row_header" if grid.row_headers and (row, col) in grid.row_headers else usual,
                text=text,
                page=NO_PAGE,
                bbox=NO_BOX,
                address=f"{grid.column_letters[col]}{number}" if grid.column_letters else None,
                inlines=NO_INLINES,
            )
            if grid.inlines and (row, col) in grid.inlines:
                cell.inlines = _valid(grid.inlines[row, col], text, False)
            if grid.spans and (row, col) in grid.spans:
                cell.row_span, cell.col_span = grid.spans[row, col]
            cells.append(cell)
    return Table(rows=height, columns=width, cells=cells)

"""Table blocks as the tables of the canonical document, joined over pages and columns."""

from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from pagegate.processors.inlines import inlines_of
from pagegate.processors.tables.joins import Join, TablePart, find_join
from pagegate.processors.tables.wording import is_unfinished, is_value
from pagegate.processors.text import Vocabulary, join_lines, line_text
from pagegate.schemas.document import Cell, Table, TableJoin
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, GridCell, PageContent, Word

PARAGRAPH_PITCH = 1.6
"""In font sizes. The lines of one paragraph are closer than this."""


def to_table(block: Block, page: PageContent, element_id: str) -> Table:
    assert block.grid is not None
    cells = [_to_cell(cell, page, element_id) for cell in block.grid.cells]
    unplaced = [word.text for word in block.grid.unplaced]
    return Table(rows=block.grid.rows, columns=block.grid.columns, cells=cells, unplaced=unplaced)


def table_text(table: Table) -> str:
    """A line for each row, with tabs between its cells."""
    return "\n".join("\t".join(cell.text for cell in row) for _, row in groupby(table.cells, lambda cell: cell.row))


def respell_cells(table: Table, blocks: list[Block], vocabulary: Vocabulary) -> None:
    """Joins each cell anew in which a word may be broken, now that the document's own spellings are known."""
    cells = (cell for block in blocks if block.grid for cell in block.grid.cells)
    broken = {_text(c): c for c in cells if any(len(line) == 1 or line[-1].text[-1] == "-" for line in c.lines[:-1])}
    for cell in table.cells if broken else ():
        if source := broken.get(cell.text):
            cell.text = _text(source, vocabulary)
            cell.inlines = inlines_of(cell.text, source.lines, emphasis=False)


def _text(cell: GridCell, vocabulary: Vocabulary | None = None) -> str:
    """A cell's text. Lines that the author ended stay lines if there are several, as in a list without bullets."""
    if len(lines := cell.lines) < 3 or cell.role == "column_header" or lines[0][0].angle:
        return join_lines(lines, vocabulary)
    em, longest = lines[0][0].size, max(line[-1].box.x1 for line in lines)
    pitches = [below[0].box.y1 - above[0].box.y1 for above, below in pairwise(lines)]
    starts, clear = [], 0
    for index, (above, (word, *_)) in enumerate(pairwise(lines)):
        end = above[-1].box.x1 + word.box.width + em  # Where the word would have ended on the line above.
        plain = end < longest or pitches[index] > max(PARAGRAPH_PITCH * em, min(pitches) + em / 3)
        runs_on = word.text[0].islower() or is_unfinished(text := line_text(above)) or is_value(text)
        if not runs_on and (plain or end < cell.box.x1 - 2 * em):
            starts.append(index + 1)
            clear += plain or pitches[index] > PARAGRAPH_PITCH * em
    items = pairwise([0, *(starts if clear > 1 else ()), len(lines)])
    return "\n".join(join_lines(lines[start:end], vocabulary) for start, end in items)


def table_lines(block: Block) -> Iterator[list[Word]]:
    """The lines of every cell, row by row, and then the leaders between cells."""
    assert block.grid is not None
    for cell in block.grid.cells:
        yield from cell.lines
    yield from block.lines


def join_tables(
    table: Table,
    block: Block,
    page: PageContent,
    next_block: Block,
    next_page: PageContent,
    element_id: str,
    caption: str | None = None,
) -> bool:
    """Extends `table`, which so far ends with `block`, by the next block, if that continues it.

    `caption` is the text of a caption that lies between the two.
    """
    following = TablePart(next_page, next_block)
    join = find_join(table, TablePart(page, block), following, caption)
    if join is None:
        return False
    start = table.rows
    _extend_header(table)
    added = [_to_cell(cell, next_page, element_id) for cell in _moved(following, join, start, table.columns)]
    table.cells += _after_open_cells(table, added, start)
    table.rows += following.grid.rows - join.repeated_rows
    table.unplaced += [word.text for word in following.grid.unplaced]
    table.joins.append(TableJoin(page=next_page.number, row=start, evidence=join.evidence, confidence=join.confidence))
    return True


def _extend_header(table: Table) -> None:
    """Makes the last row part of the header, if the page ended on the row of labels under a spanning label."""
    last = [cell for cell in table.cells if cell.row == table.rows - 1]
    groups = [cell for cell in table.cells if cell.row + cell.row_span == table.rows - 1 and cell.col_span > 1]
    for group in (cell for cell in groups if cell.role == "column_header"):
        labels = [cell.text for cell in last if group.col <= cell.col < group.col + group.col_span]
        if len(set(labels)) == group.col_span and all(label and not is_value(label) for label in labels):
            for cell in last:
                cell.role = "column_header"


def _to_cell(cell: GridCell, page: PageContent, element_id: str) -> Cell:
    text = _text(cell)
    return Cell(
        cell_id=f"{element_id}-r{cell.row}c{cell.col}",
        row=cell.row,
        col=cell.col,
        row_span=cell.row_span,
        col_span=cell.col_span,
        role=cell.role,
        text=text,
        inlines=inlines_of(text, cell.lines, emphasis=False),
        page=page.number,
        bbox=page.locate(cell.box),
    )


def _moved(part: TablePart, join: Join, start: int, columns: int) -> list[GridCell]:
    """The part's cells at their places in the whole table. A column that is blank in this part gets empty cells."""
    cells, covered, rows = [], set[tuple[int, int]](), dict[int, Box]()
    for cell in part.grid.cells:
        top, end = max(cell.row, join.repeated_rows), cell.row + cell.row_span
        if top >= end:
            continue
        row = start + top - join.repeated_rows
        first, last = join.columns[cell.col][0], join.columns[cell.col + cell.col_span - 1][1]
        role = cell.role if cell.role != "column_header" else "data" if first or columns == 1 else "row_header"
        cells.append(GridCell(row, first, cell.box, cell.lines, end - top, last - first + 1, role))
        covered.update((r, c) for r in range(row, row + end - top) for c in range(first, last + 1))
        rows[row] = cell.box
    for row, box in rows.items():
        blank = (column for column in range(columns) if (row, column) not in covered)
        cells += [GridCell(row, c, box._replace(x0=join.bounds[c][0], x1=join.bounds[c][1])) for c in blank]
    return sorted(cells, key=lambda cell: (cell.row, cell.col))


def _after_open_cells(table: Table, added: list[Cell], start: int) -> list[Cell]:
    """Extends row labels and merged cells over the blanks that continue them after a page break. Returns the others."""
    last_page = takewhile(lambda cell: cell.page >= table.cells[-1].page - 1, reversed(table.cells))
    taken = set[int]()
    for cell in (cell for cell in last_page if cell.text and cell.row + cell.row_span == start):
        if cell.role != "column_header" and (cell.col == 0 or cell.row_span > 1):
            # Blanks belong to the label above them; in another column, only a first blank continues a cell.
            below = [each for each in added if each.col == cell.col][: 1 if cell.col else None]
            for blank in takewhile(lambda each: not each.text, below):
                if (blank.col_span, blank.row) == (cell.col_span, cell.row + cell.row_span):
                    cell.row_span += blank.row_span
                    taken.add(id(blank))
    return [cell for cell in added if id(cell) not in taken]

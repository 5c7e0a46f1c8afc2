"""A table as pieces: each row with the header and the band that it stands under."""

import math
from collections.abc import Iterator

from pagegate.exports.binding import SEPARATOR, BoundRow, bind, squeeze, value_text
from pagegate.exports.chunks.budget import Budget, Size
from pagegate.exports.chunks.model import Passage, Piece
from pagegate.schemas.document import Cell, Element, Table

BAR = " | "


def table_pieces(element: Element, table: Table, budget: Budget, room: Size) -> Iterator[Piece]:
    """A piece for each row, with its header. A table without rows under its header gives none."""
    rows = bind(table.cells)
    if not rows:
        return

    def passage(text: str, cells: list[Cell], is_header: bool = False) -> Passage:
        return Passage(text, budget.size(text), element, cells=cells, is_header=is_header)

    heads = [cell for cell in table.cells if cell.role == "column_header" and cell.text.strip()]
    heads.sort(key=lambda cell: cell.row)
    starts = {each.cell.col for row in rows for each in (*row.labels, *row.values)}
    columns = sorted(starts | {cell.col for cell in heads})
    header = [passage(_header_text(heads, columns), heads, is_header=True)] if heads else []
    bands: dict[str, Passage] = {}
    shown: set[str] = set()
    for row in rows:
        cells = [each.cell for each in (*row.labels, *row.values)]
        context = list(header)
        if band := row.group:
            context.append(bands.get(band.cell_id) or passage(squeeze(band.text), [band], is_header=True))
            bands[band.cell_id] = context[-1]
        piece = [*context, passage(_row_text(cells, columns), cells)]
        # A limit in characters does not cut a row: only a model's window is a reason to.
        if sum(each.size.tokens for each in piece) <= room.tokens:
            shown |= {squeeze(cell.text) for cell in heads} if not shown else set()
            yield piece
        else:
            for text, some in _labelled(row, budget, Size(room.tokens, math.inf)):
                yield [passage(text, some)]
    used = shown | {label for row in rows for each in (*row.labels, *row.values) for label in each.column}
    rest = [*(text for cell in heads if (text := squeeze(cell.text)) not in used), *table.unplaced]
    yield from ([passage(text, [])] for text in budget.cut("; ".join(rest), room))


def _header_text(heads: list[Cell], columns: list[int]) -> str:
    """Each column's full label, such as `Flow > Max`. What stands over all the values is said once, above them."""
    lowest = heads[-1].row
    over_all = [cell for cell in heads if cell.row < lowest and all(_covers(cell, column) for column in columns[1:])]
    rest = [cell for cell in heads if not any(cell is other for other in over_all)]
    labels = (SEPARATOR.join(_cell_text(cell) for cell in rest if _covers(cell, column)) for column in columns)
    return "\n".join([*map(_cell_text, over_all), BAR.join(labels).strip()])


def _cell_text(cell: Cell) -> str:
    return _one_line(cell).replace("|", "\\|")


def _one_line(cell: Cell) -> str:
    return value_text(cell.text) if cell.role == "data" else squeeze(cell.text)


def _covers(cell: Cell, column: int) -> bool:
    return cell.col <= column < cell.col + cell.col_span


def _row_text(cells: list[Cell], columns: list[int]) -> str:
    """A value stands in each column that it spans, unless it is long or alone in its row."""
    texts = dict.fromkeys(columns, "")
    for cell in cells:
        text = _cell_text(cell)
        if len(cells) == 1 and cell.col == columns[0]:
            return text
        for column in range(cell.col, cell.col + cell.col_span):
            if column in texts:
                texts[column] = text if column == cell.col or len(text) <= 20 else "(as left)"
    return BAR.join(texts.values()).strip()


def _labelled(row: BoundRow[Cell], budget: Budget, room: Size) -> Iterator[tuple[str, list[Cell]]]:
    """A row that does not fit beside its header, as `Model: P-40; Flow > Max: 12`. Each part repeats its label."""
    label = SEPARATOR.join(row.label)
    lead = budget.abridge(label, room.tokens / 4)
    room = room.minus(budget.size(f"{lead}; "))
    texts: list[str] = []
    cells: list[Cell] = []
    used = Size()
    fields = [(each.column, each.cell) for each in (*row.labels, *row.values)]
    for index, (column, cell) in enumerate([([], row.group), *fields] if row.group else fields):
        name = f"{SEPARATOR.join(column)}: " if column else ""
        repeated = name if budget.size(name).within(room.share(0.5)) else ""
        for part in budget.cut(name[len(repeated) :] + _one_line(cell), room.minus(budget.size(repeated))):
            size = budget.size(text := repeated + part)
            if texts and not used.plus(size).within(room):
                yield "; ".join(texts), cells
                texts, cells, used = [lead] if lead and index >= len(row.label) else [], [], Size()
            texts, cells, used = [*texts, text], [*cells, cell], used.plus(size)
    yield "; ".join(texts), cells

"""A table as HTML, for the HTML export and for Markdown where cells span."""

from pagegate.exports.inlines import inline_html
from pagegate.schemas.document import Cell, Table


def table_html(table: Table, *, links: bool = True) -> str:
    """One `<table>`, a row to a line. A place that no cell covers gets an empty one, so columns stay in line."""
    starts = {(cell.row, cell.col): cell for cell in table.cells}
    covered = {
        (row, col)
        for cell in table.cells
        for row in range(cell.row, cell.row + cell.row_span)
        for col in range(cell.col, cell.col + cell.col_span)
    }
    lines = ["<table>"]
    for row in range(table.rows):
        places = ((row, col) for col in range(table.columns))
        cells = (_cell(starts[at], links) if at in starts else "" if at in covered else "<td></td>" for at in places)
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</table>"])


def _cell(cell: Cell, links: bool) -> str:
    tag = "td" if cell.role == "data" else "th"
    attributes = ' scope="row"' if cell.role == "row_header" else ""
    attributes += f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
    attributes += f' colspan="{cell.col_span}"' if cell.col_span > 1 else ""
    text = "<br>".join(inline_html(cell.text, cell.inlines if links else (), quote=False).splitlines())
    return f"<{tag}{attributes}>{text}</{tag}>"

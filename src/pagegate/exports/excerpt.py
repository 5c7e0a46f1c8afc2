"""The citation of a place in a file without pages: a picture of the cited text among its neighbours."""

import io
from collections.abc import Collection, Iterator
from html import escape

import pymupdf

from pagegate.schemas.document import Document, Element, Table
from pagegate.schemas.locator import Locator

WIDTH, HEIGHT, MARGIN = 620, 1400, 12
"""Points. The picture is cut where the text ends."""
NEIGHBOUR_CHARACTERS, CITED_CHARACTERS = 300, 3000
ROWS_AROUND, MOST_ROWS, MOST_COLUMNS = 2, 30, 10
STYLE = """body{font:10pt sans-serif;color:#666}h1{font-size:11pt;color:#000}table{border-collapse:collapse}
td{border:0.5pt solid #bbb;padding:2pt 4pt}.cited{color:#000;background-color:#dcebf8}"""


def place_of(element: Element, cell_ids: Collection[str] = ()) -> Locator:
    """An element's locator, narrowed to some of its cells."""
    cells = element.table.cells if element.table and cell_ids else []
    addresses = [cell.address for cell in cells if cell.address and cell.cell_id in cell_ids]
    narrowed = {"range": ":".join(dict.fromkeys([addresses[0], addresses[-1]]))} if addresses else {}
    return (element.locator or Locator()).model_copy(update=narrowed)


def draw_excerpt(document: Document, cited: list[Element], cell_ids: Collection[str], dpi: float) -> bytes:
    """A PNG. It is set anew from the elements, so it shows the place and the text, but not the file's own look."""
    names = {element.element_id for element in cited}
    shown = [element for element in document.elements if element.searchable or element.element_id in names]
    places = [index for index, element in enumerate(shown) if element.element_id in names]
    heading = " > ".join([f"{document.source.name}, {place_of(cited[0], cell_ids)}", *cited[0].heading_path])
    body = [f"<h1>{escape(heading)}</h1>"]
    for element in shown[max(0, places[0] - 1) : places[-1] + 2]:
        is_cited = element.element_id in names
        if element.table and is_cited:
            body += _table(element.table, cell_ids)
        else:
            limit = CITED_CHARACTERS if is_cited else NEIGHBOUR_CHARACTERS
            body.append(f"<p{_mark(is_cited)}>{_lines(element.text or f'[{element.type}]', limit)}</p>")
    story, buffer = pymupdf.Story("".join(body), STYLE), io.BytesIO()
    writer = pymupdf.DocumentWriter(buffer)
    _, filled = story.place((MARGIN, MARGIN, WIDTH - MARGIN, HEIGHT))
    story.draw(writer.begin_page((0, 0, max(WIDTH, min(filled[2], 2 * WIDTH)), min(filled[3], HEIGHT) + MARGIN)))
    writer.end_page()
    writer.close()
    return bytes(pymupdf.open("pdf", buffer.getvalue())[0].get_pixmap(dpi=round(dpi)).tobytes("png"))


def _table(table: Table, cell_ids: Collection[str]) -> Iterator[str]:
    """Its header, and the rows and columns round the cited cells."""
    cited = [cell for cell in table.cells if cell.cell_id in cell_ids]
    top, left = (max(0, cited[0].row - ROWS_AROUND), max(0, cited[0].col - MOST_COLUMNS + 2)) if cited else (0, 0)
    bottom = min(cited[-1].row + ROWS_AROUND, top + MOST_ROWS) if cited else MOST_ROWS
    columns = sorted({0, *range(left, min(table.columns, left + MOST_COLUMNS))})
    rows: dict[int, dict[int, str]] = {}
    for cell in table.cells:
        if top <= cell.row <= bottom or cell.role == "column_header":
            mark = _mark(cell.cell_id in cell_ids or not cited)
            rows.setdefault(cell.row, {})[cell.col] = f"<td{mark}>{_lines(cell.text, NEIGHBOUR_CHARACTERS)}</td>"
    yield "<table>"
    yield from (f"<tr>{''.join(row.get(col, '<td></td>') for col in columns)}</tr>" for row in rows.values())
    yield "</table>"


def _mark(is_cited: bool) -> str:
    return ' class="cited"' if is_cited else ""


def _lines(text: str, limit: int) -> str:
    return escape(text if len(text) <= limit else f"{text[:limit]}…").replace("\n", "<br>")

"""The table model that the metrics use, and the reader of gold tables in CSV."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pagegate.schemas.base import PagegateError

JOIN_LEFT, JOIN_UP = "<", "^"
"""In a CSV field by itself: this place belongs to the cell on its left, or to the one above."""
DELIMITERS = ",;\t"


@dataclass
class Cell:
    row: int
    col: int
    text: str
    role: str = "data"
    row_span: int = 1
    col_span: int = 1


@dataclass
class Grid:
    cells: list[Cell]
    """Row by row."""
    page: int | None = None

    @property
    def shape(self) -> tuple[int, int]:
        rows = max((cell.row + cell.row_span for cell in self.cells), default=0)
        return rows, max((cell.col + cell.col_span for cell in self.cells), default=0)

    @property
    def rows(self) -> list[list[Cell]]:
        """The cells by row. A spanning cell is listed in the row where it starts."""
        rows: list[list[Cell]] = [[] for _ in range(self.shape[0])]
        for cell in self.cells:
            rows[cell.row].append(cell)
        return rows

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells if cell.text)


def make_cells(rows: Sequence[Sequence[str]], header_rows: int, label_columns: int) -> list[Cell]:
    """Builds cells from rows with span marks. Raises ValueError if a span is not a rectangle."""
    owners: dict[tuple[int, int], Cell] = {}
    cells = []
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text in (JOIN_LEFT, JOIN_UP):
                cell = owners.get((r, c - 1) if text == JOIN_LEFT else (r - 1, c))
                if cell is None:
                    raise ValueError(f"row {r + 1}, column {c + 1}: {text} points out of the table")
                cell.row_span, cell.col_span = r - cell.row + 1, max(cell.col_span, c - cell.col + 1)
            else:
                role = "column_header" if r < header_rows else "row_header" if c < label_columns else "data"
                cell = Cell(r, c, text[1:] if text in (f"\\{JOIN_LEFT}", f"\\{JOIN_UP}") else text, role)
                cells.append(cell)
            owners[r, c] = cell
    for cell in cells:
        places = ((cell.row + r, cell.col + c) for r in range(cell.row_span) for c in range(cell.col_span))
        if any(owners.get(place) is not cell for place in places):
            raise ValueError(f"row {cell.row + 1}, column {cell.col + 1}: the merged cell is not a rectangle")
    return cells


def read_csv(path: Path, delimiter: str | None) -> list[list[str]]:
    """Returns the rows of a gold table, without the empty rows and columns that a spreadsheet leaves."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise PagegateError(f"{path} cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise PagegateError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    if text[:4].lower() == "sep=":
        delimiter, text = delimiter or text[4:5], "\n" + "".join(text.splitlines(keepends=True)[1:])
    lines = _split(path, text, delimiter or _delimiter(path, text))
    if not lines:
        raise PagegateError(f"{path} is empty. Key the table in, or remove its entry from the gold file.")
    width = max(len(row) for row in lines.values())
    for number, row in lines.items():
        if len(row) < width and any(any(other[len(row) :]) for other in lines.values()):
            raise PagegateError(
                f"{path}, line {number}: {len(row)} of {width} fields. The file must hold the table alone, "
                "with no title or notes, and a value that has a separator in it must be in quotes."
            )
    columns = [column for column in zip(*lines.values(), strict=False) if any(column)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if len(columns) > 2 and rows[0][0] and not any(rows[0][1:]):
        raise PagegateError(
            f"{path}, line {min(lines)}: {rows[0][0]!r} stands alone, like a title. Remove it, "
            f"or put {JOIN_LEFT} in the rest of its row if it is a cell across the table."
        )
    return rows


def _split(path: Path, text: str, delimiter: str) -> dict[int, list[str]]:
    """Returns the rows that hold something, by line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [" ".join(field.split()) for field in row]) for row in reader]
    except csv.Error as error:
        raise PagegateError(f"{path}, line {reader.line_num}: {error}.") from error
    return {number: row for number, row in rows if any(row)}


def _delimiter(path: Path, text: str) -> str:
    """Picks the delimiter that splits the most lines. Spreadsheets use semicolons where the decimal mark is a comma."""
    split = {each: sum(len(row) > 1 for row in _split(path, text, each).values()) for each in DELIMITERS}
    best = [each for each in DELIMITERS if split[each] == max(split.values())]
    if not split[best[0]] and text.strip():
        raise PagegateError(f"{path} has no comma, semicolon or tab. Give its `delimiter` in the gold file.")
    if split[best[0]] and len(best) > 1:
        raise PagegateError(
            f"{path} splits at both {best[0]!r} and {best[1]!r}. Give its `delimiter` in the gold file."
        )
    return best[0]

"""Tables drawn cell by cell, and parsed tables as plain rows."""

import pymupdf

RULES = ("boxed", "level", "outer", "none", "striped")
STOCK = [
    ["Part", "Location", "Count", "Price"],
    ["Drive belt", "North hall", "12", "18.50"],
    ["Inlet valve", "Yard", "140", "7.25"],
    ["Oil seal", "Workshop", "3", "0.90"],
    ["Flow meter", "Roof", "27", "1,240.00"],
]


def width_of(text, size=10, font="helv"):
    return pymupdf.get_text_length(text, font, size)


def put(sheet, x, y, text, align="left", size=10, font="helv", **options):
    """`x` is the text's left end, middle or right end."""
    share = {"left": 0, "centre": 0.5, "right": 1}[align]
    return sheet.text(x - share * width_of(text, size, font), y, text, size, font, **options) if text else sheet


def draw(sheet, x, y, rows, widths, rules="boxed", header=1, pad=4, right=()):
    """A cell's lines are parted by a newline. `right` names the columns set flush right. Returns the table's foot."""
    edges = [x + sum(widths[:count]) for count in range(len(widths) + 1)]
    top = y
    for r, row in enumerate(rows):
        height = 12 * max(text.count("\n") + 1 for text in row) + 2 * pad
        if rules == "striped" and r % 2 == 0:
            sheet.box(x, y, edges[-1], y + height, fill=(0.85, 0.9, 0.95))
        for c, text in enumerate(row):
            at, align = (edges[c + 1] - 5, "right") if c in right else (edges[c] + 5, "left")
            for n, line in enumerate(text.split("\n")):
                put(sheet, at, y + pad + 9 + 12 * n, line, align, font="hebo" if r < header else "helv")
        if rules in ("boxed", "level") or (rules == "outer" and r in (0, header)):
            sheet.rule(x, y, edges[-1], y)
        y += height
    if rules in ("boxed", "level", "outer"):
        sheet.rule(x, y, edges[-1], y)
    for edge in edges if rules == "boxed" else ():
        sheet.rule(edge, top, edge, y)
    return y


def tables_of(document):
    return [element.table for element in document.elements if element.table]


def rows_of(table):
    """A place that belongs to the cell on its left is "<", and to the one above "^"."""
    rows = [[None] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        for r in range(cell.row, cell.row + cell.row_span):
            for c in range(cell.col, cell.col + cell.col_span):
                assert rows[r][c] is None, "two cells overlap"
                rows[r][c] = "^" if r > cell.row else "<" if c > cell.col else cell.text
    return rows


def header_rows(table):
    return max((cell.row + cell.row_span for cell in table.cells if cell.role == "column_header"), default=0)


def flat(rows):
    return [[text.replace("\n", " ") for text in row] for row in rows]

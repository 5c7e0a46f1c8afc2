"""Tables and diagrams for the generated documents."""

from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Literal

from pagegate.evaluation.generated.book import Book
from pagegate.evaluation.generated.canvas import BLACK, Color, Face
from pagegate.evaluation.gold import CellPlace, GoldElement, GoldTable, Place
from pagegate.evaluation.grid import JOIN_LEFT, JOIN_UP, Cell, make_cells
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box

Ruling = Literal["grid", "rows", "three_rules", "stripes", "none"]
COLUMN_SLOTS = ("quantity", "id", "count", "price", "share", "figure", "alarm")
"""What fills each of the columns that phrases.yaml names."""
GREY: Color = (0.91, 0.92, 0.94)
PLACED_CELLS = 8
"""Of each table, this many have their boxes in the gold."""


@dataclass
class Content:
    rows: list[list[str]]
    header_rows: int = 1
    label_columns: int = 1


def plain_content(book: Book, rows: int, columns: int, *, gaps: bool = False) -> Content:
    words, random = book.words, book.random
    chosen = random.sample(list(zip(words.fixed("column"), COLUMN_SLOTS, strict=True)), columns - 1)
    parts = words.fixed("part")
    labels = random.sample(parts, rows) if rows <= len(parts) else [f"{words['part']} {n + 1}" for n in range(rows)]
    body = [[label.capitalize(), *(words[slot] for _, slot in chosen)] for label in labels]
    for row in random.sample(body, rows // 4 if gaps else 0):
        row[random.randrange(1, columns)] = ""
    return Content([[words["stub"], *(name for name, _ in chosen)], *body])


def merged_content(book: Book, *, row_spans: bool) -> Content:
    """Returns a table with a spanning header over a second header row.

    With `row_spans`, its first column spans rows.
    """
    words, random = book.words, book.random
    groups, subs = random.sample(words.fixed("group"), 2), words.fixed("sub")[: random.randint(2, 3)]
    upper = [words["stub"], *(text for group in groups for text in (group, *[JOIN_LEFT] * (len(subs) - 1)))]
    labels = random.sample(words.fixed("part"), random.choice((4, 6, 8)))
    body = [[label.capitalize(), *(words["figure"] for _ in subs * 2)] for label in labels]
    rows = [upper, [JOIN_UP, *subs * 2], *body]
    if not row_spans:
        return Content(rows, 2)
    areas = [text for area in random.sample(words.fixed("area"), len(body) // 2) for text in (area, JOIN_UP)]
    return Content([[area, *row] for area, row in zip(["Area", JOIN_UP, *areas], rows, strict=True)], 2, 2)


def caption(book: Book, label: str, number: int, slot: str) -> None:
    text = f"{book.words[label]} {number}. {book.words.fresh(slot)}"
    face = replace(book.body, size=book.style.size * 0.92)
    book.add(ElementType.CAPTION, text, book.lines(text, face, book.x, book.width))


class Table:
    """Sets a table at the book's current height. One that is too long for a page goes on over the next."""

    def __init__(self, book: Book, content: Content, ruling: Ruling) -> None:
        self.book, self.content, self.ruling = book, content, ruling
        self.cells = make_cells(content.rows, content.header_rows, content.label_columns)
        self.right_aligned = book.random.random() < 0.6
        self.size = book.style.size * book.random.choice((0.9, 1))
        widths = self._natural_widths()
        self.size *= (shrink := min(1, book.width / sum(widths)))
        stretch = book.width / sum(widths) if book.random.random() < 0.5 else shrink
        self.edges = list(accumulate((width * stretch for width in widths), initial=0.0))
        self.height = self.size * book.random.uniform(1.55, 2.0)
        self.placed: dict[tuple[int, int], Place] = {}

    def _face(self, cell: Cell) -> Face:
        return replace(self.book.bold if cell.role == "column_header" else self.book.body, size=self.size)

    def _natural_widths(self) -> list[float]:
        widths = [0.0] * len(self.content.rows[0])
        for cell in self.cells:
            for col in range(cell.col, cell.col + cell.col_span):
                widths[col] = max(widths[col], self._face(cell).width(cell.text) / cell.col_span + 2 * self.size)
        return widths

    def set(self, *, captioned: bool = True, repeat_header: bool = True) -> None:
        book, rows, head = self.book, len(self.content.rows), self.content.header_rows
        book.space(0.9)
        whole = rows * self.height + 3 * book.pitch
        book.ensure_room(whole if whole < book.bottom - book.top else 8 * self.height)
        if captioned:
            caption(book, "table", len(book.tables) + 1, "caption")
            book.y += 0.3 * book.pitch
        places, start = [], head
        while start < rows:
            header = list(range(head)) if repeat_header or start == head else []
            book.ensure_room((len(header) + 1) * self.height + 1)
            end = min(rows, start + int((book.bottom - book.y) / self.height) - len(header))
            places.append(self._part([*header, *range(start, end)]))
            start = end
        self._record(places)
        book.hazard = ""
        book.space(1.1)

    def _part(self, rows: list[int]) -> Place:
        book = self.book
        tops = {row: book.y + index * self.height for index, row in enumerate(rows)}
        whole = Box(book.x, book.y, book.x + self.edges[-1], book.y + len(rows) * self.height)
        if self.ruling == "stripes":
            for top in list(tops.values())[::2]:
                book.canvas.rectangle(whole._replace(y0=top, y1=top + self.height), fill=GREY)
        rules, inks = [], []
        for cell in (cell for cell in self.cells if cell.row in tops):
            left, right, top = self.edges[cell.col], self.edges[cell.col + cell.col_span], tops[cell.row]
            box = Box(book.x + left, top, book.x + right, top + cell.row_span * self.height)
            rules += self._rules(cell, box)
            if cell.text:
                inks.append(self._text(cell, box))
                self.placed.setdefault((cell.row, cell.col), book.place(inks[-1]))
        if self.ruling in ("grid", "rows", "three_rules"):
            rules += [whole._replace(y1=whole.y0), whole._replace(y0=whole.y1)]
            book.canvas.rules(rules, color=book.style.ink)
        book.y = whole.y1
        return book.place(Box.around(inks) if self.ruling == "none" else whole)

    def _rules(self, cell: Cell, box: Box) -> list[Box]:
        under = box._replace(y0=box.y1)
        if self.ruling == "grid":
            return [under, box._replace(x1=box.x0), box._replace(x0=box.x1)]
        if self.ruling == "rows" or cell.row + cell.row_span == self.content.header_rows:
            return [under]
        return [under.padded(-self.size / 2, 0)] if cell.col_span > 1 else []

    def _text(self, cell: Cell, box: Box) -> Box:
        face, pad = self._face(cell), 0.6 * self.size
        width = face.width(cell.text)
        right = self.right_aligned and cell.col >= self.content.label_columns
        x = box.cx - width / 2 if cell.col_span > 1 else box.x1 - pad - width if right else box.x0 + pad
        # Only a drawn cell shows which rows it spans. Elsewhere a label stands in the first of its rows.
        middle = box.cy if self.ruling in ("grid", "rows") or cell.role == "column_header" else box.y0 + self.height / 2
        return self.book.canvas.text(x, middle - self.size / 2, cell.text, face)

    def _record(self, places: list[Place]) -> None:
        book, content = self.book, self.content
        name = f"table-{len(book.tables) + 1}.csv"
        book.tables[name] = content.rows
        sample = sorted(book.random.sample(sorted(self.placed), PLACED_CELLS))
        cells = [CellPlace(row=row, col=col, **dict(self.placed[row, col])) for row, col in sample]
        table = GoldTable(csv=name, header_rows=content.header_rows, label_columns=content.label_columns, cells=cells)
        book.elements.append(GoldElement(type=ElementType.TABLE, **dict(places[0]), continues=places[1:], table=table))
        values = [cell for cell in self.cells if cell.role == "data" and cell.text]
        for _, on_page in groupby(values, lambda cell: self.placed[cell.row, cell.col].page):
            cell = book.random.choice(list(on_page))
            labels = content.rows[cell.row][content.label_columns - 1], content.rows[content.header_rows - 1][cell.col]
            book.ask(cell.text, self.placed[cell.row, cell.col], *labels, book.hazard)


def diagram(book: Book, number: int) -> None:
    """Draws labelled boxes and the pipes between them, with a caption beneath."""
    random, canvas, face = book.random, book.canvas, replace(book.body, size=book.style.size * 0.9)
    across, down = random.choice(((3, 1), (3, 2), (2, 2)))
    cell_width, cell_height = book.width * 0.9 / across, random.uniform(70, 95)
    book.space(1)
    book.ensure_room(down * cell_height + 3 * book.pitch)
    boxes, labels = list[Box](), []
    for index, part in enumerate(random.sample(book.words.fixed("part"), across * down)):
        x = book.x + book.width * 0.05 + index % across * cell_width
        y = book.y + index // across * cell_height + random.uniform(0, 16)
        box = Box(x + cell_width * 0.14, y, x + cell_width * 0.86, y + 42)
        if index % 3 == 1:
            canvas.document[-1].draw_oval(tuple(box), color=BLACK, fill=GREY)
        else:
            canvas.rectangle(box, BLACK, random.choice((None, GREY)), 1)
        for line, text in enumerate((part.capitalize(), book.words["id"])):
            canvas.text(box.cx - face.width(text) / 2, box.cy + (line * 1.2 - 1.1) * face.size, text, face)
            labels.append(text)
        book.phrases.append(" ".join(labels[-2:]))
        if index % across:
            tip = box.x0, box.cy
            heads = [Box(box.x0 - 6, box.cy + side, *tip) for side in (-4, 4)]
            canvas.rules([Box(boxes[-1].x1, boxes[-1].cy, *tip), *heads], 1)
        elif index:
            canvas.rules([Box(box.cx, boxes[-across].y1, box.cx, box.y0)], 1)
        boxes.append(box)
    whole = Box.around(boxes)
    book.add(ElementType.FIGURE, "\n".join(labels), whole)
    book.ask(labels[1], book.place(whole))
    book.y = whole.y1 + book.pitch
    caption(book, "picture", number, "drawing")
    book.space(1)

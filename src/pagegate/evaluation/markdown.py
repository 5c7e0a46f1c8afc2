"""Another parser's Markdown, read for scoring. Pipe tables and HTML tables both count."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

from pagegate.evaluation.grid import Cell, Grid
from pagegate.evaluation.output import Output, Passage, plain
from pagegate.schemas.document import ElementType

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {"p", "li", "div", "pre", "blockquote", "caption", "figcaption", "ol", "ul"}
LONGEST_SPAN = 1000
"""As in HTML."""


def from_markdown(markdown: str) -> Output:
    reader = _Reader()
    reader.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))
    reader.close()
    reader.end_table()
    reader.end_block()
    return reader.output


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.output = Output()
        self.text, self.type = "", ElementType.PARAGRAPH
        self.numbers: list[int | None] = []
        """The next number of each open list."""
        self.cells: list[Cell] = []
        self.taken: set[tuple[int, int]] = set()
        self.row, self.depth = -1, 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: int(value) for name, value in attrs if value and value.isdecimal()}
        if tag == "table":
            self.end_block()
            self.depth += 1
        elif self.depth == 1 and tag == "tr":
            self.row += 1
        elif self.depth == 1 and tag in ("td", "th"):
            down, across = (min(given.get(name) or 1, LONGEST_SPAN) for name in ("rowspan", "colspan"))
            self._start_cell(tag, down, across)
        elif (self.depth and tag in BLOCKS | {"td", "th"}) or tag == "br":
            self.handle_data(" ")
        elif tag in BLOCKS:
            self._start_block(tag, given.get("start", 1))

    def _start_block(self, tag: str, start: int) -> None:
        if tag != "p" or not self.text.strip().removesuffix(".").isdecimal():
            self.end_block()
        self.type = ElementType.HEADING if tag in HEADINGS else ElementType.PARAGRAPH
        if tag in ("ol", "ul"):
            self.numbers.append(start if tag == "ol" else None)
        elif tag == "li" and self.numbers and (number := self.numbers[-1]) is not None:
            self.text, self.numbers[-1] = f"{number}. ", number + 1

    def _start_cell(self, tag: str, down: int, across: int) -> None:
        row = self.row = max(self.row, 0)
        col = self.cells[-1].col if self.cells and self.cells[-1].row == row else 0
        while (row, col) in self.taken:
            col += 1
        self.taken |= {(row + r, col + c) for r in range(down) for c in range(across)}
        self.cells.append(Cell(row, col, "", "column_header" if tag == "th" else "data", down, across))

    def handle_endtag(self, tag: str) -> None:
        if tag == "table" and self.depth:
            self.depth -= 1
            if not self.depth:
                self.end_table()
        elif tag in BLOCKS and not self.depth:
            self.end_block()
            if tag in ("ol", "ul") and self.numbers:
                self.numbers.pop()

    def handle_data(self, data: str) -> None:
        if self.cells:
            self.cells[-1].text += data
        else:
            self.text += data

    def end_block(self) -> None:
        if text := plain(self.text):
            self.output.passages.append(Passage(self.type, text))
        self.text, self.type = "", ElementType.PARAGRAPH

    def end_table(self) -> None:
        cells, self.cells, self.taken, self.row = self.cells, [], set(), -1
        for cell in cells:
            cell.text = plain(cell.text)
        # A pipe table must have a header row, so a parser that found none writes an empty one.
        if not any(cell.text or cell.row_span > 1 for cell in cells if cell.row == 0):
            cells = [cell for cell in cells if cell.row]
            for cell in cells:
                cell.row -= 1
        body = {cell.row for cell in cells if cell.role == "data" and cell.text}
        header_rows = max(min(body, default=1), 1)
        for cell in cells:
            labels_row = cell.role == "column_header"
            cell.role = "column_header" if cell.row < header_rows else "row_header" if labels_row else "data"
        if cells:
            self.end_block()
            self.output.grids.append(Grid(cells))
            self.output.passages.append(Passage(ElementType.TABLE, self.output.grids[-1].text))

"""Reads Excel workbooks (XLSX): the visible cells of the visible sheets, as they are displayed."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from lxml import etree

from pagegate.processors.formats.backend import Member
from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.drawings import GRAPHICS, graphic_blocks, plain_text
from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.package import MC, TRUE, Package, R, Xml, child, descendant, integer, local_name, texts
from pagegate.processors.formats.sheets.cells import (
    CellStyle,
    position,
    read_styles,
    rich_text,
    shown_cells,
    unescaped,
)
from pagegate.processors.formats.sheets.regions import Sheet, column_letters, mark_titles
from pagegate.processors.formats.tables import check_cells
from pagegate.schemas.document import ANNOTATION, STRUCK, ElementType
from pagegate.schemas.locator import Locator

LAST_COLUMN = 16_384
FORMULA = re.compile(rb"<(?:\w+:)?c(?: [^>]*)?>\s*<(?:\w+:)?f\b[^<]*(?:</[\w:]+>)?\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?")
"""A cell with a formula, and the value saved for it. A formula that gives text may rightly have none."""
MARGINS = {"oddHeader": ElementType.HEADER, "oddFooter": ElementType.FOOTER}
MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K.{6}|\d+#?|.)')
"""A font, a colour, a size, a place or a field."""
MARGIN_TEXT = {"&&": "&", "&L": " ", "&C": " ", "&R": " "}
CHUNK, CUT = 4 << 20, 16
"""Bytes searched at once, and those at their end in which a cell may have been cut."""


class Workbook(Package):
    @cached_property
    def _book(self) -> Xml:
        return self.xml(self.main_part)

    def _sheets(self, visible: bool = True) -> Iterator[tuple[str, str]]:
        """Yields the name and the part of each visible sheet, or of each hidden one."""
        for each in self._book.iter("{*}sheet"):
            if (each.get("state", "visible") == "visible") == visible:
                yield each.get("name", ""), self.target(self.main_part, each.get(R + "id"))

    def estimated_memory_mb(self) -> int:
        return 2 * super().estimated_memory_mb()

    def picture_names(self) -> list[str]:
        drawings = (drawing for _, part in self._sheets() for drawing in self.related(part, "drawing"))
        return [name for drawing in drawings for name in self.related(drawing, "image")]

    def members(self) -> Iterator[Member]:
        return self.embedded(part for _, part in self._sheets())

    def needs_converter(self) -> str | None:
        """Detects formulas that were never computed. Libraries save them with no value, or all with 0."""
        values: set[bytes] = set()
        for _, part in self._sheets():
            with self.open(part) as stream:
                while chunk := stream.read(CHUNK):
                    if b"<f" in chunk or b":f" in chunk:
                        found = (each for each in FORMULA.finditer(chunk) if b't="str"' not in each[0])
                        values |= {(each[1] or b"")[:2] for each in found if each.end() < len(chunk) - CUT}
        postponed = values == {b"0"} and descendant(self._book, "{*}calcPr").get("fullCalcOnLoad") in TRUE
        return "has formulas that were saved without their values" if postponed or b"" in values else None

    def read(self) -> Content:
        content, cells = Content(), 0
        strings = [
            rich_text(each) for each in self._stream(next(self.related(self.main_part, "sharedStrings"), ""), "si")
        ]
        from_1904 = descendant(self._book, "{*}workbookPr").get("date1904") in TRUE
        styles, sheets = read_styles(self.related_xml(self.main_part, "styles"), from_1904), list(self._sheets())
        for name, part in sheets:
            sheet = Sheet(name, self.limits, cells=cells)
            apart = self._fill(sheet, part, strings, styles, content)
            content.source_texts += ["\t".join(row.values()) for _, row in sheet.rows]
            blocks = sheet.blocks()
            # The only sheet's name says nothing if it is still the default, such as Sheet1.
            named = len(sheets) > 1 or not re.fullmatch(r"[^\W\d]+ ?1|Sheet", name)
            mark_titles(blocks, 1 + named)
            blocks += [*apart, *self._drawings(name, part), *self._comments(sheet, part)]
            if blocks and named:
                content.blocks.append(Block(ElementType.HEADING, clean(name), Locator(sheet=name), level=1))
            content.blocks += blocks
            cells = sheet.cells
        if hidden := len(list(self._sheets(visible=False))):
            content.causes["hidden_sheets"] = hidden
        return content

    def _stream(self, part: str, *names: str) -> Iterator[Xml]:
        """Yields the named elements of a part one at a time, and frees each after use."""
        if not self.open(part).read(1):
            return
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(self.open(part), tag=tags, resolve_entities=False, remove_comments=True):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]

    def _fill(
        self, sheet: Sheet, part: str, strings: list[str], styles: dict[str | None, CellStyle], content: Content
    ) -> list[Block]:
        """Fills `sheet` with the part's cells.

        Returns the blocks that are not searchable: struck cells, header and footer.
        """
        index, count, apart = -1, sheet.cells, []
        hidden_cells: dict[tuple[int, int], str] = {}
        on_white = not any(each.kind in ("table", "pivotTable", "image") for each in self.relationships(part).values())
        for node in self._stream(part, "row", "col", "mergeCell", *MARGINS):
            kind, hidden = local_name(node), node.get("hidden") in TRUE
            if kind == "row":
                index = integer(node.get("r"), index + 2) - 1
                hidden, cells = hidden or node.get("ht") == "0", {}
                for col, text, style in shown_cells(node, strings, styles):
                    if hidden or col in sheet.hidden_columns or (style.white and on_white):
                        content.causes["hidden"] += len(text)
                        if not (style.white or style.struck):
                            hidden_cells[index, col] = text
                    elif style.struck:
                        place = Locator(sheet=sheet.name, range=f"{column_letters(col)}{index + 1}")
                        apart.append(Block(ElementType.PARAGRAPH, text, place, STRUCK, searchable=False))
                    else:
                        cells[col] = text
                        if style.bold:
                            sheet.bold.add((index, col))
                if hidden:
                    sheet.hidden_rows.append(index)
                elif cells:
                    sheet.rows.append((index, cells))
                    check_cells(count := count + len(cells), self.limits)
            elif kind in MARGINS:
                if text := clean(
                    MARGIN_CODE.sub(lambda code: MARGIN_TEXT.get(code[0], ""), unescaped(node.text or ""))
                ):
                    apart.append(Block(MARGINS[kind], text, Locator(sheet=sheet.name), searchable=False))
            elif kind == "mergeCell":
                first, _, last = node.get("ref", "").partition(":")
                sheet.merged[position(first)] = position(last or first)
            elif hidden or node.get("width") == "0":
                sheet.hidden_columns.update(
                    range(integer(node.get("min"), 1) - 1, min(integer(node.get("max")), LAST_COLUMN))
                )
        _drop_covered_values(sheet)
        _show_partly_hidden_merges(sheet, hidden_cells, content)
        return apart

    def _drawings(self, name: str, part: str) -> Iterator[Block]:
        """Yields the sheet's pictures, charts and text boxes, from the top down."""
        for drawing in self.related(part, "drawing"):
            root = self.xml(drawing)
            etree.strip_elements(root, MC + "Fallback")
            corners = [
                ([integer(child(descendant(a, "{*}from"), f"{{*}}{n}").text) for n in ("row", "col")], a) for a in root
            ]
            for (row, col), anchor in sorted(corners, key=lambda pair: pair[0]):
                place = Locator(sheet=name, range=f"{column_letters(col % LAST_COLUMN)}{row + 1}")
                about = descendant(anchor, "{*}cNvPr")
                for node in anchor.iter("{*}txBody", *GRAPHICS) if about.get("hidden") not in TRUE else ():
                    if node.tag in GRAPHICS:
                        yield from graphic_blocks(self, drawing, node, place, about.get("descr"))
                    elif text := plain_text(node):
                        yield Block(ElementType.PARAGRAPH, text, place)

    def _comments(self, sheet: Sheet, part: str) -> Iterator[Block]:
        """Yields the sheet's comments. Excel repeats each thread as a legacy note, which is skipped."""
        threads = list(self.related_xml(part, "threadedComment").iter("{*}threadedComment"))
        threaded, hidden_rows = {each.get("ref") for each in threads}, set(sheet.hidden_rows)
        notes = (
            each for each in self.related_xml(part, "comments").iter("{*}comment") if each.get("ref") not in threaded
        )
        for each in sorted(chain(threads, notes), key=lambda each: position(each.get("ref", ""))):
            row, col = position(each.get("ref", ""))
            text = clean("".join(texts(each, "{*}t", "{*}text")))
            if text and row not in hidden_rows and col not in sheet.hidden_columns:
                place = Locator(sheet=sheet.name, range=each.get("ref"), story="comments")
                yield Block(ElementType.PARAGRAPH, text, place, ANNOTATION)


def _show_partly_hidden_merges(sheet: Sheet, hidden_cells: dict[tuple[int, int], str], content: Content) -> None:
    """Moves the value of a merged range whose first cell is hidden to its first visible cell, where Excel shows it."""
    rows, hidden_rows = dict(sheet.rows), set(sheet.hidden_rows)
    for first in hidden_cells.keys() & sheet.merged.keys():
        last = sheet.merged[first]
        row = next((each for each in range(first[0], last[0] + 1) if each not in hidden_rows), None)
        col = next((each for each in range(first[1], last[1] + 1) if each not in sheet.hidden_columns), None)
        if row is not None and col is not None:
            rows[row] = dict(sorted({**rows.get(row, {}), col: hidden_cells[first]}.items()))
            sheet.merged[row, col] = last
            content.causes["hidden"] -= len(hidden_cells[first])
    sheet.rows = sorted(rows.items()) if len(rows) > len(sheet.rows) else list(rows.items())


def _drop_covered_values(sheet: Sheet) -> None:
    """Drops the values that lie under a merged cell, where nobody sees them."""
    waiting = sorted(sheet.merged.items(), reverse=True)
    covering: list[tuple[tuple[int, int], tuple[int, int]]] = []
    for index, cells in sheet.rows if waiting else ():
        while waiting and waiting[-1][0][0] <= index:
            covering.append(waiting.pop())
        covering = [each for each in covering if each[1][0] >= index]
        for first, last in covering:
            for col in range(first[1] + (first[0] == index), min(last[1], max(cells, default=0)) + 1):
                cells.pop(col, None)
    sheet.rows = [row for row in sheet.rows if row[1]]

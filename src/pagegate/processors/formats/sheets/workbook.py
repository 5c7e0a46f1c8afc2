"""Excel workbooks (XLSX): the visible cells of the visible sheets, as they are formatted."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from lxml import etree

from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.drawings import GRAPHICS, graphic_blocks, plain_text
from pagegate.processors.formats.inline import Format, Paragraph, clean
from pagegate.processors.formats.package import MC, NOTHING, Package, R, Xml, child, descendant, integer, local, texts
from pagegate.processors.formats.sheets.number_formats import BUILT_IN, NumberFormat, formatter
from pagegate.processors.formats.sheets.regions import Sheet, column_letters, mark_titles
from pagegate.processors.formats.tables import check_cells
from pagegate.schemas.document import ANNOTATION, STRUCK, ElementType
from pagegate.schemas.locator import Locator

TRUE = ("1", "true")
LAST_COLUMN = 16_384
ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
ESCAPED = re.compile(r"_x([0-9A-Ca-cE-Fe-f][0-9A-Fa-f]{3})_")
UNCOMPUTED = re.compile(rb'<c(?![^>]*t="(?:str|inlineStr)")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
"""A formula with no saved value, as programs other than spreadsheets write it."""
CHUNK = 4 << 20


class CellStyle(NamedTuple):
    shows: NumberFormat
    bold: bool = False
    struck: bool = False


@cache
def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:3]))) - 1


def position(address: str) -> tuple[int, int]:
    """The row and the column of an address such as B4, from 0."""
    found = ADDRESS.match(address.upper())
    return (int(found[2]) - 1, column_index(found[1])) if found else (0, 0)


class Workbook(Package):
    @cached_property
    def _book(self) -> Xml:
        return self.xml(self.main_part)

    def _sheets(self, visible: bool = True) -> Iterator[tuple[str, str]]:
        """The name and the part of each."""
        for each in self._book.iter("{*}sheet"):
            if (each.get("state", "visible") == "visible") == visible:
                yield each.get("name", ""), self.target(self.main_part, each.get(R + "id"))

    def bulk(self) -> int:
        return 2 * super().bulk()

    def picture_names(self) -> list[str]:
        drawings = (drawing for _, part in self._sheets() for drawing in self.related(part, "drawing"))
        return [name for drawing in drawings for name in self.related(drawing, "image")]

    def needs_converter(self) -> str | None:
        for _, part in self._sheets():
            with self.open(part) as stream:
                while chunk := stream.read(CHUNK):
                    if b"<f" in chunk and UNCOMPUTED.search(chunk):
                        return "has formulas that were saved without their values"
        return None

    def read(self) -> Content:
        content, cells = Content(), 0
        strings = [
            _rich_text(each) for each in self._stream(next(self.related(self.main_part, "sharedStrings"), ""), "si")
        ]
        styles, sheets = self._styles(), list(self._sheets())
        for name, part in sheets:
            sheet = Sheet(name, self.limits, cells=cells)
            struck = self._fill(sheet, part, strings, styles, content)
            content.source_texts += ["\t".join(row.values()) for _, row in sheet.rows]
            blocks = sheet.blocks()
            # The only sheet's name says nothing if it is still the default, such as Sheet1.
            named = len(sheets) > 1 or not re.fullmatch(r"[^\W\d]+ ?1|Sheet", name)
            mark_titles(blocks, 1 + named)
            blocks += [*struck, *self._drawings(name, part), *self._comments(sheet, part)]
            if blocks and named:
                content.blocks.append(Block(ElementType.HEADING, clean(name), Locator(sheet=name), level=1))
            content.blocks += blocks
            cells = sheet.cells
        if hidden := len(list(self._sheets(visible=False))):
            content.causes["hidden_sheets"] = hidden
        return content

    def _stream(self, part: str, *names: str) -> Iterator[Xml]:
        """Elements one at a time, each freed once it has been used."""
        if not self.open(part).read(1):
            return
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(self.open(part), tag=tags, resolve_entities=False, remove_comments=True):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]

    def _styles(self) -> dict[str | None, CellStyle]:
        root = self.related_xml(self.main_part, "styles")
        from_1904 = descendant(self._book, "{*}workbookPr").get("date1904") in TRUE
        codes = BUILT_IN | {integer(e.get("numFmtId")): e.get("formatCode", "") for e in child(root, "{*}numFmts")}
        fonts = dict(enumerate(map(_font, child(root, "{*}fonts").iter("{*}font"))))
        styles: dict[str | None, CellStyle] = {}
        for index, each in enumerate(child(root, "{*}cellXfs").iter("{*}xf")):
            font = fonts.get(integer(each.get("fontId")), Format())
            shows = formatter(codes.get(integer(each.get("numFmtId")), "General"), from_1904)
            styles[str(index)] = CellStyle(shows, font.bold, font.struck)
        return styles | {None: styles.get("0", CellStyle(formatter("General")))}

    def _fill(
        self, sheet: Sheet, part: str, strings: list[str], styles: dict[str | None, CellStyle], content: Content
    ) -> list[Block]:
        """Reads a sheet's cells into it, and returns those that are struck through."""
        index, count, struck = -1, sheet.cells, []
        for node in self._stream(part, "row", "col", "mergeCell"):
            kind, hidden = local(node), node.get("hidden") in TRUE
            if kind == "row":
                index = integer(node.get("r"), index + 2) - 1
                hidden, cells = hidden or node.get("ht") == "0", {}
                for col, text, style in _cells(node, strings, styles):
                    if hidden or col in sheet.hidden_columns:
                        content.causes["hidden"] += len(text)
                    elif style.struck:
                        place = Locator(sheet=sheet.name, range=f"{column_letters(col)}{index + 1}")
                        struck.append(Block(ElementType.PARAGRAPH, text, place, STRUCK, searchable=False))
                    else:
                        cells[col] = text
                        if style.bold:
                            sheet.bold.add((index, col))
                if hidden:
                    sheet.hidden_rows.append(index)
                elif cells:
                    sheet.rows.append((index, cells))
                    check_cells(count := count + len(cells), self.limits)
            elif kind == "mergeCell":
                first, _, last = node.get("ref", "").partition(":")
                sheet.merged[position(first)] = position(last or first)
            elif hidden or node.get("width") == "0":
                sheet.hidden_columns.update(
                    range(integer(node.get("min"), 1) - 1, min(integer(node.get("max")), LAST_COLUMN))
                )
        _uncover(sheet)
        return struck

    def _drawings(self, name: str, part: str) -> Iterator[Block]:
        """Pictures, charts and text boxes, from the top of the sheet down."""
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
        """A thread of comments is repeated as an old-style note, for programs that know no threads."""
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


def _cells(row: Xml, strings: list[str], styles: dict[str | None, CellStyle]) -> Iterator[tuple[int, str, CellStyle]]:
    col, usual = -1, styles[None]
    for cell in row:
        address = cell.get("r")
        col = column_index(address.rstrip("0123456789")) if address else col + 1
        if not len(cell):
            continue
        kind, style, value = cell.get("t"), styles.get(cell.get("s"), usual), cell[-1]
        if not value.tag.endswith("}v"):
            value = child(cell, "{*}v")
        stored = value.text
        if kind == "inlineStr":
            text = style.shows.text(_rich_text(child(cell, "{*}is")))
        elif not stored:
            continue
        elif kind is None or kind == "n":
            text = style.shows.number(stored)
        elif kind == "s":
            text = style.shows.text(strings[int(stored)])
        elif kind == "b":
            text = "TRUE" if stored in TRUE else "FALSE"
        else:
            text = stored.removesuffix("T00:00:00") if kind == "d" else style.shows.text(clean(_unescaped(stored)))
        if text := text.strip():
            yield col, text, style


def _uncover(sheet: Sheet) -> None:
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


def _font(font: Xml) -> Format:
    given = {local(each): each.get("val", "1") for each in font}
    shift = {"superscript": 1, "subscript": -1}.get(given.get("vertAlign", ""), 0)
    return Format(bold=given.get("b") in TRUE, struck=given.get("strike") in TRUE, shift=shift)


def _rich_text(item: Xml) -> str:
    """Without its phonetic guides and what is struck through."""
    if len(item) == 1 and not len(item[0]):
        return clean(_unescaped(item[0].text or ""))
    paragraph = Paragraph()
    for each in item.iterchildren("{*}t", "{*}r"):
        text = each if local(each) == "t" else child(each, "{*}t")
        if text is not NOTHING:
            paragraph.add(_unescaped(text.text or ""), _font(child(each, "{*}rPr")))
    return clean("".join(paragraph.pieces))


def _unescaped(text: str) -> str:
    return ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text

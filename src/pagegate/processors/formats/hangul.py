"""Reads Hangul word processor files in the open format (HWPX, KS X 6101)."""

import re
from collections import Counter, defaultdict

from pagegate.processors.formats.blocks import Block, Content, flat_text
from pagegate.processors.formats.counters import counter
from pagegate.processors.formats.inline import PLAIN, Paragraph, RunFormat, bullet, clean
from pagegate.processors.formats.package import NOTHING, Package, Xml, child, descendant, integer, local_name
from pagegate.processors.formats.pictures import figure
from pagegate.processors.formats.roles import LONGEST_HEADING
from pagegate.processors.formats.tables import DeclaredCell, table_blocks
from pagegate.processors.refusal import NEEDS_PASSWORD, RefusedError
from pagegate.schemas.document import ANNOTATION, ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.reasons import ReasonCode

SECTION = re.compile(r"contents/section(\d+)\.xml")
COUNTERS = {
    "CIRCLED_DIGIT": "decimalEnclosedCircle", "ROMAN_CAPITAL": "upperRoman", "ROMAN_SMALL": "lowerRoman",
    "LATIN_CAPITAL": "upperLetter", "LATIN_SMALL": "lowerLetter", "HANGUL_SYLLABLE": "ganada",
    "CIRCLED_HANGUL_SYLLABLE": "circledHangul", "HANGUL_JAMO": "chosung", "IDEOGRAPH": "chineseCounting",
}  # fmt: skip
CHARACTERS = {"tab": "\t", "lineBreak": "\n", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
MARGINS = {"header": ElementType.HEADER, "footer": ElementType.FOOTER}
STRIKES = ("SOLID", "DASH", "DOT", "DASH_DOT", "DASH_DOT_DOT", "LONG_DASH", "DOUBLE_SLIM")


class Hangul(Package):
    def inspect(self) -> int:
        if b"encryption-data" in self.unpack("META-INF/manifest.xml"):
            raise RefusedError(ReasonCode.ENCRYPTED, NEEDS_PASSWORD)
        return super().inspect()

    def picture_names(self) -> list[str]:
        return [name for name in self.parts if name.startswith("bindata/")]

    def read(self) -> Content:
        reader = HangulReader(self)
        for _, part in sorted((int(found[1]), name) for name in self.parts if (found := SECTION.fullmatch(name))):
            reader.read_section(self.xml(part))
        return reader.content


class HangulReader:
    def __init__(self, package: Hangul) -> None:
        self.content, self._limits = Content(), package.limits
        header = package.xml("Contents/header.xml")
        self._formats = {each.get("id"): _format(each) for each in header.iter("{*}charPr")}
        self._heads = {each.get("id"): descendant(each, "{*}heading") for each in header.iter("{*}paraPr")}
        self._numberings = {each.get("id"): each for each in header.iter("{*}numbering")}
        self._bullets = {each.get("id"): each.get("char", "") for each in header.iter("{*}bullet")}
        self._files = {
            e.get("id"): e.get("href", "").lower() for e in package.xml("Contents/content.hpf").iter("{*}item")
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._notes: Counter[str] = Counter()
        self._outline: str | None = None
        self._locator = Locator(paragraph=0)
        self._deleting = False

    def read_section(self, section: Xml) -> None:
        self.content.source_texts += map(_text, section.iter("{*}t"))
        self._outline = descendant(section, "{*}secPr").get("outlineShapeIDRef")
        for node in section:
            self._locator = Locator(paragraph=(self._locator.paragraph or 0) + 1)
            self.content.blocks += self._blocks(node)

    def _blocks(self, node: Xml) -> list[Block]:
        """Returns the blocks of a paragraph, a table, or any node that contains them."""
        match local_name(node):
            case "p":
                return self._paragraph(node)
            case "tbl":
                return self._table(node)
            case "img":
                return [figure(self._files.get(node.get("binaryItemIDRef"), ""), self._locator, None)]
            case "caption":
                lines = [block for each in node for block in self._blocks(each)]
                for line in lines:
                    line.type = ElementType.CAPTION if line.type is ElementType.PARAGRAPH else line.type
                return lines
            case "switch":
                self.content.omit("".join(_text(text) for other in list(node)[1:] for text in other.iter("{*}t")))
                return self._blocks(node[0]) if len(node) else []
            case _:
                return [block for each in node for block in self._blocks(each)]

    def _paragraph(self, node: Xml) -> list[Block]:
        paragraph = Paragraph()
        for run in node.iterchildren("{*}run"):
            for each in run:
                for item in each if local_name(each) == "ctrl" else [each]:
                    self._inline(item, paragraph, self._formats.get(run.get("charPrIDRef"), PLAIN))
        head = self._heads.get(node.get("paraPrIDRef"), NOTHING)
        kind, depth, text = head.get("type", "NONE"), integer(head.get("level")) + 1, clean("".join(paragraph.pieces))
        if kind == "NONE" or not text:
            return paragraph.blocks(self._locator)
        if kind == "BULLET":
            label = bullet(self._bullets.get(head.get("idRef"), ""))
        else:
            label = self._next_number(self._outline if kind == "OUTLINE" else head.get("idRef"), depth)
        blocks = paragraph.blocks(self._locator, label=label)
        heading = kind == "OUTLINE" and len(text) <= LONGEST_HEADING and not text.endswith(".")
        blocks[0].type, blocks[0].level = ElementType.HEADING if heading else ElementType.LIST_ITEM, depth
        blocks[0].role = None if heading else "bullet" if kind == "BULLET" else "step"
        return blocks

    def _inline(self, node: Xml, paragraph: Paragraph, form: RunFormat) -> None:
        match name := local_name(node):
            case "t":
                self._add(node.text, paragraph, form)
                for mark in node:
                    self._deleting = {"deleteBegin": True, "deleteEnd": False}.get(local_name(mark), self._deleting)
                    self._add(CHARACTERS.get(local_name(mark), "") + _text(mark) + (mark.tail or ""), paragraph, form)
            case "equation":  # Hangul's own notation, which is close to eqn's.
                paragraph.add(f" {child(node, '{*}script').text or ''} ")
            case "compose" | "dutmal":
                paragraph.add(node.get("composeText") or child(node, "{*}mainText").text or "", form)
            case "autoNum" if node.get("numType") in ("PICTURE", "TABLE", "EQUATION"):
                paragraph.add(node.get("num", ""), form)
            case "hiddenComment":
                self.content.omit("".join(map(_text, node.iter("{*}t"))), "hidden")
            case "footNote" | "endNote":
                self._notes[name] += 1
                paragraph.add(f"{self._notes[name]})", RunFormat(shift=1))
                place = Locator(story="footnotes" if name == "footNote" else "endnotes", paragraph=self._notes[name])
                lines = self._blocks(node)
                text = flat_text([line for line in lines if line.is_content])
                paragraph.attached.append(Block(ElementType.FOOTNOTE, f"{paragraph.pieces[-1]} {text}", place))
                paragraph.attached += [line for line in lines if not line.is_content]
            case "header" | "footer" if text := self._flat(node):
                place = Locator(story="header" if name == "header" else "footer")
                self.content.blocks.append(Block(MARGINS[name], text, place, searchable=False))
            case "fieldBegin" if text := self._flat(node):
                paragraph.attached.append(Block(ElementType.PARAGRAPH, text, self._locator, ANNOTATION))
            case _:
                paragraph.attached += self._blocks(node)

    def _add(self, text: str | None, paragraph: Paragraph, form: RunFormat) -> None:
        if self._deleting:
            self.content.omit(text or "", "deleted")
        else:
            paragraph.add(text or "", form)

    def _flat(self, node: Xml) -> str:
        return flat_text(self._blocks(node))

    def _next_number(self, numbering: str | None, depth: int) -> str:
        levels = {integer(each.get("level")): each for each in self._numberings.get(numbering, NOTHING)}
        counts, level = self._counts[numbering], levels.get(depth, NOTHING)
        counts[depth] = counts.get(depth, integer(level.get("start"), 1) - 1) + 1
        for below in [each for each in counts if each > depth]:
            del counts[below]

        def number(placeholder: re.Match[str]) -> str:
            style = levels.get(index := int(placeholder[1]), NOTHING).get("numFormat", "")
            return counter(counts.get(index, 1), COUNTERS.get(style, "decimal"))

        return re.sub(r"\^(10|[1-9])", number, level.text or "").strip()

    def _table(self, table: Xml) -> list[Block]:
        cells = []
        for row, line in enumerate(table.iterchildren("{*}tr")):
            for col, cell in enumerate(line.iterchildren("{*}tc")):
                place, size = child(cell, "{*}cellAddr"), child(cell, "{*}cellSpan")
                top, left = integer(place.get("rowAddr"), row), integer(place.get("colAddr"), col)
                down, across = (max(1, integer(size.get(name))) for name in ("rowSpan", "colSpan"))
                cells.append(DeclaredCell(top, left, self._blocks(cell), down, across, cell.get("header") == "1"))
        return self._blocks(child(table, "{*}caption")) + table_blocks(cells, self._locator, self._limits)


def _text(node: Xml) -> str:
    return "".join(map(str, node.itertext()))


def _format(style: Xml) -> RunFormat:
    given = {local_name(each): each for each in style}
    struck = given.get("strikeout", NOTHING).get("shape") in STRIKES
    shift = ("supscript" in given) - ("subscript" in given)
    return RunFormat(integer(style.get("height")) / 100, "bold" in given, False, struck, shift, "italic" in given)

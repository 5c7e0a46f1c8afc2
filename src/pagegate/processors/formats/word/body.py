"""Reads a Word file's paragraphs, tables, text boxes, notes, comments, headers and footers as blocks."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Content, flat_text
from pagegate.processors.formats.counters import counter
from pagegate.processors.formats.drawings import GRAPHICS, graphic_blocks
from pagegate.processors.formats.inline import Paragraph, RunFormat, clean
from pagegate.processors.formats.package import (
    MC,
    NOTHING,
    Package,
    R,
    Xml,
    child,
    descendant,
    integer,
    local_name,
    texts,
)
from pagegate.processors.formats.pictures import figure
from pagegate.processors.formats.roles import as_notice
from pagegate.processors.formats.tables import DeclaredCell, table_blocks
from pagegate.processors.formats.word.numbering import Label, Numbering
from pagegate.processors.formats.word.runs import BLACK, REMOVED, RunReader, T
from pagegate.processors.formats.word.styles import OFF, VAL, Properties, Styles, W, is_on, properties
from pagegate.schemas.document import ANNOTATION, ElementType
from pagegate.schemas.locator import Locator, Story

VML = "{urn:schemas-microsoft-com:vml}"
NOTE_STORIES: dict[str, Story] = {"footnote": "footnotes", "endnote": "endnotes", "comment": "comments"}
CODE_STYLE = re.compile(r"\b(?:code|verbatim|preformatted)\b|sourcecode|codeblock")
PROSE = re.compile(r"(?:[^\s=;{}<>_]+ +){7,}\S+[.!?:]\s*")
"""A sentence, which is no code even in a typewriter's face."""
CONTENTS_STYLE = re.compile(r"toc \d|table of figures")
LONGEST_HEADING = 250
"""Characters. Contracts set whole clauses in heading styles, for the sake of their numbers."""


class WordReader:
    def __init__(self, package: Package) -> None:
        self._package, self._content, self._main = package, Content(), package.main_part
        self._styles = Styles(package.related_xml(self._main, "styles"))
        self._numbering = Numbering(package.related_xml(self._main, "numbering"), self._styles)
        self._settings = package.related_xml(self._main, "settings")
        self._notes: dict[str, dict[str | None, Xml]] = {}
        self._counts: Counter[str | None] = Counter()
        """Paragraphs by story, and the notes called so far by kind."""
        self._part, self._locator, self._depth = self._main, Locator(), 0
        self._runs = self._new_runs()
        self._root = package.xml(self._main)
        self._section = descendant(self._root, W + "sectPr")

    def read(self) -> Content:
        body = child(self._root, W + "body")
        behind = descendant(self._root, W + "background", "{*}anchor", VML + "shape", VML + "rect") is not NOTHING
        margins = [each for kind in ("header", "footer") for each in self._package.related(self._main, kind)]
        floats = any(b"anchor " in data or b"<v:" in data for data in map(self._package.unpack, margins))
        self._runs.on_white = not (behind or floats)
        self._content.source_texts += texts(body, T, W + "delText")
        self._content.blocks = [
            *self._headers_or_footers("header"),
            *self._blocks(body),
            *self._headers_or_footers("footer"),
        ]
        return self._content

    def _new_runs(self) -> RunReader:
        return RunReader(self._styles, self._content, partial(self._package.address, self._part), self._anchored)

    @contextmanager
    def _inside(self, part: str | None = None, story: Story | None = None) -> Iterator[None]:
        """Switches to another part and story, or without arguments to a cell or text box, and then switches back.

        Cells and text boxes share the locator of the paragraph or table that holds them.
        """
        outer = self._part, self._locator, self._depth, self._runs
        if part:
            self._part, self._locator = part, Locator(story=story)
        self._depth, self._runs = 0 if part else self._depth + 1, self._new_runs()
        yield
        self._part, self._locator, self._depth, self._runs = outer

    def _advance(self) -> None:
        if not self._depth:
            self._counts[story := self._locator.story] += 1
            self._locator = Locator(story=story, paragraph=self._counts[story])

    def _children(self, parent: Xml, *tags: str) -> Iterator[Xml]:
        """Yields the children with these tags, looking inside content controls and other wrappers."""
        for node in parent:
            if node.tag in tags:
                yield node
            elif node.tag in REMOVED:
                self._runs.omit(node, "deleted")
            elif len(node):
                yield from self._children(
                    self._runs.chosen(node) if node.tag == MC + "AlternateContent" else node, *tags
                )

    def _blocks(self, parent: Xml, cell_fill: str | None = None) -> list[Block]:
        blocks: list[Block] = []
        paragraph = Paragraph()
        for node in self._children(parent, W + "p", W + "tbl"):
            self._advance()
            if node.tag == W + "tbl":
                blocks += paragraph.blocks(self._locator) + self._table(node)
            elif (found := self._paragraph(node, paragraph, cell_fill)) is not None:
                blocks += found
            else:
                continue
            paragraph = Paragraph()
        return blocks + paragraph.blocks(self._locator)

    def _paragraph(self, node: Xml, paragraph: Paragraph, cell_fill: str | None) -> list[Block] | None:
        """Returns a paragraph's blocks, or None if its end mark is deleted or hidden and it joins the next one."""
        direct = child(node, W + "pPr")
        own = properties(direct)
        style = self._styles[own.get("pStyle", self._styles.default)]
        found = style.paragraph | own
        inherited = self._styles.default_run | style.run
        if found.get("shd", cell_fill) == BLACK:
            # A table's style, which is not read, may turn the document's default colour white.
            inherited |= {"shd": BLACK, "color": style.run.get("color", "auto")}
        elif "shd" in found or "framePr" in found:
            inherited["highlight"] = "1"  # Something may lie behind the text, so white text counts as visible.
        self._runs.equations = []
        self._runs.read(node, paragraph, inherited)
        mark = style.run | properties(child(direct, W + "rPr"))
        if "del" in mark or "moveFrom" in mark or (is_on(mark, "vanish") and not is_on(mark, "specVanish")):
            return None
        return self._typed(paragraph, style.name, found, self._numbering.next_label(found))

    def _typed(self, paragraph: Paragraph, style: str, found: Properties, label: Label | None) -> list[Block]:
        outline = integer(found.get("outlineLvl"), 9)
        raw = "".join(paragraph.pieces)
        typed = paragraph.typography.mono and not (label or self._depth or PROSE.fullmatch(raw)) and outline > 8
        if CODE_STYLE.search(style) or typed:
            lines = paragraph.blocks(self._locator, ElementType.CODE)
            if not lines or lines[0].type is not ElementType.CODE:
                lines.insert(0, Block(ElementType.CODE, "", self._locator))
            lines[0].role = "line_of_code"
            return lines
        blocks = paragraph.blocks(self._locator, label=label.text if label else "")
        if not (text := clean(raw)):
            if label and self._depth and not label.is_bullet:  # The number column of a table.
                blocks.insert(0, Block(ElementType.PARAGRAPH, label.text, self._locator))
            return blocks
        block, equations = blocks[0], self._runs.equations
        if (
            equations
            and not labels.EQUATION_NUMBER.sub("", re.sub(r"\$.*\$", "", text)).strip(" ,.\n")
            and not self._depth
        ):
            number = text.rpartition("$")[2].strip(" ,.\n")
            block.type, block.role, block.text = ElementType.EQUATION, "latex", "\n".join([*equations, number]).strip()
            block.text = f"{label.text} {block.text}" if label else block.text
        elif style == "title":
            block.type, block.level = ElementType.TITLE, 1
        elif CONTENTS_STYLE.fullmatch(style):
            block.role = "contents"
        elif style == "caption":
            block.type = ElementType.CAPTION
        elif (0 <= outline < 9 and len(text) <= LONGEST_HEADING) or style == "toc heading":
            block.type, block.level = ElementType.HEADING, outline % 9 + 1
        elif label:
            block.type, block.level = ElementType.LIST_ITEM, label.depth
            block.role = "bullet" if label.is_bullet else "step"
        elif style == "subtitle":
            block.role = "subtitle"
        elif named := labels.SIGNAL.fullmatch(style):
            as_notice([block], labels.role_of_signal(named))
        return blocks

    def _table(self, table: Xml) -> list[Block]:
        cells: list[DeclaredCell] = []
        above: dict[int, DeclaredCell] = {}
        row = 0
        with self._inside():
            for line in self._children(table, W + "tr"):
                settings = properties(child(line, W + "trPr"))
                if "del" in settings or is_on(settings, "hidden"):
                    self._runs.omit(line, "deleted" if "del" in settings else "hidden")
                    continue
                col = max(0, integer(settings.get("gridBefore")))
                for cell in self._children(line, W + "tc"):
                    own = properties(child(cell, W + "tcPr"))
                    width, blocks = max(1, integer(own.get("gridSpan"))), self._blocks(cell, own.get("shd"))
                    if own.get("vMerge", "restart") != "restart" and col in above:
                        above[col].row_span = row - above[col].row + 1
                        above[col].blocks += blocks
                    elif own.get("hMerge", "restart") != "restart" and cells:
                        cells[-1].col_span += width
                        cells[-1].blocks += blocks
                    else:
                        cells.append(
                            DeclaredCell(row, col, blocks, col_span=width, header=is_on(settings, "tblHeader"))
                        )
                        above[col] = cells[-1]
                    col += width
                row += 1
        return table_blocks(cells, self._locator, self._package.limits)

    def _anchored(self, node: Xml, paragraph: Paragraph, form: RunFormat) -> list[Block]:
        kind = local_name(node).removesuffix("Reference")
        return self._note(kind, node, paragraph, form) if kind in NOTE_STORIES else self._drawing(node, None)

    def _drawing(self, node: Xml, alt_text: str | None) -> list[Block]:
        if node.tag == MC + "AlternateContent":
            node = self._runs.chosen(node)
        about = next(node.iterchildren("{*}docPr", "{*}cNvPr"), NOTHING)
        if about.get("hidden", "0") not in OFF or "visibility:hidden" in node.get("style", ""):
            self._runs.omit(node, "hidden")
            return []
        if node.tag == W + "txbxContent":
            with self._inside():
                blocks = self._blocks(node)
            plain = all(block.text and block.searchable and not block.note_of for block in blocks)
            return [notice] if blocks and plain and (notice := as_notice(blocks)) else blocks
        if node.tag in GRAPHICS:
            return graphic_blocks(self._package, self._part, node, self._locator, alt_text)
        if node.tag == VML + "imagedata" and node.get(R + "id"):
            return [figure(self._package.target(self._part, node.get(R + "id")), self._locator, alt_text)]
        if node.tag == VML + "textpath" and (text := clean(node.get("string", ""))):
            return [Block(ElementType.WATERMARK if self._locator.story else ElementType.PARAGRAPH, text, self._locator)]
        return [
            block for each in node for block in self._drawing(each, about.get("descr") or node.get("alt") or alt_text)
        ]

    def _note(self, kind: str, reference: Xml, paragraph: Paragraph, form: RunFormat) -> list[Block]:
        part = next(self._package.related(self._main, f"{kind}s"), "")
        if kind not in self._notes:
            self._notes[kind] = {each.get(W + "id"): each for each in self._package.xml(part)}
        if (note := self._notes[kind].pop(reference.get(W + "id"), None)) is None:
            return []
        self._content.source_texts += texts(note, T, W + "delText")
        with self._inside(part, NOTE_STORIES[kind]):
            blocks = self._blocks(note)
        lines = [block for block in blocks if block.text and block.is_content]
        if not lines:
            return blocks
        first = lines[0]
        first.extend(lines[1:])
        first.type, first.role, first.level = ElementType.PARAGRAPH, ANNOTATION, None
        if kind != "comment":
            first.type, first.role = ElementType.FOOTNOTE, None
            if reference.get(W + "customMarkFollows", "0") in OFF:
                called = Paragraph()
                called.add(self._next_mark(kind), RunFormat(shift=1))
                paragraph.add(called.pieces[0], form._replace(shift=0))
                first.prepend(called.pieces[0])
        return [first, *(block for block in blocks if block not in lines)]

    def _next_mark(self, kind: str) -> str:
        rules = properties(child(self._settings, f"{W}{kind}Pr")) | properties(child(self._section, f"{W}{kind}Pr"))
        self._counts[kind] += 1
        style = rules.get("numFmt", "lowerRoman" if kind == "endnote" else "decimal")
        return counter(integer(rules.get("numStart"), 1) + self._counts[kind] - 1, style)

    def _headers_or_footers(self, story: Story) -> list[Block]:
        """Returns the distinct headers or footers that any section shows."""
        even = child(self._settings, W + "evenAndOddHeaders")
        shown = {"default", *["even"] * (even is not NOTHING and even.get(VAL, "1") not in OFF)}
        parts: dict[str, None] = {}
        for section in self._root.iter(W + "sectPr"):
            kinds = shown | {"first"} if is_on(properties(section), "titlePg") else shown
            for each in section.iterchildren(f"{W}{story}Reference"):
                if each.get(W + "type", "default") in kinds:
                    parts[self._package.target(self._main, each.get(R + "id"))] = None
        found: dict[str, Block] = {}
        for part in parts:
            with self._inside(part, story):
                blocks = self._blocks(self._package.xml(part))
            for block in blocks:
                if text := flat_text([block]).strip():
                    kind = block.type if block.type is ElementType.WATERMARK else ElementType(story)
                    kind = ElementType.PAGE_NUMBER if labels.PAGE_NUMBER.fullmatch(text) else kind
                    found.setdefault(text, Block(kind, text, block.locator, searchable=False))
        return list(found.values())

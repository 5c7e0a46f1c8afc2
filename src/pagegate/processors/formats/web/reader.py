"""Converts a web page's DOM to blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Content, flat_text
from pagegate.processors.formats.counters import counter
from pagegate.processors.formats.inline import PLAIN, Paragraph, RunFormat
from pagegate.processors.formats.pictures import figure
from pagegate.processors.formats.roles import as_notice
from pagegate.processors.formats.tables import DeclaredCell, check_cells, table_blocks
from pagegate.processors.formats.web.mathml import math_to_latex
from pagegate.processors.formats.web.selection import BLACK_ON_BLACK
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.policy import Limits

BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div", "dl", "dt", "fieldset",
    "figure", "footer", "form", "header", "hgroup", "hr", "legend", "main", "nav", "p", "section", "summary", "td",
}  # fmt: skip
LISTS = ("ul", "ol", "menu")
TYPES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), ElementType.HEADING),
    **dict.fromkeys(("caption", "figcaption"), ElementType.CAPTION),
    "pre": ElementType.CODE,
}
FORMATS: dict[str, dict[str, bool | int]] = {
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("i", "em")},
    **{tag: {"struck": True} for tag in ("s", "strike", "del")},
    "sup": {"shift": 1},
    "sub": {"shift": -1},
}
STYLES: dict[re.Pattern[str], dict[str, bool | int]] = {
    re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)"): FORMATS["b"],
    re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through"): FORMATS["s"],
    re.compile(r"vertical-align\s*:\s*super"): FORMATS["sup"],
    re.compile(r"vertical-align\s*:\s*sub"): FORMATS["sub"],
}
OWN_BOX = re.compile(r"display\s*:\s*(?:block|table-cell|flex|grid)")
CHILDREN_IN_BOXES = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")
"""A browser sets such text apart even where the markup has no space."""
COUNTERS = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "lower-alpha": "lowerLetter",
    "lower-latin": "lowerLetter", "upper-alpha": "upperLetter", "upper-latin": "upperLetter",
    "lower-roman": "lowerRoman", "upper-roman": "upperRoman",
}  # fmt: skip
LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([\w-]+)")
NOTICE_CLASS = re.compile(
    r"(?:^|\s)(?:(?:alert|callout|admonition)-)?(danger|warning|caution|important|note|tip)(?=\s|$)"
)
BREAKS = str.maketrans("\n\r", "  ")
ICON = 32
"""Pixels. A smaller picture stands for a sign, which its alternative text gives."""
SIGN, SIGN_IN_CELL = 3, 12
"""The longest such text: an emoji, or a word such as "supported"."""
LONGEST_HEADING = 400
MAX_DEPTH = 150
"""Below this depth, which only tags that were never closed reach, nodes count for their text alone."""
WIDEST = 1000
"""The most columns that a browser lets a cell span."""


@dataclass
class ListState:
    number: int
    step: int
    style: str | None
    """None for bullets."""


class HtmlReader:
    def __init__(self, content: Content, skipped: dict[int, str], styles: dict[int, str], limits: Limits) -> None:
        self._content, self._skipped, self._styles, self._limits = content, skipped, styles, limits
        self._blocks: list[Block] = []
        self._paragraph = Paragraph()
        self._lists: list[ListState] = []
        self._count = self._depth = self._in_cells = 0
        self._anchor: str | None = None
        self._line: int | None = None
        self._verbatim = self._in_furniture = False

    def blocks_in(
        self, parent: LexborNode, form: RunFormat = PLAIN, kind: ElementType = ElementType.PARAGRAPH
    ) -> list[Block]:
        """Returns the blocks inside a node. Text that is a direct child of it becomes a block of type `kind`."""
        outer = self._blocks, self._paragraph
        self._blocks, self._paragraph = (found := list[Block]()), Paragraph()
        self._children(parent, form)
        self._flush(kind)
        self._blocks, self._paragraph = outer
        return found

    def _locator(self, advance: bool) -> Locator:
        self._count += advance and not self._in_cells
        return Locator(line=self._line) if self._line else Locator(paragraph=max(self._count, 1), anchor=self._anchor)

    def _flush(self, kind: ElementType = ElementType.PARAGRAPH) -> None:
        paragraph = self._paragraph
        if paragraph.formats or paragraph.attached or paragraph.struck or "".join(paragraph.pieces).strip():
            locator = self._locator(advance=True)
            for block in paragraph.attached:
                block.locator = locator
            self._blocks += paragraph.blocks(locator, kind)
        if paragraph.pieces or paragraph.attached or paragraph.struck:
            self._paragraph = Paragraph()

    def _children(self, parent: LexborNode, form: RunFormat) -> None:
        if self._depth > MAX_DEPTH:
            return self._flatten(parent, form)
        style = self._style(parent)
        if BLACK_ON_BLACK.match(style) and _has_one_colour(parent):
            self._content.omit(parent.text(), "redacted")
            return self._paragraph.redact() if parent.text(strip=True) else None
        self._depth += 1
        in_boxes = CHILDREN_IN_BOXES.search(style)
        for node in parent.iter(include_text=True):
            if (text := node.text_content) is not None:
                self._paragraph.add(text if self._verbatim else text.translate(BREAKS), form)
            elif node.is_element_node and not self._skips(node):
                apart = not self._verbatim and (in_boxes or OWN_BOX.search(self._style(node)))
                if apart:
                    self._paragraph.add(" ", form)
                self._element(node, form)
                if apart:
                    self._paragraph.add(" ", form)
        self._depth -= 1
        return None

    def _style(self, node: LexborNode) -> str:
        return f"{self._styles.get(node.mem_id, '')};{node.attrs.get('style') or ''}"

    def _formatted(self, node: LexborNode, form: RunFormat, is_block: bool = True) -> RunFormat:
        """The format of the text inside a node, given that of its parent. A block's alignment raises no text."""
        style = self._style(node)
        styled = (changes for rule, changes in STYLES.items() if rule.search(style))
        for changes in (FORMATS.get(node.tag or ""), *styled):
            if changes and not (is_block and "shift" in changes):
                form = form._replace(**changes)  # type: ignore[arg-type]
        return form

    def _flatten(self, parent: LexborNode, form: RunFormat) -> None:
        waiting = [parent]
        while waiting:
            node = waiting.pop()
            if (text := node.text_content) is not None:
                self._paragraph.add(text.translate(BREAKS), form)
            elif node.mem_id in self._skipped:
                self._content.omit(node.text(), "hidden")
            else:
                if node.tag in BLOCKS or node.tag in TYPES or node.tag in ("br", "li", "th"):
                    self._flush()
                waiting += reversed(list(node.iter(include_text=True)))

    def _skips(self, node: LexborNode) -> bool:
        """Whether to skip the node as hidden or boilerplate. A block of boilerplate is kept as a header or footer."""
        cause = self._skipped.get(node.mem_id)
        if cause is None or (cause != "hidden" and self._in_furniture):
            return False
        if cause == "hidden" or self._in_cells or not (node.tag in BLOCKS or node.tag in LISTS):
            self._content.omit(node.text(), "hidden" if cause == "hidden" else "navigation")
            return True
        self._flush()
        count, self._in_furniture = self._count, True
        text = flat_text(self.blocks_in(node))
        self._count, self._in_furniture = count, False
        if text:
            kind, role = (ElementType.HEADER, cause) if cause == "navigation" else (ElementType(cause), None)
            self._blocks.append(Block(kind, text, self._locator(advance=False), role, searchable=False))
        return True

    def _element(self, node: LexborNode, form: RunFormat) -> None:
        tag, attributes = node.tag or "", node.attributes
        is_block = tag in BLOCKS or tag in TYPES or tag in (*LISTS, "li", "table")
        if is_block and not self._verbatim:
            self._flush()
            self._anchor = self._anchor if self._in_cells else attributes.get("id") or self._anchor
            self._line = _number(attributes.get("data-source-line"), self._line or 0) or None
        form = self._formatted(node, form, is_block)
        if not is_block:
            self._inline(node, tag, attributes, form)
        elif self._verbatim:
            self._children(node, form)
            self._paragraph.add("" if "".join(self._paragraph.pieces[-1:]).endswith("\n") else "\n")
        elif tag in TYPES:
            self._blocks += self._typed(node, tag, form)
        elif tag == "table":
            self._blocks += self._table(node, form)
        elif tag == "li":
            self._blocks += self._item(node, form)
        elif tag in LISTS:
            self._lists.append(_list_state(node, tag, attributes))
            self._blocks += self.blocks_in(node, form)
            self._lists.pop()
        else:
            blocks = self.blocks_in(node, form)
            self._blocks += _framed(blocks, tag, attributes.get("class") or "")

    def _inline(self, node: LexborNode, tag: str, attributes: dict[str, str | None], form: RunFormat) -> None:
        paragraph, start = self._paragraph, len(self._paragraph.pieces)
        match tag:
            case "br":
                paragraph.add("\n", form)
            case "img":
                alt, size = attributes.get("alt") or "", max(_number(attributes.get(n), 0) for n in ("width", "height"))
                if alt.startswith("{\\displaystyle"):  # A formula that MediaWiki has drawn.
                    paragraph.add(f"${alt}$")
                elif 0 < size <= ICON:
                    paragraph.add(alt if len(alt) <= (SIGN_IN_CELL if self._in_cells else SIGN) else "", form)
                else:
                    paragraph.attached.append(figure("".join((attributes.get("src") or "").split()), Locator(), alt))
            case "input" if attributes.get("type") in ("checkbox", "radio"):
                paragraph.add("☑ " if "checked" in attributes else "☐ ")
            case "input" if attributes.get("type", "text") in ("text", "number", "date", "email", "tel"):
                paragraph.add(f" {attributes.get('value') or ''} ", form)
            case "select":
                self._content.omit(node.text())
                chosen = node.css("option[selected]") or node.css("option")[:1]
                paragraph.add(f" {', '.join(option.text() for option in chosen)} ", form)
            case "math" if latex := math_to_latex(node):
                self._content.omit(node.text())
                paragraph.add(f"${latex}$")
            case "q" | "text" | "button" | "label" | "textarea":
                marks = "“”" if tag == "q" else "  "
                paragraph.add(marks[0], form)
                self._children(node, form)
                self._paragraph.add(marks[1], form)
            case _:
                self._children(node, form)
                target = (attributes.get("href") or "").strip() if tag == "a" else ""
                if self._paragraph is paragraph and not target.lower().startswith(("#", "javascript:", "data:")):
                    paragraph.link(start, target)

    def _typed(self, node: LexborNode, tag: str, form: RunFormat) -> list[Block]:
        self._verbatim = tag == "pre"
        blocks = self.blocks_in(node, form, ElementType.CODE if self._verbatim else ElementType.PARAGRAPH)
        self._verbatim = False
        lines = [block for block in blocks if block.type is ElementType.PARAGRAPH and block.searchable]
        if sum(len(line.text) for line in lines) > LONGEST_HEADING:  # Its tag was never closed.
            del lines[1:]
        if lines:
            first = lines[0]
            first.extend(lines[1:])
            first.type, first.text = TYPES[tag], first.text.replace("\n", " ")
            first.level = int(tag[1]) if first.type is ElementType.HEADING else None
        joined = set(lines[1:])
        return [block for block in blocks if block not in joined]

    def _item(self, node: LexborNode, form: RunFormat) -> list[Block]:
        state = self._lists[-1] if self._lists else ListState(1, 1, None)
        number = _number(node.attrs.get("value"), state.number)
        state.number = number + state.step
        blocks = self.blocks_in(node, form)
        first = next((block for block in blocks if block.text), None)
        if first and first.type is ElementType.PARAGRAPH and first.searchable:
            first.type, first.level = ElementType.LIST_ITEM, max(len(self._lists), 1)
            first.role = "step" if state.style else "bullet"
            first.prepend(f"{counter(number, state.style)}." if state.style else "" if first.text[0] in "☐☑" else "•")
        elif first and first.type is ElementType.HEADING and state.style:
            first.prepend(f"{counter(number, state.style)}.")
        return blocks

    def _table(self, table: LexborNode, form: RunFormat) -> list[Block]:
        captions = [block for each in self._within(table, "caption") for block in self._typed(each, "caption", form)]
        for caption in captions:
            caption.role = "table" if caption.type is ElementType.CAPTION else caption.role
        locator, lists, self._lists = self._locator(advance=True), self._lists, []
        self._in_cells += 1
        self._depth += 1
        cells: list[DeclaredCell] = []
        row = 0
        groups = sorted(
            self._within(table, "thead", "tbody", "tfoot"), key=lambda g: (g.tag != "thead", g.tag == "tfoot")
        )
        for group in groups:
            lines = list(self._within(group, "tr"))
            busy: dict[int, tuple[int, int]] = {}  # By its first column, the row and column after a cell from above.
            for index, line in enumerate(lines):
                col, left, row_form = 0, len(lines) - index, self._formatted(line, form)
                for cell in self._within(line, "td", "th"):
                    while busy.get(col, (0, 0))[0] > row:
                        col = busy[col][1]
                    down = min(max(_number(cell.attrs.get("rowspan"), 1), 0) or left, left)
                    across = min(max(_number(cell.attrs.get("colspan"), 1), 1), WIDEST)
                    if down > 1:
                        busy[col] = row + down, col + across
                    header = cell.tag == "th" or group.tag == "thead"
                    blocks = self.blocks_in(cell, self._formatted(cell, row_form))
                    cells.append(DeclaredCell(row, col, blocks, down, across, header))
                    col += across
                row += 1
                check_cells(len(lines) * len(busy), self._limits)
        self._in_cells, self._depth, self._lists = self._in_cells - 1, self._depth - 1, lists
        if table.attrs.get("role") == "presentation":
            return captions + [block for declared in cells for block in declared.blocks]
        return captions + table_blocks(cells, locator, self._limits)

    def _within(self, parent: LexborNode, *tags: str) -> Iterator[LexborNode]:
        return (node for node in parent.iter() if node.tag in tags and not self._skips(node))


def _number(text: str | None, default: int) -> int:
    found = re.match(r"\s*-?[0-9]{1,9}", text) if text else None
    return int(found[0]) if found else default


def _has_one_colour(node: LexborNode) -> bool:
    """Whether the node holds only text and bare tags such as <b>. A style sheet may well recolour any other."""
    inside = (each for each in node.css("*") if each.mem_id != node.mem_id)
    return all(each.tag in (*FORMATS, "br", "span", "u") and not each.attributes for each in inside)


def _list_state(node: LexborNode, tag: str, attributes: dict[str, str | None]) -> ListState:
    if tag != "ol":
        return ListState(1, 1, None)
    styled = LIST_STYLE.search(attributes.get("style") or "")
    style = COUNTERS.get(styled[1] if styled else attributes.get("type") or "", "decimal")
    if "reversed" in attributes:
        return ListState(_number(attributes.get("start"), sum(each.tag == "li" for each in node.iter())), -1, style)
    return ListState(_number(attributes.get("start"), 1), 1, style)


def _framed(blocks: list[Block], tag: str, classes: str) -> list[Block]:
    """Merges the blocks of a quotation or a box into one warning or note, if a signal word or its class says so."""
    named = NOTICE_CLASS.search(classes) if classes else None
    if not blocks or not (named or tag in ("blockquote", "aside") or "admonition" in classes):
        return blocks
    signal = labels.SIGNAL.match(named[1]) if named else None
    role = labels.role_of_signal(signal) if signal else None
    lines = [block for block in blocks if block.type is not ElementType.FIGURE and block.searchable]
    if not lines or any(block.grid or block.type is ElementType.CODE for block in lines):
        return blocks
    notice = as_notice(lines, role)
    return [notice, *(block for block in blocks if block not in lines)] if notice else blocks

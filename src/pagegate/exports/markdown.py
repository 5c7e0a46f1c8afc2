"""Markdown. A document's text stays text: whatever a renderer would take for markup is escaped, and nothing else."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from pagegate.exports.binding import squeeze, value_text
from pagegate.exports.context import generated_text
from pagegate.exports.html_table import table_html
from pagegate.exports.inlines import marked_up, usable
from pagegate.schemas.document import FURNITURE, Document, Element, ElementType, Inline, Table

INLINE_MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)"  # a backslash that would escape something
    r"|<(?=[A-Za-z/!?])"  # a tag or an autolink
    r"|&(?=#?\w+;)"  # an entity
    r"|\](?=[(:])"  # a link, an image or a link's definition
    r"|`"
)
EMPHASIS = re.compile(r"\*(?=\S)|(?<=\S)\*|(?<![^\W_])_(?=_*[^\s_])|(?<=\w)_(?!_*[^\W_])|~(?=~)")
PAIRED_EMPHASIS = re.compile(r"\*\S.*(?<=\S)\*|\*[^\s*]\*|(?<![^\W_])_+[^\s_].*_(?![^\W_])|~~.*~~")
BLOCK_MARKUP = re.compile(r"^(?=#{1,6}(?:\s|$)|>|[-+*]\s|~~~|[-=*_|:][-=*_|: ]*$)")
ORDERED = re.compile(r"^(\d{1,9})(?=[.)]\s)")
BULLET = re.compile(r"^(?:[^\w\s(\[①-⑳☐☑☒✓✔✗⚠]|[oㅇㆍ](?=\s))\s*")
LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
BESIDE_MARKUP = re.compile(r"[\\`*_\[\]<~]|&(?=#?\w+;)|!$")
"""What must be escaped in a text that has links or emphasis of its own."""
CELL_MARKUP = re.compile(r"[\\<&\]`*_~|]")
"""A cell without any of these has nothing to escape."""
URI_MARKS = ":/?#@!$&'+,;=%"
MARKS = {"bold": "**", "italic": "*"}


def to_markdown(document: Document, *, furniture: bool = False, inlines: bool = False) -> str:
    """With `inlines`, links and emphasis are marked up too."""
    shown = [
        each
        for each in document.elements
        if each.searchable or (furniture and each.type in FURNITURE) or generated_text(each)
    ]
    below_title = any(element.type is ElementType.TITLE for element in shown)
    pieces, depth = [], 0
    for element in shown:
        # An item that is indented with no item above it would be rendered as code.
        before, depth = depth, min(element.level or 1, depth + 1) if element.type is ElementType.LIST_ITEM else 0
        text = element_markdown(element, below_title=below_title, inlines=inlines)
        if generated := _generated(element):
            text = f"{text}\n\n{generated}" if element.searchable else generated
        pieces += ["\n" if before and depth else "\n\n", "    " * (depth - 1) + text]
    return "".join(pieces[1:]) + "\n"


def _generated(element: Element) -> str:
    """What a vision model wrote of a figure or an equation, under the model's name."""
    text, latex = generated_text(element), element.figure and element.figure.latex
    if text and latex:
        return f"{_line(text.removesuffix(latex).rstrip(), [])}\n\n```math\n{latex}\n```"
    return _line(text, []) if text else ""


def element_markdown(element: Element, *, below_title: bool = False, inlines: bool = False) -> str:
    text = element.text
    if element.table:
        return table_markdown(element.table, links=inlines)

    def line(start: int, end: int | None = None) -> str:
        return _line(text[start:end], usable(text, element.inlines if inlines else (), start, end))

    match element.type:
        case ElementType.TITLE | ElementType.HEADING:
            depth = (element.level or 1) + (below_title and element.type is ElementType.HEADING)
            return f"{'#' * min(depth, 6)} {re.sub(r'(?<= )(?=#+$)', chr(92) * 2, _inline(text))}"
        case ElementType.LIST_ITEM:
            if element.role == "bullet":
                return f"- {line(len(text) - len(BULLET.sub('', text)))}"
            if number := ORDERED.match(text):
                return f"{text[: number.end() + 1]} {line(len(text) - len(text[number.end() + 1 :].lstrip()))}"
            return f"- {line(0)}"
        case ElementType.CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
        case ElementType.WARNING | ElementType.CALLOUT:
            return "\n>\n".join(f"> {line(*each.span())}" for each in LINE.finditer(text))
        case _:
            return "\n".join(line(*each.span()) for each in LINE.finditer(text))


def table_markdown(table: Table, *, links: bool = False) -> str:
    """A pipe table, or HTML where cells span or the header has several rows, which pipes cannot say."""
    if any(
        cell.row_span > 1 or cell.col_span > 1 or (cell.row and cell.role == "column_header") for cell in table.cells
    ):
        return table_html(table, links=links)
    rows = [[""] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        text = cell.text
        if (links and cell.inlines) or CELL_MARKUP.search(text):
            text = _inline(text, usable(text, cell.inlines) if links else []).replace("|", "\\|")
        rows[cell.row][cell.col] = value_text(text) if cell.role == "data" else squeeze(text)
    rows.insert(1, ["---"] * table.columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inline(text: str, inlines: Sequence[Inline] = ()) -> str:
    if expressible := [each for each in inlines if _can_be_written(each, text, inlines)]:
        return marked_up(text, expressible, lambda plain: BESIDE_MARKUP.sub(r"\\\g<0>", plain), _wrapped)
    text = INLINE_MARKUP.sub(r"\\\g<0>", text)
    return EMPHASIS.sub(r"\\\g<0>", text) if PAIRED_EMPHASIS.search(text[:5000]) or len(text) > 5000 else text


def _can_be_written(inline: Inline, text: str, others: Sequence[Inline]) -> bool:
    """An address that is its own text needs no link. Asterisks mean emphasis only at the edge of a word."""
    if inline.kind == "link":
        return inline.text.rstrip("/") not in (inline.target or "")
    end = inline.start + len(inline.text)
    edges = (text[inline.start - 1 : inline.start], inline.text[0]), (text[end : end + 1], inline.text[-1])
    fits = all(not outer.strip() or (inner.isalnum() and not outer.isalnum()) for outer, inner in edges)
    adjoins = any(each.start + len(each.text) == inline.start for each in others)
    return fits and not adjoins and any(map(str.isalnum, inline.text))


def _wrapped(inline: Inline, inner: str) -> str:
    if inline.kind == "link":
        return f"[{inner}]({quote(inline.target or '', safe=URI_MARKS)})"
    return f"{MARKS[inline.kind]}{inner}{MARKS[inline.kind]}"


def _line(text: str, inlines: Sequence[Inline]) -> str:
    return ORDERED.sub(r"\1\\", BLOCK_MARKUP.sub(r"\\", _inline(text, inlines)))

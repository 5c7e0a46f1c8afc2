"""Markdown. A document's text stays text: whatever a renderer would take for markup is escaped, and nothing else."""

import re

from pagegate.exports.html_table import table_html
from pagegate.schemas.document import FURNITURE, Document, Element, ElementType, Table

INLINE_MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)"  # a backslash that would escape something
    r"|<(?=[A-Za-z/!?])"  # a tag or an autolink
    r"|&(?=#?\w+;)"  # an entity
    r"|\](?=[(:])"  # a link, an image or a link's definition
    r"|`"
)
EMPHASIS = re.compile(r"\*(?=\S)|(?<=\S)\*|(?<![^\W_])_(?=_*[^\W_])|(?<=\w)_(?!_*[^\W_])|~(?=~)")
PAIRED_EMPHASIS = re.compile(r"\*\S.*(?<=\S)\*|\*[^\s*]\*|(?<![^\W_])_+[^\W_].*_(?![^\W_])|~~.*~~")
BLOCK_MARKUP = re.compile(r"^(?=#{1,6}(?:\s|$)|>|[-+*]\s|~~~|[-=*_|:][-=*_|: ]*$)")
ORDERED = re.compile(r"^(\d{1,9})(?=[.)]\s)")
BULLET = re.compile(r"^(?:[^\w\s(\[①-⑳☐☑☒✓✔✗]|[oㅇㆍ](?=\s))\s*")


def to_markdown(document: Document, *, furniture: bool = False) -> str:
    shown = [each for each in document.elements if each.searchable or (furniture and each.type in FURNITURE)]
    below_title = any(element.type is ElementType.TITLE for element in shown)
    pieces, depth = [], 0
    for element in shown:
        # An item that is indented with no item above it would be rendered as code.
        before, depth = depth, min(element.level or 1, depth + 1) if element.type is ElementType.LIST_ITEM else 0
        text = element_markdown(element, below_title=below_title)
        pieces += ["\n" if before and depth else "\n\n", "    " * (depth - 1) + text]
    return "".join(pieces[1:]) + "\n"


def element_markdown(element: Element, *, below_title: bool = False) -> str:
    text = element.text
    if element.table:
        return table_markdown(element.table)
    match element.type:
        case ElementType.TITLE | ElementType.HEADING:
            depth = (element.level or 1) + (below_title and element.type is ElementType.HEADING)
            return f"{'#' * min(depth, 6)} {re.sub(r'(?<= )(?=#+$)', chr(92) * 2, _inline(text))}"
        case ElementType.LIST_ITEM:
            if element.role == "bullet":
                return f"- {_line(BULLET.sub('', text))}"
            if number := ORDERED.match(text):
                return f"{text[: number.end() + 1]} {_line(text[number.end() + 1 :].lstrip())}"
            return f"- {_line(text)}"
        case ElementType.CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
        case ElementType.WARNING | ElementType.CALLOUT:
            return "\n>\n".join(f"> {_line(paragraph)}" for paragraph in text.split("\n"))
        case _:
            return "\n".join(map(_line, text.splitlines()))


def table_markdown(table: Table) -> str:
    """A pipe table, or HTML where cells span or the header has several rows, which pipes cannot say."""
    if any(
        cell.row_span > 1 or cell.col_span > 1 or (cell.row and cell.role == "column_header") for cell in table.cells
    ):
        return table_html(table)
    rows = [[""] * table.columns for _ in range(table.rows)]
    for cell in table.cells:
        rows[cell.row][cell.col] = _inline(" ".join(cell.text.split())).replace("|", "\\|")
    rows.insert(1, ["---"] * table.columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inline(text: str) -> str:
    text = INLINE_MARKUP.sub(r"\\\g<0>", text)
    return EMPHASIS.sub(r"\\\g<0>", text) if PAIRED_EMPHASIS.search(text[:5000]) or len(text) > 5000 else text


def _line(text: str) -> str:
    return ORDERED.sub(r"\1\\", BLOCK_MARKUP.sub(r"\\", _inline(text)))

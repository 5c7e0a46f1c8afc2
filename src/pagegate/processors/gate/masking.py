"""Puts the marker in place of a document's withheld parts, and takes it out again.

`mask` moves each element that a part touches to `Document.unmasked` and leaves a masked copy under the same ID, so
order and relations stay as they were. `unmask` is its inverse. Any edit of a masked document is: unmask, edit, mask.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from pagegate.processors.gate.view import page_ranges, pages_of
from pagegate.schemas.document import (
    HEADINGS,
    WITHHELD,
    Cell,
    Document,
    Element,
    ElementType,
    Inline,
    Table,
    TextSpan,
    Withheld,
)
from pagegate.schemas.geometry import Box


def mask(document: Document) -> None:
    by_element: dict[str, list[Withheld]] = defaultdict(list)
    by_page: dict[int | None, list[Withheld]] = defaultdict(list)
    for part in document.withheld:
        (by_page[part.page] if part.scope == "page" else by_element[part.element_id]).append(part)
    for index, element in enumerate(document.elements if document.withheld else ()):
        of_pages = [part for page in pages_of(element) for part in by_page.get(page, ())]
        if parts := by_element.get(element.element_id, []) + of_pages:
            document.unmasked.append(element.model_copy(deep=True))
            replace_element(document, index, _masked(element, parts))


def unmask(document: Document) -> None:
    originals = {element.element_id: element for element in document.unmasked}
    document.unmasked = []
    for index, element in enumerate(document.elements if originals else ()):
        if original := originals.get(element.element_id):
            original.heading_path = element.heading_path
            if original.figure and element.figure:
                original.figure.caption = element.figure.caption
            replace_element(document, index, original)


def replace_element(document: Document, index: int, new: Element) -> None:
    """Replaces an element and the copies of its text: a heading's in later paths, and a caption's in its figure."""
    old, document.elements[index] = document.elements[index], new
    if old.text == new.text:
        return
    if new.type in HEADINGS:
        _rename_section(document.elements[index + 1 :], len(old.heading_path), old.text, new.text)
    captioned = {relation.target for relation in new.relations if relation.type == "caption_of"}
    for other in document.elements if captioned else ():
        if other.element_id in captioned and other.figure and other.figure.caption == old.text:
            other.figure.caption = new.text


def _rename_section(following: list[Element], depth: int, old: str, new: str) -> None:
    """Renames a heading in its section's paths, including footnotes that come after the next heading on that page."""
    last_page = None
    for element in following:
        path = element.heading_path
        if last_page is not None and element.page > last_page:
            return
        if last_page is None and element.type in HEADINGS and len(path) <= depth:
            last_page = element.page
        elif (last_page is None or element.type is ElementType.FOOTNOTE) and path[depth : depth + 1] == [old]:
            element.heading_path = [*path[:depth], new, *path[depth + 1 :]]


def with_text(element: Element, text: str) -> Element:
    """A copy of an element that is no table, with other text."""
    copy = element.model_copy(update={"text": text, "searchable": element.searchable and bool(text.strip())})
    copy.inlines = _matching_inlines(element.inlines, text)
    if element.figure and element.type is ElementType.FIGURE:
        copy.figure = element.figure.model_copy(update={"labels": text.splitlines()})
    return copy


def with_table(element: Element, table: Table) -> Element:
    from pagegate.processors.tables.elements import table_text

    return element.model_copy(update={"table": table, "text": table_text(table)})


def _matching_inlines(inlines: list[Inline], text: str) -> list[Inline]:
    """The inlines that still match the text.

    An inline repeats its text, so a stale one would leak a withheld reading.
    """
    return [each for each in inlines if text.startswith(each.text, each.start)]


def _masked(element: Element, parts: list[Withheld]) -> Element:
    if element.table:
        masked = with_table(element, _masked_table(element.table, parts))
    else:
        masked = with_text(element, _cut(element.text, (_range(element, part) for part in parts)))
    masked.text_spans = [_masked_span(span, element, parts) for span in element.text_spans]
    # A page shows one marker. A warning keeps its own, for the sake of the steps that it guards.
    holds_marker = any(part.element_id == element.element_id for part in parts)
    silent = masked.text == WITHHELD and element.type is not ElementType.WARNING
    masked.searchable = holds_marker or (element.searchable and not silent)
    return masked


def _range(element: Element, part: Withheld) -> tuple[int, int]:
    if part.scope == "token":
        return part.start, part.start + len(part.reading)
    if part.scope == "page" and part.page is not None:
        return page_ranges(element)[part.page]
    return 0, len(element.text)


def _cut(text: str, ranges: Iterable[tuple[int, int]]) -> str:
    """The text with one marker for each group of overlapping ranges."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(ranges):
        if start > done or not pieces:
            pieces += [text[done:start], WITHHELD]
        done = max(done, start + len(text[start:end].rstrip()))
    return "".join(pieces) + (text[done:] if text[done:].strip() else "")


def _masked_table(table: Table, parts: list[Withheld]) -> Table:
    """The table with its withheld parts masked. A doubt about the whole table masks its rows on that page.

    If those are all its rows, the grid is dropped too.
    """
    pages = {part.page for part in parts if part.scope in ("element", "page")}
    if all(cell.page in pages for cell in table.cells):
        whole = partial(replace, row=0, col=0, row_span=1, col_span=1, role="data", text=WITHHELD, inlines=[])
        return Table(rows=1, columns=1, cells=[whole(cell) for cell in table.cells[:1]])
    by_cell: dict[str | None, list[Withheld]] = defaultdict(list)
    for part in parts:
        by_cell[part.cell_id].append(part)

    def masked(cell: Cell) -> Cell:
        own = by_cell.get(cell.cell_id, [])
        if cell.page in pages or any(part.scope == "cell" for part in own):
            return replace(cell, text=WITHHELD, inlines=[])
        ranges = [(part.start, part.start + len(part.reading)) for part in own]
        text = _cut(cell.text, ranges)
        return replace(cell, text=text, inlines=_matching_inlines(cell.inlines, text)) if own else cell

    return table.model_copy(update={"cells": [masked(cell) for cell in table.cells], "unplaced": []})


def _masked_span(span: TextSpan, element: Element, parts: list[Withheld]) -> TextSpan:
    text = span.text
    for part in parts:
        if part.page != span.page and (part.scope != "element" or element.table):
            continue
        if part.scope in ("element", "page") or part.region is None:
            text = WITHHELD
        elif _is_on_line(Box.of_region(part.region), Box.of_region(span.bbox.normalized)):
            text = text.replace(part.reading, WITHHELD) if part.reading and part.reading in span.text else WITHHELD
    return span if text == span.text else replace(span, text=text)


def _is_on_line(region: Box, line: Box) -> bool:
    return max(region.share_in(line), line.share_in(region)) > 0.4

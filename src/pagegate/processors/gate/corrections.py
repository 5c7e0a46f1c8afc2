"""Applies a person's corrections to a document: text, an element's type, a table's grid, and withheld parts.

Text spans are never changed, since they record what the engines read and where.
"""

import re
from itertools import groupby

from pagegate.processors.gate.grid_edits import edit_grid
from pagegate.processors.gate.masking import mask, replace_element, unmask, with_table, with_text
from pagegate.processors.gate.withholding import settle
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import (
    ANNOTATION,
    FURNITURE,
    HEADINGS,
    STRUCK,
    Cell,
    Correction,
    Document,
    Element,
    ElementType,
    Figure,
    Table,
)

KEEP_TEXT_IN_PLACE = ("header_rows", "header_columns")


def apply_corrections(document: Document, corrections: list[Correction]) -> str | None:
    """Applies all in order and fills in each `original`, or changes nothing and returns the cause."""
    draft = working_copy(document)
    unsettled = {part.withheld_id for part in document.withheld}

    def settles_part(correction: Correction) -> bool:
        """Whether the correction settles a withheld part. A gap's element shares that ID, so only the first does."""
        if settles := correction.change == "text" and correction.target in unsettled:
            unsettled.remove(correction.target)
        return settles

    for settles, run in groupby(corrections, settles_part):
        if refusal := (settle if settles else _edit_all)(draft, list(run)):
            return refusal
    document.elements, document.withheld, document.unmasked = draft.elements, draft.withheld, draft.unmasked
    return None


def can_be_searchable(element: Element) -> bool:
    """False for furniture, struck text and comments, until a correction gives them another type."""
    return element.type not in FURNITURE and element.role not in (STRUCK, ANNOTATION)


def working_copy(document: Document) -> Document:
    """A copy that corrections can change. It shares the pages, spans and grids, which they replace but never alter."""

    def copied(elements: list[Element]) -> list[Element]:
        return [each.model_copy(update={"figure": each.figure and each.figure.model_copy()}) for each in elements]

    withheld = [part.model_copy() for part in document.withheld]
    changes = {"elements": copied(document.elements), "unmasked": copied(document.unmasked), "withheld": withheld}
    return document.model_copy(update=changes)


def _edit_all(document: Document, corrections: list[Correction]) -> str | None:
    unmask(document)
    try:
        for correction in corrections:
            _edit(document, correction)
    except PagegateError as error:
        return str(error)
    mask(document)
    return None


def _edit(document: Document, correction: Correction) -> None:
    index, element, cell = _find(document, correction.target)
    current = (cell or element).text
    if correction.original not in (None, current):
        raise PagegateError(f"The text that was corrected is no longer there. It now reads “{current[:80]}”.")
    if correction.change == "type":
        _refuse_if_withholding(document, element, bool(element.table) != (correction.type is ElementType.TABLE))
        edited = _retyped(element, correction)
    elif element.table and cell:
        if correction.change == "text":
            cell.text = correction.text
        else:
            _refuse_if_withholding(document, element, correction.change not in KEEP_TEXT_IN_PLACE)
            edit_grid(element.table, cell, correction)
        edited = with_table(element, element.table)
    elif element.table or correction.change != "text":
        raise PagegateError("A table is corrected cell by cell, and only a table's cells can be split or merged.")
    else:
        edited = with_text(element, correction.text)
    correction.original = current
    edited.searchable = can_be_searchable(edited) and bool(edited.text.strip())
    replace_element(document, index, edited)
    if correction.change == "text":
        _follow_withheld(document, element, cell, correction.text)
    elif correction.change == "type":
        _rebuild_paths(document.elements, index, element)


def _find(document: Document, target: str) -> tuple[int, Element, Cell | None]:
    """The element's index, and the element. For a cell, the element has a copy of its table, which holds that cell."""
    for index, element in enumerate(document.elements):
        if element.element_id == target:
            return index, element, None
        if element.table and any(cell.cell_id == target for cell in element.table.cells):
            table = element.table.model_copy(deep=True)
            cell = next(cell for cell in table.cells if cell.cell_id == target)
            return index, element.model_copy(update={"table": table}), cell
    raise PagegateError(f"The document has no element, cell or withheld part {target} to correct.")


def _refuse_if_withholding(document: Document, element: Element, moves_text: bool) -> None:
    inside = (part.element_id == element.element_id and part.scope in ("token", "cell") for part in document.withheld)
    if moves_text and any(inside):
        raise PagegateError("It holds withheld values, which would lose their places. Settle those first.")


def _follow_withheld(document: Document, element: Element, cell: Cell | None, text: str) -> None:
    """Updates the withheld parts of corrected text: they are settled, but a doubtful token still in it stays."""
    kept, taken = [], set[int]()
    for part in document.withheld:
        if part.scope == "page" or (part.element_id, part.cell_id) != (element.element_id, cell and cell.cell_id):
            kept.append(part)
        elif part.scope == "token" and part.reading:
            starts = {found.start() for found in re.finditer(re.escape(part.reading), text)} - taken
            if starts:
                part.start = min((abs(start - part.start), start) for start in starts)[1]
                taken.add(part.start)
                kept.append(part)
    document.withheld = kept


def _retyped(element: Element, correction: Correction) -> Element:
    if (kind := correction.type) is None:
        raise PagegateError("A change of type must name the new type.")
    level = max(correction.count or 1, 1) if kind in (ElementType.HEADING, ElementType.LIST_ITEM) else None
    if kind is element.type:
        return element.model_copy(update={"level": level})
    figure = None
    if kind in (ElementType.FIGURE, ElementType.EQUATION):
        figure = Figure(crop=element.figure and element.figure.crop)
    relations = [each for each in element.relations if each.type == "next"]
    changes = {"type": kind, "level": level, "role": None, "figure": figure, "table": None, "relations": relations}
    retyped = element.model_copy(update=changes)
    return with_table(retyped, _table_of(element)) if kind is ElementType.TABLE else with_text(retyped, element.text)


def _table_of(element: Element) -> Table:
    """Makes a table of an element's text. Lines become rows, the first the header, and tabs or bars divide cells."""
    rows = [re.split(r"\s*[\t|]\s*", line.strip()) for line in element.text.splitlines() if line.strip()] or [[""]]
    columns = max(map(len, rows))
    cells = [
        Cell(
            cell_id=f"{element.element_id}-r{row}c{col}",
            row=row,
            col=col,
            role="data" if row else "column_header",
            text=text,
            page=element.page,
            bbox=element.bbox,
        )
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts + [""] * (columns - len(texts)))
    ]
    return Table(rows=len(rows), columns=columns, cells=cells)


def _depth(element: Element) -> int | None:
    """Its level in the outline, where the title is 0."""
    if element.type not in HEADINGS or element.role == "sidebar":
        return None
    return 0 if element.type is ElementType.TITLE else element.level


def _rebuild_paths(elements: list[Element], changed: int, before: Element) -> None:
    """Works out `heading_path` anew for a retyped element, and for the section that it opened or now opens."""
    depths = [depth for depth in (_depth(before), _depth(elements[changed])) if depth is not None]
    outline: list[tuple[int, str]] = []
    for index, element in enumerate(elements):
        depth = _depth(element)
        if index > changed and (not depths or (depth is not None and depth <= min(depths))):
            return
        if depth is not None:
            outline = [entry for entry in outline if entry[0] < depth]
        if index >= changed:
            element.heading_path = [] if element.type in FURNITURE else [text for _, text in outline]
        if depth is not None:
            outline.append((depth, element.text))

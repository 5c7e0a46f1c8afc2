"""The other way past the gate: a person's word, recorded in the document."""

from pagegate.schemas.document import Approval, Correction, Document, Element, ElementType
from pagegate.schemas.events import OperatorAction


def approve(document: Document, action: OperatorAction) -> str | None:
    """Accepts the document with the action's corrections, or leaves it as it is and says why."""
    if not document.pages:
        return "Nothing was read from this file, so there is nothing to approve."
    owners = {element.element_id: element for element in document.elements if not element.table}
    owners |= {cell.cell_id: each for each in document.elements if each.table for cell in each.table.cells}
    if unknown := [each.target for each in action.corrections if each.target not in owners]:
        return f"The document has no element or cell {unknown[0]} to correct. A table is corrected cell by cell."
    made = [_correct(document, owners[each.target], each) for each in action.corrections]
    document.status = "accepted"
    document.approval = Approval(actor=action.actor, at=action.at, note=action.note, corrections=made)
    return None


def _correct(document: Document, element: Element, correction: Correction) -> Correction:
    """Spans keep what was read, since they say what the engines saw and where."""
    from pagegate.processors.tables.elements import table_text

    text = correction.text
    if element.table:
        cell = next(cell for cell in element.table.cells if cell.cell_id == correction.target)
        original, cell.text = cell.text, text
        element.text = table_text(element.table)
    else:
        original, element.text = element.text, text
    element.searchable &= bool(element.text.strip())
    if element.figure and element.type is ElementType.FIGURE:
        element.figure.labels = text.splitlines()
    for other in document.elements:
        if element.type in (ElementType.TITLE, ElementType.HEADING):
            other.heading_path = [text if heading == original else heading for heading in other.heading_path]
        if element.type is ElementType.CAPTION and other.figure and other.figure.caption == original:
            other.figure.caption = text
    return Correction(target=correction.target, text=text, original=original)

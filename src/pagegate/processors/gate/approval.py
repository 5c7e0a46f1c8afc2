"""The other way past the gate: a person's approval, recorded in the document."""

from pagegate.processors.gate.corrections import apply_corrections
from pagegate.processors.gate.withholding import mark_unread_pages
from pagegate.schemas.document import Approval, Document
from pagegate.schemas.events import OperatorAction


def approve(document: Document, action: OperatorAction) -> str | None:
    """Accepts the document with the action's corrections, or changes nothing and returns the cause.

    Corrections of an earlier approval stay in the record, before the new ones.
    """
    if not document.elements and not document.children:
        return "Nothing was read from this file, so there is nothing to approve."
    corrections = [each.model_copy() for each in action.corrections]
    if refusal := apply_corrections(document, corrections):
        return refusal
    if document.status == "quarantined":
        mark_unread_pages(document)
    earlier = document.approval.corrections if document.approval else []
    document.status = "accepted"
    document.approval = Approval(actor=action.actor, at=action.at, note=action.note, corrections=earlier + corrections)
    return None

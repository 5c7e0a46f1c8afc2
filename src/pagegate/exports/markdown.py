"""Markdown."""

from pagegate.schemas.document import FURNITURE, Document


def to_markdown(document: Document, *, furniture: bool = False) -> str:
    shown = (e for e in document.elements if e.searchable or (furniture and e.type in FURNITURE))
    return "\n\n".join(element.text for element in shown) + "\n"

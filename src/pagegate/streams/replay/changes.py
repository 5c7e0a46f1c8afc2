"""How a document that was read again differs from the one that stands."""

import difflib
import hashlib
from dataclasses import dataclass
from typing import Self

from pagegate.exports.markdown import to_markdown
from pagegate.lifecycle.results import is_worse
from pagegate.schemas.base import Model
from pagegate.schemas.document import Document

KINDS = {
    "worse": "would be worse, and stay as published",
    "mended": "would leave quarantine",
    "reasons": "would stay in quarantine for other reasons",
    "text": "would change in text or structure",
    "details": "would change only in boxes, roles or confidences",
    "same": "would not change",
}


class Change(Model):
    document_id: str
    name: str
    kind: str
    """One of `KINDS`."""
    lines: list[str]
    """The verdicts, where they differ, and a diff of the Markdown."""


@dataclass
class Summary:
    """What a comparison needs of a document, so that memory never holds two long ones."""

    head: Document
    """Without its pages and elements."""
    markdown: list[str]
    digest: bytes
    """Of its elements."""

    @classmethod
    def of(cls, document: Document) -> Self:
        digest = hashlib.sha256()
        for element in document.elements:
            digest.update(element.encode())
        head = document.model_copy(update={"pages": [], "pictures": [], "elements": [], "unmasked": []})
        return cls(head, to_markdown(document, furniture=True).splitlines(), digest.digest())


def compare(before: Summary, after: Summary) -> Change:
    old, new = before.head, after.head
    lines = list(difflib.unified_diff(before.markdown, after.markdown, n=0))[2:]
    diff = [line for line in lines if line[1:] and line[0] != "@"]
    verdicts = [f"{_verdict(old)} -> {_verdict(new)}"] if _verdict(old) != _verdict(new) else []
    if old.status == "accepted" and is_worse(new, old):
        kind = "worse"
    elif old.status != new.status:
        kind = "mended"
    elif verdicts and new.status == "quarantined":
        kind = "reasons"
    else:
        kind = "text" if diff else "details" if before.digest != after.digest else "same"
    return Change(document_id=new.document_id, name=new.source.name, kind=kind, lines=verdicts + diff)


def _verdict(document: Document) -> str:
    codes = ", ".join(sorted({reason.code for reason in document.reasons}))
    return f"{document.status} ({codes})" if codes else document.status

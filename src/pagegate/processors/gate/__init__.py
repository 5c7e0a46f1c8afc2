"""The one way to the accepted topic."""

from pagegate.processors.contract import Context
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job


def gate(document: Document, job: Job, context: Context) -> None:
    document.status = "quarantined" if document.reasons else "accepted"

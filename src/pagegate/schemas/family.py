"""Documents inside documents: the members of an archive, and the attachments of a mail or a PDF."""

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.reasons import Reason


class Parent(Model):
    """The document that this one came out of, and whose rights and withdrawal it shares."""

    document_id: str
    document_version_id: str
    name: str
    refusal: Reason | None = None
    """Why this one could not be unpacked from it. Intake quarantines it with that reason."""


class Child(Model):
    """A member or an attachment, which is a document of its own with its own verdict."""

    document_id: str
    """The same in every version of the parent that holds a member under this name."""
    name: str
    """Its path in the archive, or the attachment's file name."""
    blob: BlobRef
    refusal: Reason | None = None
    """Why it could not be unpacked, if it is locked or corrupt. Its blob is then empty."""

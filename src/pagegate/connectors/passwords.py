"""Decrypts a PDF in the process that submits it, so that the password reaches no event, store or log."""

import hashlib
import secrets
from pathlib import Path

from pagegate.processors.contract import Store
from pagegate.processors.formats.media import has_pdf_header
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.keys import snapshot_key


def unlock(arrival: DocumentArrived, path: Path, password: str | None, store: Store) -> DocumentArrived:
    """Stores a decrypted copy of a local PDF and points the arrival at it. Other files are left alone."""
    if password and (data := unlocked(locked := path.read_bytes(), password)) is not locked:
        arrival.blob = store.put(snapshot_key(arrival.document_id, hashlib.sha256(data).hexdigest()), data)
    return arrival


def unlocked(data: bytes, password: str | None) -> bytes:
    """Returns a copy that needs no password, or `data` itself if it is no locked PDF or the password is wrong.

    A ban on copying stays in force, unless the password is the owner's.
    """
    if not password or not has_pdf_header(data) or b"/Encrypt" not in data:
        return data
    import pymupdf

    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            if document.is_repaired or not document.authenticate(password):
                return data
            if document.permissions & pymupdf.PDF_PERM_COPY:
                return bytes(document.tobytes(encryption=pymupdf.PDF_ENCRYPT_NONE, no_new_id=True))
            # Only an encrypted file carries permissions. This one opens without a password, and differs each time.
            kept = {"permissions": document.permissions, "owner_pw": secrets.token_hex(16)}
            return bytes(document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, **kept))
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):
        return data

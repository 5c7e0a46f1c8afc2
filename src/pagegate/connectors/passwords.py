"""Opens a PDF with its password where the file is handed in, so that the password reaches no event, store or log."""

import hashlib
import secrets
from pathlib import Path

from pagegate.processors.contract import Store
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.keys import snapshot_key

HEADER_REACH = 1024


def unlock(arrival: DocumentArrived, path: Path, password: str | None, store: Store) -> DocumentArrived:
    """Points the arrival of a local file at its unlocked copy, which is stored as the document's source."""
    if password and (data := unlocked(locked := path.read_bytes(), password)) is not locked:
        arrival.blob = store.put(snapshot_key(arrival.document_id, hashlib.sha256(data).hexdigest()), data)
    return arrival


def unlocked(data: bytes, password: str | None) -> bytes:
    """A copy that needs no password. Any other file comes back as it is, for intake to judge.

    A ban on copying stays in force, unless the password is the owner's.
    """
    if not password or b"%PDF-" not in data[:HEADER_REACH] or b"/Encrypt" not in data:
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

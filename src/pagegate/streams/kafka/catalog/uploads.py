"""Which objects in pagegate's own bucket an arrival may name. An upload belongs to the first document that names it."""

import hashlib
import re
from contextlib import suppress

from pagegate.connectors.store.s3 import ChangedMeanwhileError, S3Store
from pagegate.lifecycle import rights
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.keys import snapshot_key
from pagegate.schemas.reasons import Reason, ReasonCode

OWN_FOLDERS = {"documents", "catalog", "uploads", "replays", "dead-letters", "sources", "upgrades"}
"""What pagegate writes. Of all that, an arrival may name only its own document's source."""


class Claim(Model):
    document_id: str
    producer: str
    access: list[str]
    tag: str
    """The object's. Other bytes under the same key are another upload."""

    def allows(self, arrival: DocumentArrived) -> bool:
        """Whether the arrival may read the upload: it is the owner's, or has the same producer and access rights."""
        alike = self.producer == arrival.metadata.producer and rights.same(self.access, arrival.metadata.access)
        return alike or self.document_id == arrival.document_id


def claim(store: S3Store, arrival: DocumentArrived) -> Reason | None:
    """Records which document owns the announced object, or returns the reason why this arrival may not read it."""
    blob = arrival.blob
    if blob.bucket and blob.bucket != store.bucket:
        return None
    steps = re.split(r"[/\\]", blob.key)
    if blob.key == snapshot_key(arrival.document_id, steps[-1]) and steps[-1].isalnum():
        return None
    if steps[0].casefold() in {"", *OWN_FOLDERS} or {".", ".."} & set(steps):
        return _out_of_bounds("The key is not one that a producer may name. Upload the file under incoming/.")
    try:
        tag = store.tag(blob)
    except BlobMissingError as error:
        return _out_of_bounds(f"{error}. Send the file again.")
    ours = Claim(
        document_id=arrival.document_id, producer=arrival.metadata.producer, access=arrival.metadata.access, tag=tag
    )
    while True:
        found, version = _read(store, blob.key)
        if found and found.tag == tag and not found.allows(arrival):
            return _out_of_bounds("That upload belongs to another document. Upload the file under a key of its own.")
        if found and found.tag == tag and (found == ours or found.document_id != ours.document_id):
            return None
        with suppress(ChangedMeanwhileError):
            store.swap(_key(blob.key), ours.encode(), version)
            return None


def delete(store: S3Store, document_id: str, key: str) -> None:
    """Deletes an upload, unless it is another document's. A key that the store cannot have is passed over."""
    found, _ = _read(store, key)
    if found is None or found.document_id == document_id:
        with suppress(BlobMissingError):
            tag = store.tag(BlobRef(key=key))
            if found is None or found.tag == tag:
                store.delete(key)
        store.delete(_key(key))


def _read(store: S3Store, key: str) -> tuple[Claim | None, str | None]:
    try:
        data, version = store.get_tagged(BlobRef(key=_key(key)))
    except BlobMissingError:
        return None, None
    return Claim.decode(data), version


def _key(key: str) -> str:
    return f"uploads/{hashlib.sha256(re.sub('/+', '/', key).encode()).hexdigest()[:32]}.json"


def _out_of_bounds(message: str) -> Reason:
    return Reason(code=ReasonCode.SOURCE_MISSING, message=message)

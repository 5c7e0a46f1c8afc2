"""Object stores. Each one fulfils `processors.contract.Store`."""

import hashlib

from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef


def describe(key: str, data: bytes) -> BlobRef:
    return BlobRef(key=key, sha256=hashlib.sha256(data).hexdigest(), size=len(data))


def verified(ref: BlobRef, data: bytes) -> bytes:
    if ref.sha256 and hashlib.sha256(data).hexdigest() != ref.sha256.lower():
        raise BlobMissingError(f"{ref.key} does not have the SHA-256 that was announced for it")
    return data

"""Identities, and the keys in the store that follow from them. All that belongs to a version has one prefix."""

import hashlib

UPLOADS = "incoming/"
"""What a producer puts here, in pagegate's own bucket, goes with the document when that is purged."""
CATALOG = "catalog/"


def record_key(document_id: str) -> str:
    digest = hashlib.sha256(document_id.encode()).hexdigest()
    return f"{CATALOG}{digest[:2]}/{digest[2:32]}.json"


def version_id(document_id: str, sha256: str) -> str:
    """The same for the same bytes under the same document ID, wherever and whenever they are parsed."""
    return hashlib.sha256(f"{document_id}\0{sha256}".encode()).hexdigest()[:32]


def artifact_key(document_version_id: str, name: str) -> str:
    return f"documents/{document_version_id}/{name}"


def canonical_key(document_version_id: str, sha256: str) -> str:
    return artifact_key(document_version_id, f"document-{sha256[:16]}.json")


def snapshot_key(document_id: str, sha256: str) -> str:
    return artifact_key(version_id(document_id, sha256), f"source/{sha256}")

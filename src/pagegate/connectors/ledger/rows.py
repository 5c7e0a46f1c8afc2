"""Converts events to ledger rows."""

import hashlib
import math
from contextlib import suppress
from typing import Any, Self, TypeGuard

from msgspec import DecodeError
from pydantic import Field, ValidationError
from sqlalchemy import Table

from pagegate.connectors.ledger import tables
from pagegate.connectors.ledger.search import fold
from pagegate.processors.contract import BlobMissingError, Store
from pagegate.schemas import long_json
from pagegate.schemas.base import Model
from pagegate.schemas.document import Fingerprint, PageType, Revisions, Source
from pagegate.schemas.events import (
    DocumentAccepted,
    DocumentQuarantined,
    DocumentSkipped,
    DocumentWithdrawn,
    OperatorAction,
)
from pagegate.schemas.trace import ModelUsage

Verdict = DocumentAccepted | DocumentQuarantined
Event = Verdict | DocumentSkipped | DocumentWithdrawn | OperatorAction
Values = dict[str, Any]

OCR_PAGES = (PageType.SCANNED, PageType.HYBRID, PageType.CORRUPTED_TEXT)
READING_CAUSES = ("arrival", "retry", "replay")
LONGEST_PRODUCER = 200


class _Trace(Model):
    timings: dict[str, float]
    model_usage: list[ModelUsage] = Field(default_factory=list)


class _Page(Model):
    page_type: PageType
    trace: _Trace


class DocumentStats(Model):
    """The part of a canonical document that the ledger counts, which is quick to load however long that is."""

    source: Source
    language: str | None = None
    revisions: Revisions
    fingerprint: Fingerprint
    pages: list[_Page] = Field(default_factory=list)
    pictures: list[_Page] = Field(default_factory=list)

    @classmethod
    def _from_json(cls, data: bytes) -> Self:
        outline, (pages, *_) = long_json.without(data, "pages", "elements", "unmasked")
        stats = cls.model_validate_json(outline)
        stats.pages = [_Page.model_validate_json(bytes(page)) for page in long_json.items(pages)]
        return stats


def key(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


def verdict_id(document_id: str, arrival_id: str | None, version: str | None, status: str) -> str:
    return key(document_id, arrival_id, version, status)


def has_row(event: Model) -> TypeGuard[Event]:
    """Whether the event is stored as a row. Withheld parts are not: they come from the document's record."""
    is_part = isinstance(event, DocumentQuarantined) and event.part is not None
    return isinstance(event, Event) and not is_part and getattr(event, "action", None) != "republish"


def document_id_of(event: Event) -> str:
    """Returns the ID of the event's document.

    For a dead letter it is the topic, partition and offset of the original.
    """
    if isinstance(event, DocumentQuarantined) and event.document_id is None:
        return event.origin or str(event.decided_at)
    return event.document_id or ""


def to_row(event: Event, store: Store, sample_share: float) -> tuple[Table, Values]:
    """Converts an event to a row. Idempotent: the same event always gives the same row ID."""
    if isinstance(event, Verdict):
        return tables.verdicts, _verdict(event, sample_share) | _counts(_stats(event, store), event.cause)
    ids = {"document_key": key(event.document_id)}
    if isinstance(event, OperatorAction):
        values = event.model_dump(include=set(tables.actions.c.keys()) - {"readings"})
        values["review_seconds"] = event.review_seconds if 0 <= (event.review_seconds or 0) < math.inf else None
        values["readings"] = [reading.model_dump(exclude_none=True) for reading in event.readings]
        return tables.actions, ids | values | {"id": key(event.document_id, event.action_id)}
    ids |= {"id": key(event.document_id, event.request_id), "request_id": event.request_id}
    if isinstance(event, DocumentSkipped):
        return tables.answers, ids | event.model_dump(include={"outcome", "status", "message", "decided_at"})
    outcome = "purged" if event.purged else "removed"
    return tables.answers, ids | {"outcome": outcome, "status": None, "message": None, "decided_at": event.decided_at}


def _verdict(event: Verdict, sample_share: float) -> Values:
    arrival, held = event.arrival, event if isinstance(event, DocumentQuarantined) else None
    reasons = held.reasons if held else []
    document_id = document_id_of(event)
    status = "quarantined" if held else "accepted"
    approved_by = event.approved_by if isinstance(event, DocumentAccepted) else None
    name, path = (arrival.name, arrival.path) if arrival else (f"event at {document_id}", None)
    # The draw is a digest, so that a rebuild draws the same documents.
    drawn = int(key("sample", event.document_version_id)[:8], 16) < sample_share * 16**8
    return {
        "id": verdict_id(document_id, arrival.arrival_id if arrival else None, event.document_version_id, status),
        "document_key": key(document_id),
        "document_id": document_id,
        "document_version_id": event.document_version_id,
        "arrival_id": arrival and arrival.arrival_id,
        "name": name,
        **path_columns(name, path),
        "access": access_column(arrival.metadata.access if arrival else []),
        "producer": arrival.metadata.producer[:LONGEST_PRODUCER] if arrival else "unknown",
        "status": status,
        "state": status,
        "latest": True,
        "cause": event.cause,
        "stage": held.stage if held else "gate",
        "codes": "".join(f" {code}" for code in dict.fromkeys(reason.code for reason in reasons)) + " ",
        "page": reasons[0].page if reasons else None,
        "message": reasons[0].message if reasons else None,
        "approved_by": approved_by,
        "sampled": drawn and not held and not approved_by,
        "arrived_at": arrival and arrival.arrived_at,
        "decided_at": event.decided_at,
        "day": event.decided_at.date(),
        "verdict_seconds": _waited(event),
        "review_seconds": 0.0,
        "canonical": event.canonical and event.canonical.model_dump(),
    }


def path_columns(name: str, path: str | None) -> Values:
    return {"path": path, "search": fold(f"{name} {path or ''}")}


def access_column(groups: list[str]) -> str:
    return "".join(f"\n{group}" for group in groups) + "\n" * bool(groups)


def _waited(event: Verdict) -> float | None:
    seconds = (event.decided_at - event.arrival.arrived_at).total_seconds() if event.arrival else 0
    return seconds if seconds > 0 and event.cause == "arrival" else None


def _stats(event: Verdict, store: Store) -> DocumentStats | None:
    if isinstance(event, DocumentAccepted) and event.document:
        return DocumentStats.model_validate(event.document, from_attributes=True)
    if event.canonical:
        with suppress(BlobMissingError, ValidationError, DecodeError):  # purged or cleaned away since
            return DocumentStats.decode(store.get(event.canonical))
    return None


def _counts(stats: DocumentStats | None, cause: str) -> Values:
    pages = stats.pages if stats else []
    read = [*pages, *stats.pictures] if stats and cause in READING_CAUSES else []
    usages = [usage for page in read for usage in page.trace.model_usage]
    kinds = [page.page_type for page in pages]
    return {
        "pages": len(pages),
        "ocr_pages": sum(kind in OCR_PAGES for kind in kinds),
        **{f"{kind}_pages": kinds.count(kind) for kind in PageType},
        "tables": stats.fingerprint.tables if stats else 0,
        "cpu_seconds": sum(sum(page.trace.timings.values()) for page in read),
        "model_calls": sum(usage.calls for usage in usages),
        "model_input_tokens": sum(usage.input_tokens for usage in usages),
        "model_output_tokens": sum(usage.output_tokens for usage in usages),
        "language": stats and stats.language,
        "parser": stats and stats.revisions.parser,
        "policy": stats and stats.revisions.policy,
        "source_key": stats and stats.source.blob and stats.source.blob.key,
    }

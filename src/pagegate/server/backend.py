"""The interface between the HTTP routes and a runtime. `folder.py` and `stream.py` implement it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, Protocol

from pagegate.processors.contract import Store
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Record
from pagegate.schemas.events import DocumentArrived, OperatorAction
from pagegate.schemas.options import Metadata


class Pending(Model):
    """An upload that has no verdict yet. It holds only the source and the rights, for access checks."""

    arrival_id: str
    noted_at: datetime
    metadata: Metadata

    @classmethod
    def of(cls, arrival: DocumentArrived) -> "Pending":
        rights = Metadata(producer=arrival.metadata.producer, access=arrival.metadata.access)
        return cls(arrival_id=arrival.arrival_id, noted_at=datetime.now(UTC), metadata=rights)


@dataclass
class Answer:
    outcome: str
    message: str | None = None


class Backend(Protocol):
    """All methods but `answer` block, and are thread-safe. An outage raises `PagegateError` or `OSError`."""

    scratch: Path | None
    """Where uploads are written as they come in. None is the system's temporary folder."""

    @property
    def store(self) -> Store: ...

    def look_up(self, document_id: str) -> tuple[Record, Pending | None]:
        """Returns the document's record, and its last upload if that has no verdict yet."""

    def submit(self, arrival: DocumentArrived, file: BinaryIO) -> None:
        """Stores the upload durably and queues it. On entry, the arrival's blob has only a hash and a size."""

    def withdraw(self, action: OperatorAction) -> None:
        """Withdraws the document, and cancels its uploads that have no verdict yet."""

    async def answer(self, document_id: str, request_id: str, seconds: float) -> Answer | None:
        """Waits for the outcome of a recent upload or withdrawal. Returns None after `seconds`."""

    def check(self) -> None:
        """Raises unless results can be read."""

    def close(self) -> None: ...

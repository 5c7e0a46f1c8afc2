"""What a reviewer can see and do, alike for the stream and for a `parse` output."""

import uuid
from abc import ABC, abstractmethod
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from pagegate.connectors.ledger import queue
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import Record
from pagegate.connectors.ledger.tables import HELD, PUBLISHED
from pagegate.processors.contract import BlobMissingError, Store
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.document import Correction, Document
from pagegate.schemas.events import OperatorAction
from pagegate.schemas.options import Reading
from pagegate.schemas.policy import ENGINES, Policy
from pagegate.settings import Settings

Action = Literal["retry", "approve", "exclude", "request_original", "confirm"]

LONGEST_LOOK = 1800
"""Seconds. A page that was open for longer was left open."""


class Choice(BaseModel):
    """What a reviewer has decided, for one document or for many."""

    action: Action
    note: Annotated[str, Field(max_length=2000)] | None = None
    reading: Reading = Field(default_factory=Reading)
    corrections: list[Correction] = Field(default_factory=list)
    seconds: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _can_be_read_so(self) -> Self:
        crop, engine = self.reading.crop, self.reading.engine
        if crop and not (len(crop) == 4 and all(0 <= crop[i] < crop[i] + crop[i + 2] <= 1.001 for i in (0, 1))):
            raise ValueError("a crop is x, y, width and height, each from 0 to 1 and within the page")
        if engine and engine not in ENGINES:
            raise ValueError(f"the engines are {', '.join(ENGINES)}")
        return self


def offered(verdict: Record) -> list[Action]:
    if verdict.state in PUBLISHED:
        return ["confirm", "retry", "request_original", "exclude"]
    if verdict.state not in HELD:
        return []
    if verdict.document_version_id is None:
        return ["exclude"]
    return (
        ["approve", "retry", "request_original", "exclude"]
        if verdict.pages
        else ["retry", "request_original", "exclude"]
    )


class Desk(ABC):
    def __init__(self, settings: Settings, policy: Policy, ledger: Ledger, store: Store) -> None:
        self.settings, self.policy, self.ledger, self.store = settings, policy, ledger, store

    @abstractmethod
    def refresh(self) -> None:
        """Brings the ledger up to date."""

    @abstractmethod
    def _send(self, actions: list[tuple[Record, OperatorAction]]) -> None:
        """Records the actions and sets them going, without waiting for what comes of them."""

    def close(self) -> None:
        self.ledger.engine.dispose()

    def document(self, verdict: Record) -> Document | None:
        if verdict.canonical is None:
            return None
        try:
            return Document.decode(self.store.get(BlobRef(**verdict.canonical)))
        except BlobMissingError:
            return None

    def act(self, verdicts: list[Record], choice: Choice, actor: str) -> list[OperatorAction]:
        for verdict in verdicts:
            if choice.action not in offered(verdict):
                why = (
                    "nothing was read from it"
                    if verdict.state in HELD and not verdict.pages
                    else f"it is {verdict.state}"
                )
                raise PagegateError(f"Cannot {choice.action.replace('_', ' ')} {verdict.name}: {why}.")
        seconds = choice.seconds and min(choice.seconds, LONGEST_LOOK) / max(len(verdicts), 1)
        asked = choice.action == "retry" and choice.reading.model_dump(exclude_none=True, exclude={"pages"})
        actions = [
            OperatorAction(
                action_id=uuid.uuid4().hex,
                action=choice.action,
                actor=actor,
                at=datetime.now(UTC),
                document_id=verdict.document_id,
                arrival_id=verdict.arrival_id,
                note=choice.note or None,
                review_seconds=seconds,
                readings=[choice.reading] if asked else [],
                corrections=choice.corrections if choice.action == "approve" else [],
            )
            for verdict in verdicts
        ]
        self._send(list(zip(verdicts, actions, strict=True)))
        return actions

    def matching(self, wanted: queue.Filter, action: Action) -> tuple[list[Record], int]:
        """The verdicts that a bulk action is for, and the number that it leaves.

        Approving one reason says nothing of a document's other reasons, so such a document stays.
        """
        with self.ledger.reading() as connection:
            found = queue.listed(connection, wanted)
        meant = [each for each in found if action in offered(each)]
        if action == "approve":
            meant = [each for each in meant if each.codes.split() == [wanted.reason]]
        return meant, len(found) - len(meant)


def open_desk(folder: Path | None, policy: Path | None) -> Desk:
    """On the output of `parse`, or else on the stream that the environment names."""
    from pagegate.schemas.policy import load_policy

    settings = Settings()
    if folder:
        from pagegate.review.folder_desk import FolderDesk

        return FolderDesk(settings, load_policy(policy), folder)
    from pagegate.review.stream_desk import StreamDesk

    return StreamDesk(settings, load_policy(policy))

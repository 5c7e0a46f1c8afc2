"""What a reviewer can see and do, alike for the stream and for a `parse` output."""

import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from pagegate.connectors.ledger import part_queue, queue
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import Row, histories
from pagegate.connectors.ledger.tables import State, actions
from pagegate.lifecycle.undo import undoable
from pagegate.processors.contract import BlobMissingError, Store
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Correction, Document, Status
from pagegate.schemas.events import ActionRef, OperatorAction
from pagegate.schemas.options import Reading
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import ReasonCode
from pagegate.settings import Settings

Action = Literal["approve", "settle", "confirm", "retry", "request_original", "exclude", "restore"]

LONGEST_REVIEW = 1800
"""Seconds. Review time is capped at this, since a page that is open for longer was probably left unattended."""
POLL_SECONDS = 0.1
CATCH_UP_SECONDS = 1
"""While an answer is awaited, the ledger is brought up to date this often, in case nothing else follows the topics."""
MESSAGES = {
    "recorded": "Recorded.",
    "excluded": "Excluded.",
    "removed": "Taken from subscribers.",
    "purged": "Taken from subscribers, and its files deleted.",
    "withdrawn": "The document was withdrawn meanwhile.",
    "superseded": "Something newer stands, so it changed nothing.",
    "worse": "The new reading did not pass the gate, so the published one stays.",
}


class Decision(BaseModel):
    """What a reviewer has decided, for one document or for many."""

    action: Action
    note: Annotated[str, Field(max_length=2000)] | None = None
    reading: Reading = Field(default_factory=Reading)
    corrections: list[Correction] = Field(default_factory=list)
    seconds: Annotated[float, Field(ge=0)] | None = None
    preview: bool = False

    @model_validator(mode="after")
    def _crop_is_on_the_page(self) -> Self:
        crop = self.reading.crop
        if crop and not (len(crop) == 4 and all(0 <= crop[i] < crop[i] + crop[i + 2] <= 1.001 for i in (0, 1))):
            raise ValueError("a crop is x, y, width and height, each from 0 to 1 and within the page")
        return self


@dataclass(frozen=True)
class Outcome:
    """What came of an action."""

    refused: bool
    """The action did not take effect."""
    message: str
    conflict: ActionRef | None = None
    status: Status | None = None
    """Of the verdict that it gave, if it gave one."""
    verdict_id: str | None = None
    """The document's latest verdict."""


def allowed(verdict: Row) -> dict[Action, str | None]:
    """For each action, None if this verdict can take it, and otherwise why not. The lifecycle has the last word."""
    if verdict.state in (State.REPLACED, State.EXCLUDED, State.WITHDRAWN):
        causes: dict[Action, str | None] = dict.fromkeys(get_args(Action), f"it is {verdict.state}")
        restorable = verdict.state != State.REPLACED and (verdict.canonical or verdict.document_version_id is None)
        return causes | {"restore": None} if restorable else causes
    if verdict.document_version_id is None:
        return {**dict.fromkeys(get_args(Action), "it is an event that could not be read"), "exclude": None}
    held, codes = verdict.status == "quarantined", verdict.codes.split()
    busy = "another action on it is under way" if verdict.state == State.PENDING else None
    unread = held and (verdict.stage != "gate" or ReasonCode.NO_TEXT in codes)
    return {
        "approve": "nothing was read from it" if unread else busy,
        "settle": "it is in quarantine" if held else None,
        "confirm": "it is in quarantine" if held and ReasonCode.DECISION_OUTDATED not in codes else None,
        "retry": busy,
        "request_original": "one has been asked for" if verdict.state == State.REQUESTED else None,
        "exclude": None,
        "restore": "it is neither excluded nor withdrawn",
    }


def can_take_in_bulk(verdict: Row, action: Action, reason: str) -> bool:
    """Approving one reason says nothing of a document's other reasons, so such a document is left out."""
    return allowed(verdict)[action] is None and (action != "approve" or verdict.codes.split() == [reason])


class ReviewBackend(ABC):
    """Its methods may be called from any thread."""

    def __init__(
        self, settings: Settings, policy: Policy, ledger: Ledger, store: Store, record: Callable[[str], Record]
    ) -> None:
        self.settings, self.policy, self.ledger, self.store, self._record = settings, policy, ledger, store, record

    @abstractmethod
    def refresh(self) -> None:
        """Brings the ledger up to date."""

    @abstractmethod
    def resume(self) -> None:
        """Restarts the actions that a stopped process left without an answer."""

    @abstractmethod
    def _send(self, sent: list[OperatorAction]) -> None:
        """Records the actions and starts them, without waiting for a retry's result."""

    def close(self) -> None:
        self.ledger.engine.dispose()

    def document(self, verdict: Row) -> Document | None:
        if verdict.canonical is None:
            return None
        try:
            return Document.decode(self.store.get(BlobRef(**verdict.canonical)))
        except BlobMissingError:
            return None

    def readings(self, verdict: Row) -> list[Reading]:
        """The readings in force, which a retry adds to."""
        entries = self._record(verdict.document_id).entries
        return next((each.job.arrival.readings for each in entries if each.arrival_id == verdict.arrival_id), [])

    def undoable(self, verdict: Row) -> list[ActionRef]:
        """The document's actions that can be undone now, the newest first."""
        return undoable(self._record(verdict.document_id))

    def matching(self, wanted: queue.Filter, action: Action) -> tuple[list[Row], int]:
        """The verdicts that a bulk action is for, and the number that it leaves.

        A retry is also for the published documents that withhold a part for the reason.
        """
        with self.ledger.reading() as connection:
            found = queue.listed(connection, wanted)
            if action == "retry":
                # Of a document with two versions, a retry is for the newer one, which is in quarantine.
                held = {each.document_key for each in found}
                found += [each for each in part_queue.verdicts_of(connection, wanted) if each.document_key not in held]
        meant = [each for each in found if can_take_in_bulk(each, action, wanted.reason)]
        return meant, len(found) - len(meant)

    def act(self, verdicts: list[Row], decision: Decision, actor: str) -> list[OperatorAction]:
        """Sends the decision for each verdict. Whether it took effect is for `outcome` to say."""
        if (engine := decision.reading.engine) and engine not in self.policy.engines:
            raise PagegateError(f"There is no engine {engine}. The engines are {', '.join(self.policy.engines)}.")
        for verdict in verdicts:  # A stale verdict goes on, so that its refusal names who came first.
            stands = verdict.state in (State.QUARANTINED, State.SAMPLE, State.ACCEPTED) or not verdict.arrival_id
            if stands and decision.action != "restore" and (cause := allowed(verdict)[decision.action]):
                raise PagegateError(f"Cannot {decision.action.replace('_', ' ')} {verdict.name}: {cause}.")
        asked = decision.action == "retry" and decision.reading != Reading()
        fields = decision.model_dump(include={"action", "corrections", "preview"}) | {
            "note": decision.note or None,
            "review_seconds": decision.seconds and min(decision.seconds, LONGEST_REVIEW) / max(len(verdicts), 1),
            "readings": [decision.reading] if asked else [],
        }
        if decision.action == "confirm" and decision.corrections:
            fields["action"] = "approve"
        self._send(sent := [_action(verdict, actor, fields) for verdict in verdicts])
        return sent

    def undo(self, verdict: Row, action_id: str | None, actor: str) -> OperatorAction:
        """Takes back that action on the verdict's document, or the last one."""
        self._send([action := _action(verdict, actor, {"action": "undo", "undoes": action_id})])
        return action

    def outcome(self, action_id: str, wait: float = 0) -> Outcome | None:
        """The action's outcome, or None if it is still unknown after `wait` seconds."""
        began = caught_up = time.monotonic()
        while (outcome := self._outcome(action_id)) is None and (now := time.monotonic()) - began < wait:
            if now - caught_up >= CATCH_UP_SECONDS:
                self.refresh()
                caught_up = time.monotonic()
            else:
                time.sleep(POLL_SECONDS)
        return outcome

    def _outcome(self, action_id: str) -> Outcome | None:
        with self.ledger.reading() as connection:
            if (action := connection.execute(actions.select().where(actions.c.action_id == action_id)).first()) is None:
                return None
            history = histories(connection, [action.document_key])[action.document_key]
        latest = next((each for each in history.verdicts if each.latest), None)
        if latest and latest.document_version_id is None:  # A dead letter has no record, so the action is all there is.
            return Outcome(False, MESSAGES["recorded"], verdict_id=latest.id)
        if (answer := history.answer_to(action_id)) is None:
            return None
        verdict_id = latest.id if latest else None
        if not hasattr(answer, "outcome"):
            told = "Accepted." if answer.status == "accepted" else f"Quarantined: {', '.join(answer.codes.split())}."
            return Outcome(False, told, None, answer.status, verdict_id)
        expected = answer.outcome in ("recorded", "removed", "purged", *["excluded"] * (action.action == "exclude"))
        receipts = () if expected else self._record(action.document_id).receipts
        conflict = next((each.skipped.conflict for each in receipts if each.key == action_id and each.skipped), None)
        message = answer.message or MESSAGES.get(answer.outcome, "Refused.")
        return Outcome(not expected, message, conflict, None, verdict_id)


def _action(verdict: Row, actor: str, fields: dict[str, Any]) -> OperatorAction:
    return OperatorAction(
        action_id=uuid.uuid4().hex,
        actor=actor,
        at=datetime.now(UTC),
        document_id=verdict.document_id,
        arrival_id=verdict.arrival_id,
        **fields,
    )

"""Optimistic concurrency: an action names the verdict that it was made on, and is refused if another came first."""

from datetime import UTC

from pagegate.lifecycle.step import RequestRefusedError
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.events import Action, ActionRef, OperatorAction

DONE: dict[Action, str] = {
    "retry": "retried it",
    "approve": "approved it",
    "settle": "settled a withheld part",
    "exclude": "excluded it",
    "request_original": "asked for a better original",
    "confirm": "confirmed it",
    "withdraw": "withdrew it",
    "change_access": "changed who may read it",
    "restore": "restored it",
    "undo": "undid an action",
    "republish": "republished it",
}


def conflict_with(other: ActionRef, advice: str = "") -> RequestRefusedError:
    when = f"{other.at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return RequestRefusedError(f"{other.actor} {DONE[other.action]} first, at {when}. {advice}".strip(), other)


def is_named(entry: Entry, action: OperatorAction) -> bool:
    return action.arrival_id in (None, entry.arrival_id, *entry.aliases)


def named_entry(record: Record, action: OperatorAction) -> Entry:
    """Returns the entry that the action names, or the newest if it names none. Raises if it was replaced."""
    if found := next((entry for entry in record.entries if is_named(entry, action)), None):
        return found
    for removed in reversed(record.removed):
        if is_named(removed.entry, action) or action.arrival_id in removed.entry.earlier:
            raise conflict_with(removed.action)
    for entry in record.entries:
        if entry.action and action.arrival_id in entry.earlier:
            raise conflict_with(entry.action)
    if record.entries:
        raise RequestRefusedError("That verdict no longer stands: the document has been sent or read again since.")
    if record.last_action:
        raise conflict_with(record.last_action)
    raise RequestRefusedError("The document has no verdict that stands.")

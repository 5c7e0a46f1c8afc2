"""The actions exclude, withdraw and restore."""

from collections.abc import Callable

from pagegate.lifecycle import results, rights
from pagegate.lifecycle.conflicts import conflict_with, is_named, named_entry
from pagegate.lifecycle.step import ActionReceived, RequestRefusedError, Step
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.catalog import Entry, Removed

RESTORABLE = 8
"""The most removed entries that a record keeps. An older exclusion can still be lifted."""


def exclude(step: Step, event: ActionReceived) -> None:
    """Bans a version. If its bytes were never received, only the entry is removed."""
    record = step.record
    meant = named_entry(record, event.action)
    if meant.job.snapshot:
        record.excluded[meant.version] = event.key
    _remove(step, event, lambda entry: entry is meant or entry.version in record.excluded)
    if record.removed_by != event.key:
        step.skip("excluded")


def withdraw(step: Step, event: ActionReceived) -> None:
    record = step.record
    if event.order > record.withdrawn:
        record.withdrawn, record.withdrawn_at = event.order, event.action.at
    for entry in record.entries:
        if entry.run.cause == "arrival":
            entry.run.order = results.rank(record, entry.run.order, entry.job.arrival)
    _remove(step, event, lambda entry: entry.run.order < event.order)
    if event.action.purge:
        record.purged, step.purges = max(record.purged, event.order), True
    if record.published:
        step.skip("superseded")


def _remove(step: Step, event: ActionReceived, is_meant: Callable[[Entry], bool]) -> None:
    record = step.record
    for entry in filter(is_meant, reversed(record.entries)):
        entry.retry = None
        removed = Removed(entry=entry, action=event.ref, with_parent=bool(event.inherited))
        record.removed = [*record.removed, removed][-RESTORABLE:]
        if entry is record.published:
            record.published, record.removed_by = None, event.key
        else:
            record.held = None


def restore(step: Step, event: ActionReceived) -> None:
    """Reverses the exclusion or withdrawal of the named verdict, or else the last one."""
    record = step.record
    named = (each.action.action_id for each in reversed(record.removed) if is_named(each.entry, event.action))
    if (removal := next(named, None) or _unlisted_exclusion(step)) is None:
        if record.last_action and record.last_action.action in ("restore", "undo"):
            raise conflict_with(record.last_action)
        raise RequestRefusedError("Nothing of it can be restored. What was purged must be sent again.")
    restored = [each for each in record.removed if each.action.action_id == removal]
    if any(each.with_parent for each in restored):
        raise RequestRefusedError("It went with the document that holds it. Restore that one.")
    record.excluded = {version: by for version, by in record.excluded.items() if by != removal}
    record.removed = [each for each in record.removed if each.action.action_id != removal]
    back = [each.entry for each in restored if _put_back(step, each)]
    for entry in back:
        step.announce(entry, "approve", "" if entry is back[-1] else "-published")
    if not back:
        step.skip("recorded", message="It may be published again, but its last result is gone or outdated. Send it.")


def _unlisted_exclusion(step: Step) -> str | None:
    listed = {each.action.action_id for each in step.record.removed}
    return next((by for by in reversed(step.record.excluded.values()) if by not in listed), None)


def _put_back(step: Step, removed: Removed) -> bool:
    """Makes a removed entry published or held again. Returns False if it is gone or a newer one has replaced it."""
    record, entry = step.record, removed.entry
    access = rights.in_force(record, entry.run.order, rights.declared(entry)) if record.access_change else entry.access
    if entry.version in record.excluded and entry.job.snapshot:
        return False
    if entry.run.order < record.withdrawn:
        if removed.action.action != "withdraw":
            return False
        entry.run.order = [*record.withdrawn, *entry.run.order]
    if results.is_outranked(record, entry):
        return False
    try:
        step.set_access(entry, access)
    except BlobMissingError:
        return False
    if entry.status == "accepted":
        step.publish(entry)
    else:
        record.held = entry
    return True

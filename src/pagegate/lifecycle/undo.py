"""Undoes actions. They are undone from the last to the first, except settled parts, which reopen in any order."""

from pagegate.lifecycle import decisions
from pagegate.lifecycle.conflicts import conflict_with
from pagegate.lifecycle.step import ActionReceived, RequestRefusedError, Step
from pagegate.schemas.catalog import Entry, Record, Review, Undoable, UndoableState
from pagegate.schemas.events import ActionRef

SNAPSHOTS = 4
"""The most earlier states that a record keeps."""


def snapshot(record: Record) -> UndoableState:
    return UndoableState(**{name: getattr(record, name) for name in UndoableState.model_fields}).model_copy(deep=True)


def remember(record: Record, event: ActionReceived, before: UndoableState) -> None:
    if event.inherited:  # It is undone at the parent.
        record.undo_stack = []
    if event.inherited or event.action.action == "undo":
        return
    record.undo_stack.append(Undoable(action=event.ref, before=None if event.action.action == "settle" else before))
    while sum(each.before is not None for each in record.undo_stack) > SNAPSHOTS or (
        record.undo_stack and record.undo_stack[0].before is None
    ):
        del record.undo_stack[0]


def undoable(record: Record) -> list[ActionRef]:
    """Returns the actions that can be undone now, the newest first."""
    stack, review = record.undo_stack, record.published and record.reviews.get(record.published.version)
    if stack and stack[-1].before:
        return [stack[-1].action]
    settled = [each.action for each in (review.decisions if review else ()) if each.action.action == "settle"]
    if stack:
        last_snapshot = max(index for index, each in enumerate(stack) if each.before)
        settled = [each.action for each in stack[last_snapshot + 1 :]]
    return settled[::-1]


def undo(step: Step, event: ActionReceived) -> None:
    record, wanted = step.record, event.action.undoes
    if (meant := next((each for each in undoable(record) if wanted in (None, each.action_id)), None)) is None:
        if record.undo_stack and any(each.action.action_id == wanted for each in record.undo_stack):
            raise conflict_with(record.undo_stack[-1].action, "Undo that before this.")
        raise RequestRefusedError(
            "That action cannot be undone: it has been already, or the document has changed since."
        )
    before = next((each.before for each in record.undo_stack if each.action == meant), None)
    record.undo_stack = [each for each in record.undo_stack if each.action != meant]
    for entry in record.entries:
        if entry.requested == meant:
            step.tell_producer(entry, meant, None, cancelled=True)
    if before:
        _roll_back(step, before)
    else:
        _reopen_parts(step, meant)


def _reopen_parts(step: Step, settling: ActionRef) -> None:
    entry = step.record.published
    assert entry is not None
    review = step.record.reviews.get(entry.version, Review())
    review.decisions = [each for each in review.decisions if each.action != settling]
    document = step.documents.load(entry.as_read or entry.canonical)
    if decisions.carry_over(document, review.decisions).outdated or document.status != "accepted":
        raise RequestRefusedError("A later correction builds on that one. Undo the later one first.")
    step.store(entry, document)
    step.announce(entry, "approve", same_reading=True)


def _roll_back(step: Step, before: UndoableState) -> None:
    record = step.record
    held, published = _returning(step, before.held, record.held), _returning(step, before.published, record.published)
    if record.published and published is None:
        record.removed_by = step.event.key
    changed = [entry for entry in (held, published) if entry and all(entry is not now for now in record.entries)]
    for entry in changed:
        step.announce(entry, "approve", "" if entry is changed[0] else "-published")
    for name in UndoableState.model_fields:
        setattr(record, name, getattr(before, name))
    record.held, record.published = held, published
    if not changed and record.removed_by != step.event.key:
        step.skip("recorded")


def _returning(step: Step, earlier: Entry | None, current: Entry | None) -> Entry | None:
    """Returns the entry to restore. If its document is unchanged, the current entry stays and nothing is announced."""
    if earlier is None:
        return None
    earlier.retry = None
    if current and current.canonical == earlier.canonical:
        current.retry, current.requested, current.confirmed = None, earlier.requested, earlier.confirmed
        return current
    earlier.parts = step.parts_of(step.documents.load(earlier.canonical))
    earlier.earlier += [current.arrival_id] if current else []
    return earlier

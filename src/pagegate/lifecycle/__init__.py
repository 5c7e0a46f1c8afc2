"""The state machine for a document's lifecycle.

`apply` takes a record and an event, and returns the new record and the events to send.

The Kafka runtime and the `parse` folder both call it, and the ledger shows the records that it returns. It reads no
clock and sends nothing. Its only I/O goes through `Documents`, which is content-addressed, so the same record and event
always give the same transition.

A runtime stores the record first and sends the events second. After a failure between the two it applies the event
again, which leaves the record unchanged and returns the events again.
"""

from dataclasses import dataclass

from pagegate.lifecycle import actions, answers, children, decisions, purging, results
from pagegate.lifecycle.documents import Documents
from pagegate.lifecycle.purging import Erasure
from pagegate.lifecycle.step import ActionReceived, RequestRefusedError, RunFinished, Step
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Receipt, Record
from pagegate.schemas.events import RerunRequested

__all__ = ["ActionReceived", "Documents", "Erasure", "RunFinished", "Transition", "apply"]

RECEIPTS = 32
"""How many applied requests a record remembers. An older one that is repeated is refused as stale or has no effect."""
GONE = "The stored result that it needs has been deleted. Send the document again."


@dataclass
class Transition:
    record: Record
    events: list[Model]
    """Exactly one answers the request: a verdict, a skip, a withdrawal, or a rerun whose result will answer it."""
    erasure: Erasure | None = None
    """What to delete from the store before the record is written."""


def apply(record: Record, event: RunFinished | ActionReceived, documents: Documents) -> Transition:
    """Applies an event to a copy of the record. It is idempotent: a repeated event only returns its answers again."""
    if answers.was_applied(record, event.key):
        return Transition(record, answers.build(Step(record, event, documents)))
    if isinstance(event, RunFinished) and results.must_be_read(record, event):
        return Transition(record, [RerunRequested(run=event.run, job=event.job)])
    step = Step(record.model_copy(deep=True), event, documents)
    try:
        _advance(step)
    except (RequestRefusedError, BlobMissingError) as error:
        step = Step(record.model_copy(deep=True), event, documents)
        refusal = error if isinstance(error, RequestRefusedError) else RequestRefusedError(GONE)
        step.skip("refused", message=str(refusal), conflict=refusal.conflict)
    erasure = purging.purge(step.record) if step.purges else None
    receipt = Receipt(key=event.key, skipped=step.skipped, original_requested=step.original_requested)
    step.record.receipts = [*step.record.receipts, receipt][-RECEIPTS:]
    return Transition(step.record, answers.build(step), erasure)


def _advance(step: Step) -> None:
    decisions.adopt_approval(step.record, step.documents)
    if isinstance(step.event, RunFinished):
        results.apply_result(step, step.event)
    else:
        actions.apply_action(step, step.event)
    children.follow_parent(step)

"""The lifecycle of a document, as one state machine: a record and an event in, a record and the answers out.

The Kafka runtime and the `parse` folder both call `apply`, and the ledger shows the records that it returns. It reads
no clock and sends nothing. Its only contact with the outside is `Documents`, which is content-addressed and never
overwrites, so the same record and event always give the same transition.

A runtime stores the record first and delivers the answers second. After a failure between the two it applies the event
again, which changes nothing and gives answers that bring subscribers level with the record.
"""

from dataclasses import dataclass

from pagegate.lifecycle import actions, answers, children, decisions, purging, results
from pagegate.lifecycle.documents import Documents
from pagegate.lifecycle.purging import Erasure
from pagegate.lifecycle.step import Acted, Finished, RefusedError, Step
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Receipt, Record
from pagegate.schemas.events import RerunRequested

__all__ = ["Acted", "Documents", "Erasure", "Finished", "Transition", "apply"]

RECEIPTS = 32
"""An older request that comes again is taken for a new one, and is then refused as stale or changes nothing."""
GONE = "The stored result that it needs has been deleted. Send the document again."


@dataclass
class Transition:
    record: Record
    events: list[Model]
    """Exactly one answers the request: a verdict, a skip, a withdrawal, or a rerun whose result will answer it."""
    erasure: Erasure | None = None
    """What to delete from the store before the record is written."""


def apply(record: Record, event: Finished | Acted, documents: Documents) -> Transition:
    """Idempotent, and leaves `record` as it is."""
    if answers.was_applied(record, event.key):
        return Transition(record, answers.to(Step(record, event, documents)))
    if isinstance(event, Finished) and results.must_be_read(record, event):
        return Transition(record, [RerunRequested(run=event.run, job=event.job)])
    step = Step(record.model_copy(deep=True), event, documents)
    try:
        _advance(step)
    except (RefusedError, BlobMissingError) as error:
        step = Step(record.model_copy(deep=True), event, documents)
        refusal = error if isinstance(error, RefusedError) else RefusedError(GONE)
        step.skip("refused", message=str(refusal), conflict=refusal.conflict)
    erasure = purging.forget(step.record) if step.purges else None
    receipt = Receipt(key=event.key, skipped=step.skipped, original_requested=step.original_requested)
    step.record.receipts = [*step.record.receipts, receipt][-RECEIPTS:]
    return Transition(step.record, answers.to(step), erasure)


def _advance(step: Step) -> None:
    decisions.adopt_approval(step.record, step.documents)
    if isinstance(step.event, Finished):
        results.place(step, step.event)
    else:
        actions.carry_out(step, step.event)
    children.follow_parent(step)

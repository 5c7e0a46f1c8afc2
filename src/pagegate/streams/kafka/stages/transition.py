"""Runs the lifecycle's state machine on a record in the bucket, and addresses its events to their topics."""

from collections.abc import Callable

from pagegate import lifecycle
from pagegate.connectors.kafka.records import Outgoing
from pagegate.schemas import events
from pagegate.schemas.base import Model
from pagegate.schemas.catalog import Record
from pagegate.streams import topology
from pagegate.streams.kafka.catalog.retention import erase
from pagegate.streams.kafka.stages.resources import StageResources

TOPIC_OF: dict[type[Model], str] = {
    events.DocumentAccepted: topology.ACCEPTED,
    events.DocumentWithdrawn: topology.ACCEPTED,
    events.DocumentQuarantined: topology.QUARANTINED,
    events.DocumentSkipped: topology.SKIPPED,
    events.OriginalRequested: topology.REQUESTS,
    events.RerunRequested: topology.RERUN,
    events.OperatorAction: topology.ACTIONS,
}


def advance(
    resources: StageResources,
    document_id: str,
    event_for: Callable[[Record], lifecycle.RunFinished | lifecycle.ActionReceived],
) -> list[Outgoing]:
    """Applies a lifecycle event to the document's record, and returns the events to send.

    `event_for` is called again if another worker writes the record first.
    """

    def change(record: Record) -> tuple[Record, list[Model]]:
        transition = lifecycle.apply(record, event_for(record), lifecycle.Documents(resources.store))
        if transition.erasure:
            erase(resources.store, document_id, transition.erasure)
        return transition.record, transition.events

    return [
        resources.record(TOPIC_OF[type(each)], _key(each), each)
        for each in resources.catalog.update(document_id, change)
    ]


def _key(event: Model) -> str:
    match event:
        case events.RerunRequested():
            return event.job.arrival.document_id
        case events.DocumentQuarantined(part=events.PartRef() as part):
            return f"{part.document_id}/{part.withheld_id}"
    return str(vars(event)["document_id"])

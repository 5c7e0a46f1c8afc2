"""Operators' actions on Kafka. The gate stage applies them, in turn with the document's verdicts."""

from datetime import UTC, datetime

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.lifecycle import ActionReceived
from pagegate.schemas.events import DocumentSkipped, OperatorAction
from pagegate.schemas.reasons import Reason
from pagegate.streams import topology
from pagegate.streams.kafka.stages.resources import StageResources, dead_letter, expect, order, run_id
from pagegate.streams.kafka.stages.transition import advance

PAGES_ALLOWED_FOR = 10_000
"""An action does not say how long its document is, so it gets the time of a long one."""


def work(resources: StageResources, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    action = expect(resources.codec, event, OperatorAction, topology.REQUEST_BYTES)
    if failure:
        refusal = DocumentSkipped(
            request_id=action.action_id,
            document_id=action.document_id,
            outcome="refused",
            decided_at=datetime.now(UTC),
            message=f"It could not be carried out. {failure.message}",
        )
        return [
            resources.record(topology.SKIPPED, action.document_id, refusal),
            *dead_letter(resources, event, "gate", failure),
        ]
    return advance(
        resources, action.document_id, lambda _: ActionReceived(action, order(event), run_id(event), datetime.now(UTC))
    )

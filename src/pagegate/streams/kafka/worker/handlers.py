"""What a worker does with an event, by stage."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from confluent_kafka import TopicPartition

from pagegate.connectors.kafka.clients import RECORD_BYTES
from pagegate.connectors.kafka.codec import UndecodableError, codec_for
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.events import DocumentAssembled
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.stages import actions, intake, pages, verdicts
from pagegate.streams.kafka.stages.join import Join
from pagegate.streams.kafka.stages.resources import dead_letter, expect
from pagegate.streams.kafka.worker.runner import Runner, ServiceRefusedError, WorkFailedError

MOST_DEATHS = 3
"""Workers that may die on an event, running it alone, before it is given up. One death may be chance."""
POISON_PILL = Reason(code=ReasonCode.PAGE_CRASHED, message="Reading it killed the whole worker, several times.")
OVERSIZE = Reason(code=ReasonCode.TOO_LARGE, message="An event that follows from it is too large for Kafka.")
RECORD_OVERHEAD_BYTES = 1000


class Handler(Protocol):
    """Processes one stage's events. An instance lives as long as its worker holds the same partitions."""

    def handle(self, event: Incoming, runner: Runner, failure: Reason | None) -> list[Outgoing]:
        """Returns the event's outputs, and blocks. With a `failure`, it skips the work and passes the failure on."""


class Stateless:
    def __init__(self, stage: str, settings: Settings) -> None:
        self._stage, self._settings, self._codec = stage, settings, codec_for(settings)

    def handle(self, event: Incoming, runner: Runner, failure: Reason | None) -> list[Outgoing]:
        work, size = self._work(event)
        if failure is None:
            try:
                return runner.call(work, event, pages=size)
            except WorkFailedError as failed:
                failure = failed.reason
        return runner.call(work, event, failure)

    def _work(self, event: Incoming) -> tuple[Callable[..., list[Outgoing]], int]:
        """The function, and the number of pages by which its time limit grows."""
        if self._stage == "classify":
            return intake.work, 0
        if self._stage != "gate":
            return partial(pages.work, self._stage), 0
        if event.topic == self._settings.topic(topology.ACTIONS):
            return actions.work, actions.PAGES_ALLOWED_FOR
        return verdicts.work, expect(self._codec, event, DocumentAssembled).job.workload


def open_handler(stage: str, settings: Settings, partitions: list[TopicPartition]) -> Handler:
    return Join(settings, partitions) if stage == "reconcile" else Stateless(stage, settings)


def process(
    stage: str, handler: Handler, event: Incoming, runner: Runner, deaths: int, failure: Reason | None
) -> list[Outgoing]:
    """Returns an event's outputs or, as a last resort, a dead letter.

    With a `failure` the work is given up. Without one, raises `ServiceRefusedError` if the event must wait.
    """
    try:
        if deaths > 2 * MOST_DEATHS:
            raise WorkFailedError(POISON_PILL)
        outputs = handler.handle(event, runner, POISON_PILL if deaths >= MOST_DEATHS else failure)
        sendable = [output for output in outputs if output.size <= RECORD_BYTES - RECORD_OVERHEAD_BYTES]
        return outputs if sendable == outputs else sendable + runner.call(dead_letter, event, stage, OVERSIZE)
    except UndecodableError as error:
        reason = Reason(code=ReasonCode.UNDECODABLE_EVENT, message=f"The event cannot be read: {error}.")
    except WorkFailedError as failed:
        reason = failed.reason
    except (ServiceRefusedError, StoreUnavailableError) as error:  # The latter is from a look-up of the event's schema.
        if failure is None:
            raise ServiceRefusedError(str(error)) from error
        reason = failure
    return runner.call(dead_letter, event, stage, reason)

"""What may be logged and counted of an event: its trace ID and outcome, and nothing from its document."""

import zlib
from dataclasses import dataclass
from datetime import datetime

from pagegate.schemas import events
from pagegate.schemas.base import Model

TRACE_HEADER = "pagegate.trace"
SOURCE_HEADER = "pagegate.source"
"""A tag that is the same for all events of one source, by which a worker shares its time between sources."""
LONGEST_ID = 128
"""Producers choose the ID, and it is repeated in every header and log line."""


@dataclass(frozen=True, slots=True)
class Trace:
    trace_id: str | None = None
    """The ID of the arrival, action or replay that the event goes back to."""
    page: int | None = None
    status: str | None = None
    """For a verdict: accepted, quarantined, withdrawn or skipped."""
    codes: tuple[str, ...] = ()
    arrived_at: datetime | None = None
    source: str | None = None
    """The source's tag, on the events that pass between stages."""

    @property
    def headers(self) -> dict[str, bytes]:
        headers = {TRACE_HEADER: self.trace_id, SOURCE_HEADER: self.source}
        return {name: value.encode() for name, value in headers.items() if value}


def source_tag(name: bytes) -> str:
    return f"{zlib.crc32(name):08x}"


def trace_of(event: Model) -> Trace:
    match event:
        case events.DocumentArrived():
            return Trace(event.arrival_id[:LONGEST_ID])
        case events.OperatorAction():
            return Trace(event.action_id[:LONGEST_ID])
        case events.PageEvent():
            return _in_flight(event.job.arrival, event.page or None)
        case events.DocumentAssembled() | events.RerunRequested():
            return _in_flight(event.job.arrival)
        case events.DocumentAccepted():
            return _verdict("accepted", event.arrival, event.cause, ())
        case events.DocumentQuarantined(part=None):
            codes = tuple(sorted({str(reason.code) for reason in event.reasons}))
            return _verdict("quarantined", event.arrival, event.cause, codes)
        case events.DocumentWithdrawn():
            return Trace(event.request_id[:LONGEST_ID], status="withdrawn")
        case events.DocumentSkipped():
            return Trace(event.request_id[:LONGEST_ID], status="skipped", codes=(event.outcome,))
    return Trace()


def _in_flight(arrival: events.DocumentArrived, page: int | None = None) -> Trace:
    return Trace(arrival.arrival_id[:LONGEST_ID], page, source=source_tag(arrival.metadata.producer.encode()))


def _verdict(status: str, arrival: events.DocumentArrived | None, cause: str, codes: tuple[str, ...]) -> Trace:
    """Returns a verdict's trace.

    Only an arrival's own verdict is timed, since a later approval says nothing of latency.
    """
    if arrival is None:
        return Trace(status=status, codes=codes)
    return Trace(
        arrival.arrival_id[:LONGEST_ID], None, status, codes, arrival.arrived_at if cause == "arrival" else None
    )

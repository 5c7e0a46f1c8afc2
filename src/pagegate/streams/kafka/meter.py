"""A worker's log lines and metrics."""

import logging
import time
from collections.abc import Callable

from pagegate.connectors import logs, metrics
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.connectors.kafka.trace import LONGEST_ID, TRACE_HEADER, Trace
from pagegate.schemas.reasons import ReasonCode

log = logging.getLogger(__name__)

STUCK_SECONDS = 600
"""A worker whose loop has not turned for this long is dead. An outage keeps it turning, so it restarts nothing."""


class Meter:
    def __init__(self, stage: str, ready: Callable[[], bool], paused: Callable[[], bool]) -> None:
        self._stage = stage
        self.set_aside = metrics.SET_ASIDE.labels(stage)
        self._work_seconds = metrics.EVENT_SECONDS.labels(stage)
        self._commit_seconds = metrics.COMMIT_SECONDS.labels(stage)
        self._rejoins = metrics.REJOINS.labels(stage)
        metrics.READY.labels(stage).set_function(ready)
        metrics.PAUSED.labels(stage).set_function(paused)
        # Prometheus sees no increase in a series that starts at one.
        for code in (ReasonCode.PAGE_CRASHED, ReasonCode.PAGE_TIMEOUT, ReasonCode.PAGE_MEMORY):
            metrics.FAILURES.labels(stage, code)
        if stage == "gate":
            for status in ("accepted", "quarantined", "withdrawn", "skipped"):
                metrics.VERDICTS.labels(status)
            for code in ReasonCode:
                metrics.REASONS.labels(code)
        self.beat()

    @property
    def live(self) -> bool:
        return time.monotonic() - self._beaten < STUCK_SECONDS

    def beat(self) -> None:
        self._beaten = time.monotonic()

    def rejoined(self) -> None:
        self._rejoins.inc()
        self.beat()

    def measured(self, event: Incoming, work: Callable[[], list[Outgoing]]) -> list[Outgoing]:
        """Runs, times and logs the work under the event's trace ID.

        An arrival may lack the trace header, but its outputs have it.
        """
        trace_id = event.headers.get(TRACE_HEADER, b"").decode(errors="replace")[:LONGEST_ID]
        logs.TRACE_ID.set(trace_id)
        began = time.monotonic()
        outputs = work()
        self._work_seconds.observe(seconds := time.monotonic() - began)
        trace = next((output.trace for output in outputs if output.trace), Trace())
        fields = {"trace_id": trace.trace_id, "stage": self._stage, "page": trace.page, "seconds": round(seconds, 4)}
        log.log(logging.INFO if self._stage == "classify" else logging.DEBUG, "worked", extra=fields)
        return outputs

    def committed(self, outputs: list[Outgoing], seconds: float) -> None:
        """Records a commit's duration and its verdicts. Counting them at commit means that redone work counts once."""
        self._commit_seconds.observe(seconds)
        for output in outputs:
            if output.trace and output.trace.status:
                self._verdict(output.trace)

    def _verdict(self, trace: Trace) -> None:
        metrics.VERDICTS.labels(trace.status).inc()
        for code in trace.codes if trace.status == "quarantined" else ():
            metrics.REASONS.labels(code).inc()
        fields = {
            "trace_id": trace.trace_id,
            "stage": self._stage,
            "status": trace.status,
            "codes": trace.codes or None,
        }
        seconds = None
        if trace.arrived_at:
            seconds = round(max(time.time() - trace.arrived_at.timestamp(), 0), 3)
            metrics.VERDICT_SECONDS.observe(seconds)
        log.info("verdict", extra={**fields, "seconds": seconds})

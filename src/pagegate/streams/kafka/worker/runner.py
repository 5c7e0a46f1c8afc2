"""Runs work in a sandbox, and judges whose fault a failure is."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pagegate.connectors import metrics
from pagegate.connectors.kafka.codec import UndecodableError
from pagegate.connectors.logs import log_as_json
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.settings import Settings
from pagegate.streams.kafka.stages.resources import StageResources
from pagegate.streams.kafka.worker.selftest import check_services, self_test
from pagegate.streams.sandbox import Blocked, Done, Outcome, Sandbox, wait_for_any

Result = TypeVar("Result")
log = logging.getLogger(__name__)

TRIES = 2
SELF_TEST_SECONDS = 300
"""A first start may have to compile its models."""
OUTAGE_WAIT_SECONDS = 2
BREAKER_WAIT_SECONDS = 30
"""The longest waits between tries. Each starts short and doubles."""


class WorkFailedError(Exception):
    """The work failed twice although the stage passes its self-test, so the document is at fault."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.message)
        self.reason = reason


class ServiceRefusedError(Exception):
    """A service is up but refuses this work. The cause is unknown, so the event is retried later."""


class AbandonedError(Exception):
    """The worker no longer wants the result."""


class Runner:
    """Runs a stage's work in one sandbox. Calls block through an outage, so keep them off the polling thread."""

    def __init__(self, stage: str, settings: Settings, policy: Policy) -> None:
        self._stage, self._seconds = stage, settings.page_seconds + policy.vision_seconds
        self._sandbox = Sandbox(partial(_open_resources, settings, policy), settings.page_memory_mb, fork=False)
        self.abandon = threading.Event()
        self.healthy = False
        self.paused: str | None = None
        """Why it waits, while it does."""

    def call(self, work: Callable[..., Result], *arguments: Any, pages: int = 0) -> Result:
        """`work(resources, *arguments)`, in the child. Raises one of this module's errors, or `UndecodableError`."""
        for _ in range(TRIES):
            self.wait_until_healthy()
            outcome = self._run_unless_refused(_decoding, work, *arguments, pages=pages)
            if isinstance(outcome, Done):
                if isinstance(outcome.value, UndecodableError):
                    raise outcome.value
                result: Result = outcome.value
                return result
            code, detail = _reason(outcome).code, "" if isinstance(outcome, Blocked) else outcome.detail
            log.warning("%s failed on an event: %s", self._stage, code, extra={"traceback": detail or None})
            metrics.FAILURES.labels(self._stage, code).inc()
            self.healthy = False
        self.wait_until_healthy()
        raise WorkFailedError(_reason(outcome))

    def wait_until_healthy(self) -> None:
        """Circuit breaker: blocks until the self-test passes. Until then no work runs and no document is blamed."""
        wait = 0.5
        while not self.healthy:
            outcome = self._run_after_outage(SELF_TEST_SECONDS, self_test, self._stage)
            if isinstance(outcome, Done):
                self.healthy, self.paused = True, None
            else:
                self._sandbox.close()
                detail = "" if isinstance(outcome, Blocked) else f"\n{outcome.detail}"
                self._wait(f"it fails on a known good page. {_reason(outcome).message}{detail}", wait)
                wait = min(2 * wait, BREAKER_WAIT_SECONDS)

    def close(self) -> None:
        self._sandbox.close()
        self.healthy, self.paused = False, None

    def _run_unless_refused(self, work: Callable[..., Any], *arguments: Any, pages: int) -> Outcome:
        """Waits out an outage. Raises `ServiceRefusedError` if a service is up again and still fails this work."""
        outcome = self._run(self._seconds, work, *arguments, pages=pages)
        if _outage(outcome):
            self._run_after_outage(self._seconds, check_services, self._stage)
            outcome = self._run(self._seconds, work, *arguments, pages=pages)
        if error := _outage(outcome):
            raise ServiceRefusedError(str(error))
        return outcome

    def _run_after_outage(self, seconds: float, check: Callable[..., None], *arguments: Any) -> Outcome:
        """Repeats a check, with the stage paused, until its outcome is not an outage. Returns that outcome."""
        wait = 0.1
        while error := _outage(outcome := self._run(seconds, check, *arguments)):
            self._wait(str(error), wait)
            wait = min(2 * wait, OUTAGE_WAIT_SECONDS)
        if self.healthy:
            self.paused = None
        return outcome

    def _run(self, seconds: float, work: Callable[..., Any], *arguments: Any, pages: int = 0) -> Outcome:
        self._sandbox.start(seconds, work, *arguments, pages=pages)
        while (outcome := self._sandbox.poll()) is None:
            if self.abandon.is_set():
                self.close()
                raise AbandonedError
            wait_for_any([self._sandbox])
        return outcome

    def _wait(self, why: str, seconds: float) -> None:
        if self.paused is None:
            log.error("%s is paused: %s", self._stage, why)
        self.paused = why
        if self.abandon.wait(seconds):
            self.paused = None
            raise AbandonedError


def _open_resources(settings: Settings, policy: Policy) -> StageResources:
    log_as_json(settings)  # The child writes to its worker's log.
    return StageResources.open(settings, policy)


def _decoding(resources: StageResources, work: Callable[..., Result], *arguments: Any) -> Result | UndecodableError:
    """Runs the work, and returns an `UndecodableError` as a value, so that it is not retried as a sandbox failure."""
    try:
        return work(resources, *arguments)
    except UndecodableError as error:
        return error


def _outage(outcome: Outcome) -> StoreUnavailableError | None:
    return outcome.error if isinstance(outcome, Blocked) and isinstance(outcome.error, StoreUnavailableError) else None


def _reason(outcome: Outcome) -> Reason:
    assert not isinstance(outcome, Done)
    if isinstance(outcome, Blocked):
        return Reason(code=ReasonCode.PAGE_CRASHED, message=f"Reading it failed: {str(outcome.error)[:300]}")
    return outcome.reason

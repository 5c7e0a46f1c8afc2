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
from pagegate.streams.kafka.stages.site import Site
from pagegate.streams.kafka.worker.selftest import self_test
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
    """The work failed twice on a stage that is known to be sound, so the fault is the document's."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.message)
        self.reason = reason


class AbandonedError(Exception):
    """The worker no longer wants the result."""


class Runner:
    """Its calls block, for as long as an outage lasts, so they are made beside the thread that polls Kafka."""

    def __init__(self, stage: str, settings: Settings, policy: Policy) -> None:
        self._stage, self._seconds = stage, settings.page_seconds
        self._sandbox = Sandbox(partial(_open_site, settings, policy), settings.page_memory_mb, fork=False)
        self.abandon = threading.Event()
        self.proven = False
        self.paused: str | None = None
        """Why it waits, while it does."""

    def call(self, work: Callable[..., Result], *arguments: Any, pages: int = 0) -> Result:
        """`work(site, *arguments)`, in the child."""
        for _ in range(TRIES):
            self.prove()
            outcome = self._run(self._seconds, _decoding, work, *arguments, pages=pages)
            if isinstance(outcome, Done):
                if isinstance(outcome.value, UndecodableError):
                    raise outcome.value
                result: Result = outcome.value
                return result
            code, detail = _reason(outcome).code, "" if isinstance(outcome, Blocked) else outcome.detail
            log.warning("%s failed on an event: %s", self._stage, code, extra={"traceback": detail or None})
            metrics.FAILURES.labels(self._stage, code).inc()
            self.proven = False
        self.prove()
        raise WorkFailedError(_reason(outcome))

    def prove(self) -> None:
        """The breaker: no work is taken, and no failure is held against a document, until the self-test passes."""
        wait = 0.5
        while not self.proven:
            outcome = self._run(SELF_TEST_SECONDS, self_test, self._stage)
            if isinstance(outcome, Done):
                self.proven, self.paused = True, None
            else:
                self._sandbox.close()
                detail = "" if isinstance(outcome, Blocked) else f"\n{outcome.detail}"
                self._wait(f"it fails on a known good page. {_reason(outcome).message}{detail}", wait)
                wait = min(2 * wait, BREAKER_WAIT_SECONDS)

    def close(self) -> None:
        self._sandbox.close()
        self.proven, self.paused = False, None

    def _run(self, seconds: float, work: Callable[..., Any], *arguments: Any, pages: int = 0) -> Outcome:
        """The first outcome that is not an outage of the store."""
        wait = 0.1
        while True:
            self._sandbox.start(seconds, work, *arguments, pages=pages)
            while (outcome := self._sandbox.poll()) is None:
                if self.abandon.is_set():
                    self.close()
                    raise AbandonedError
                wait_for_any([self._sandbox])
            if not (isinstance(outcome, Blocked) and isinstance(outcome.error, StoreUnavailableError)):
                if self.proven:
                    self.paused = None
                return outcome
            self._wait(str(outcome.error), wait)
            wait = min(2 * wait, OUTAGE_WAIT_SECONDS)

    def _wait(self, why: str, seconds: float) -> None:
        if self.paused is None:
            log.error("%s is paused: %s", self._stage, why)
        self.paused = why
        if self.abandon.wait(seconds):
            self.paused = None
            raise AbandonedError


def _open_site(settings: Settings, policy: Policy) -> Site:
    log_as_json(settings)  # The child writes to its worker's log.
    return Site.open(settings, policy)


def _decoding(site: Site, work: Callable[..., Result], *arguments: Any) -> Result | UndecodableError:
    """An event that cannot be decoded is no failure of the child, and trying again would not help."""
    try:
        return work(site, *arguments)
    except UndecodableError as error:
        return error


def _reason(outcome: Outcome) -> Reason:
    assert not isinstance(outcome, Done)
    if isinstance(outcome, Blocked):
        return Reason(code=ReasonCode.PAGE_CRASHED, message=f"Reading it failed: {str(outcome.error)[:300]}")
    return outcome.reason

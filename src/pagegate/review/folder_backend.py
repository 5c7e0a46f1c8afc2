"""Review on a `parse` output. Actions are carried out in this process, and retries in a thread beside it."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pagegate.connectors.ledger.folder import FolderLedger
from pagegate.review.backend import ReviewBackend
from pagegate.schemas.events import OperatorAction, RerunRequested
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.folder import FolderRuntime

log = logging.getLogger(__name__)


class FolderBackend(ReviewBackend):
    ledger: FolderLedger

    def __init__(self, settings: Settings, policy: Policy, root: Path) -> None:
        ledger = FolderLedger(root, policy)
        super().__init__(settings, policy, ledger, ledger.store, ledger.catalog.read)
        self._runtime = FolderRuntime(root, settings, policy)
        self._retries = ThreadPoolExecutor(1)

    def refresh(self) -> None:
        self.ledger.refresh()

    def resume(self) -> None:
        self._send(self._runtime.unanswered())

    def close(self) -> None:
        """Waits for the retries that have been started."""
        self._retries.shutdown()
        super().close()

    def _send(self, sent: list[OperatorAction]) -> None:
        try:
            for action in sent:
                if isinstance(request := self._runtime.start(action), RerunRequested):
                    self._retries.submit(self._finish, request)
        finally:
            self.ledger.read_journal()

    def _finish(self, retry: RerunRequested) -> None:
        try:
            self._runtime.finish(retry)
            self.ledger.read_journal()
        except Exception:
            log.exception("The retry %s could not be recorded", retry.job.arrival.arrival_id)

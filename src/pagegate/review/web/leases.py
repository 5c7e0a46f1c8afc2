"""Steers reviewers who work the queue of parts at the same time to different documents."""

import time

SECONDS = 120


class Leases:
    """Advisory, and local to one process. Conflicting decisions are prevented by the lifecycle, not here."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, float]] = {}

    def take(self, reviewer: str, document_key: str) -> None:
        """A reviewer holds one document: the one that they opened last."""
        self._held[reviewer] = document_key, time.monotonic() + SECONDS

    def of_others(self, reviewer: str) -> set[str]:
        now = time.monotonic()
        return {key for name, (key, until) in self._held.copy().items() if name != reviewer and until > now}

"""Events that a service refuses while it serves others. They are set aside and tried again, and the stage goes on."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from pagegate.connectors.kafka.records import Incoming
from pagegate.schemas.reasons import Reason, ReasonCode

MOST_PER_SOURCE = 32
"""With this many set aside, the fault is hardly that of single events, and the source's other events wait too."""
SHORTEST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 30


@dataclass
class Retry:
    event: Incoming
    source: str
    why: str = ""
    since: float = field(default_factory=time.monotonic)
    last: float = 0.0
    """When it was last refused."""
    running: bool = False

    @property
    def due(self) -> float:
        """The time of the next try, by exponential backoff."""
        return self.last + min(max(self.last - self.since, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS)


class Retries:
    def __init__(self, give_up_seconds: float) -> None:
        self._give_up_seconds = give_up_seconds
        self._retries: dict[tuple[str, int, int], Retry] = {}
        self._counts: Counter[str] = Counter()
        self._last_success = 0.0

    def __len__(self) -> int:
        return len(self._retries)

    @property
    def oldest(self) -> Retry | None:
        """The retry that has waited longest. Safe to read from any thread."""
        return next(iter(self._retries.copy().values()), None)

    def is_full(self, source: str) -> bool:
        return self._counts[source] >= MOST_PER_SOURCE

    def refused(self, event: Incoming, source: str, why: str) -> bool:
        """Sets an event aside for a retry. Returns True on its first refusal."""
        first = _place(event) not in self._retries
        retry = self._retries.setdefault(_place(event), Retry(event, source))
        retry.why, retry.last, retry.running = why, time.monotonic(), False
        self._counts[source] += first
        return first

    def finished(self, event: Incoming) -> None:
        if retry := self._retries.pop(_place(event), None):
            self._counts -= Counter([retry.source])
        else:
            self._last_success = time.monotonic()

    def take(self, may_start: Callable[[Incoming], bool]) -> Retry | None:
        now = time.monotonic()
        for retry in self._retries.values():
            if not retry.running and retry.due <= now and may_start(retry.event):
                retry.running = True
                return retry
        return None

    def failure(self, retry: Retry) -> Reason | None:
        """A reason to give the event up, if its time is over and another event has succeeded since its last try."""
        if retry.last - retry.since < self._give_up_seconds or self._last_success < retry.last:
            return None
        message = f"For {self._give_up_seconds:g} seconds, while other documents passed, {retry.why[:300]}"
        return Reason(code=ReasonCode.PAGE_CRASHED, message=message)


def _place(event: Incoming) -> tuple[str, int, int]:
    return event.topic, event.partition, event.offset

"""A replay on the workers. It keeps only a little work in the stream at a time, so live documents get by."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Self

from pagegate.lifecycle.runs import rerun_of
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import BlobRef, Model, PagegateError
from pagegate.schemas.events import DocumentAccepted, DocumentSkipped, RerunRequested
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import Client, Reader, Verdict, request_id
from pagegate.streams.replay.selection import Selection, entry_of, target_of

CLOCK_SKEW = timedelta(minutes=5)
"""A resumed replay reads the topics from this long before its start, since workers stamp them by their own clocks."""


class Plan(Model):
    """The stored part of a replay. Its progress is not stored, but read from the topics."""

    replay_id: str
    stage: str
    started: datetime
    targets: list[tuple[str, str]]
    """Each entry's document ID and input ID."""

    @classmethod
    def make(cls, client: Client, selection: Selection, stage: str) -> Self:
        targets = [target_of(entry) for entry in selection.entries(Catalog(client.store))]
        plan = cls(replay_id=secrets.token_hex(6), stage=stage, started=datetime.now(UTC), targets=targets)
        client.store.put(_key(plan.replay_id), plan.encode())
        return plan

    @classmethod
    def load(cls, client: Client, replay_id: str) -> Self:
        try:
            return cls.decode(client.store.get(BlobRef(key=_key(replay_id))))
        except BlobMissingError:
            raise PagegateError(f"No replay has the ID {replay_id}.") from None

    def request_id(self, target: tuple[str, str]) -> str:
        return f"replay-{self.replay_id}-{hashlib.sha256(repr(target).encode()).hexdigest()[:16]}"


class Replay:
    def __init__(self, client: Client, plan: Plan, window: int) -> None:
        """`window` is the most pages in the stream at once. A longer document goes alone."""
        self._client, self._plan, self._window = client, plan, window
        self._unsent = {plan.request_id(target): target for target in reversed(plan.targets)}
        self._in_flight: dict[str, int] = {}
        self.outcomes: Counter[str] = Counter()

    def run(self, on_progress: Callable[[int], None], resumed: bool) -> None:
        settings, since = self._client.settings, self._plan.started - CLOCK_SKEW if resumed else None
        with Reader(settings, since=since) as verdicts, self._client:
            if resumed:
                with Reader(settings, [topology.RERUN], since) as requests:
                    for event in requests.backlog():
                        if isinstance(event, RerunRequested):
                            self._sent(event)
                for event in verdicts.backlog():
                    self._count(event)
            while self._unsent or self._in_flight:
                # Half a window at a time lets the workers share transactions between documents.
                if self._unsent and 2 * sum(self._in_flight.values()) <= self._window:
                    while self._unsent and sum(self._in_flight.values()) < self._window:
                        self._send(next(reversed(self._unsent)))
                    self._client.flush()
                if self._in_flight:
                    self._count(verdicts.poll(0.5))
                on_progress(self.outcomes.total())

    def _send(self, request: str) -> None:
        """Sends one document's request, unless it was withdrawn or replaced since the plan was made."""
        target = self._unsent[request]
        entry = entry_of(Catalog(self._client.store).read(target[0]), target)
        if entry is None or request in (entry.job.arrival.arrival_id, *entry.earlier):
            del self._unsent[request]
            self.outcomes[entry.status if entry else "superseded"] += 1
        else:
            event = rerun_of(entry, request, "replay", datetime.now(UTC), self._plan.stage)
            self._client.send(topology.RERUN, target[0], event)
            self._sent(event)

    def _sent(self, event: RerunRequested) -> None:
        if self._unsent.pop(request := event.job.arrival.arrival_id, None):
            self._in_flight[request] = max(event.job.page_count, 1)

    def _count(self, event: Model | None) -> None:
        if isinstance(event, Verdict) and self._in_flight.pop(request_id(event) or "", 0) > 0:
            status = "accepted" if isinstance(event, DocumentAccepted) else "quarantined"
            self.outcomes[event.outcome if isinstance(event, DocumentSkipped) else status] += 1


def _key(replay_id: str) -> str:
    return f"replays/{replay_id}.json"

"""How far a partition has been worked.

One source's events start in order, but may overtake those of other sources, and any may finish out of order. So the
committed offset is that of the oldest event that is not finished, and the commit's metadata says which of the later
ones are still to do.
"""

import json
from dataclasses import dataclass, field
from typing import Self

BATCH_EVENTS = 32
"""The most finished events that wait for a commit, and so the most that can be behind an owner's death."""
MOST_SOURCES, MOST_UNFINISHED = 64, 100
"""Limits on `ahead` and `unfinished` that keep the metadata under the broker's offset.metadata.max.bytes of 4,096."""


@dataclass
class Progress:
    next: int = 0
    """Every event below this offset is finished, or is in `unfinished`."""
    unfinished: dict[int, int] = field(default_factory=dict)
    """By offset, the number of workers that died after saying that they would run the event."""
    ahead: dict[str, int] = field(default_factory=dict)
    """For each source that has overtaken others, its own `next`."""
    suspects: int = 0
    """How many of the coming events may have killed the last owner. Each is announced in a commit before it runs."""
    _awaited: set[int] = field(default_factory=set)

    @classmethod
    def restore(cls, offset: int, metadata: str | None) -> Self:
        try:
            saved = json.loads(metadata or "")
            started, unfinished, released = saved["next"], dict(saved["unfinished"]), saved["released"]
        except (ValueError, KeyError, TypeError):  # never committed, or set by an operator's tool
            return cls(next=max(offset, 0))
        suspects = 0 if released else len(unfinished) + 2 * BATCH_EVENTS
        return cls(started, unfinished, saved.get("ahead", {}), suspects, _awaited=set(unfinished))

    @property
    def offset(self) -> int:
        return min([self.next, *self.unfinished])

    def metadata(self, released: bool) -> str:
        """Serialises the progress for the offset commit. `released` marks a clean handover of the partition."""
        saved = {"next": self.next, "unfinished": [*self.unfinished.items()], "ahead": self.ahead, "released": released}
        return json.dumps(saved, separators=(",", ":"))

    def is_due(self, offset: int, source: str) -> bool:
        """Whether an event that has just been read is still to do. Call it for each, in order."""
        due = offset >= self.ahead.get(source, self.next) or offset in self._awaited
        for passed in [awaited for awaited in self._awaited if awaited <= offset]:
            self._awaited.remove(passed)
            if passed < offset:  # retention has removed it
                del self.unfinished[passed]
        return due

    def deaths(self, offset: int) -> int:
        return self.unfinished.get(offset, 0)

    def has_room_for(self, offset: int, source: str, overtakes: bool) -> bool:
        """Whether the start of this event can be recorded."""
        if offset in self.unfinished:
            return True
        if not overtakes:
            return len(self.unfinished) < MOST_UNFINISHED
        # Some room is kept for the oldest event, since a later owner may have to start that to read on.
        return (source in self.ahead or len(self.ahead) < MOST_SOURCES) and len(self.unfinished) < 0.8 * MOST_UNFINISHED

    def advance(self, offset: int) -> bool:
        """Notes that every event below this offset has started. Returns whether that moved `next`."""
        if offset <= self.next:
            return False
        self.next, self.ahead = offset, {source: end for source, end in self.ahead.items() if end > offset}
        return True

    def start(self, offset: int, source: str) -> bool:
        """Records an event's start.

        Returns True if it may have killed a worker, so that the start must be committed first.
        """
        suspect = self.suspects > 0 or self.deaths(offset) > 0
        self.suspects -= self.suspects > 0
        self.unfinished[offset] = self.deaths(offset) + suspect
        if offset >= self.ahead.get(source, self.next):
            self.ahead[source] = offset + 1
        return suspect

    def survived(self, offset: int) -> bool:
        """Clears the deaths counted against an event that has now run safely.

        Returns whether there were earlier ones.
        """
        had_deaths, self.unfinished[offset] = self.unfinished[offset] > 1, 0
        return had_deaths

    def finish(self, offset: int) -> None:
        del self.unfinished[offset]

    def release_unfinished(self, offset: int) -> None:
        """Leaves an event to be run again, without counting this run as a death."""
        self.unfinished[offset] = max(self.unfinished[offset] - 1, 0)

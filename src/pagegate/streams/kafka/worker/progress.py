"""How far a partition has been worked.

Events start in order but may finish out of order, so that a slow one holds up nothing. The committed offset is that of
the oldest unfinished event, and the commit's metadata says which of the later ones are unfinished too.
"""

import json
from dataclasses import dataclass, field
from typing import Self

BATCH_EVENTS = 32
"""The most finished events that wait for a commit, and so the most that can be behind an owner's death."""


@dataclass
class Progress:
    next: int = 0
    """Every event below this offset is finished, or is in `unfinished`."""
    unfinished: dict[int, int] = field(default_factory=dict)
    """By offset, the number of workers that died after saying that they would run the event."""
    suspects: int = 0
    """How many of the coming events may have killed the last owner. Each is announced in a commit before it runs."""
    _awaited: set[int] = field(default_factory=set)
    _inherited: int = 0

    @classmethod
    def restore(cls, offset: int, metadata: str | None) -> Self:
        try:
            saved = json.loads(metadata or "")
            started, unfinished, released = saved["next"], dict(saved["unfinished"]), saved["released"]
        except (ValueError, KeyError, TypeError):  # never committed, or set by an operator's tool
            return cls(next=max(offset, 0))
        suspects = 0 if released else len(unfinished) + 2 * BATCH_EVENTS
        return cls(started, unfinished, suspects, _awaited=set(unfinished), _inherited=started)

    @property
    def offset(self) -> int:
        return min(self.unfinished, default=self.next)

    def metadata(self, released: bool) -> str:
        """`released` says that the owner let go in good order."""
        return json.dumps({"next": self.next, "unfinished": list(self.unfinished.items()), "released": released})

    def is_due(self, offset: int) -> bool:
        """Whether an event that has just been read is still to do. Call it for each, in order."""
        due = offset >= self._inherited or offset in self._awaited
        for passed in [awaited for awaited in self._awaited if awaited <= offset]:
            self._awaited.remove(passed)
            if passed < offset:  # retention has removed it
                del self.unfinished[passed]
        return due

    def deaths(self, offset: int) -> int:
        return self.unfinished.get(offset, 0)

    def start(self, offset: int) -> bool:
        """True if the event is a suspect, whose start must be committed before it runs."""
        suspect = self.suspects > 0 or self.deaths(offset) > 0
        self.suspects -= self.suspects > 0
        self.unfinished[offset] = self.deaths(offset) + suspect
        self.next = max(self.next, offset + 1)
        return suspect

    def acquit(self, offset: int) -> bool:
        """The event has run without killing its worker. True if earlier deaths had been counted against it."""
        accused, self.unfinished[offset] = self.unfinished[offset] > 1, 0
        return accused

    def finish(self, offset: int) -> None:
        del self.unfinished[offset]

    def give_back(self, offset: int) -> None:
        """The worker leaves the event unfinished, but did not die of it."""
        self.unfinished[offset] = max(self.unfinished[offset] - 1, 0)

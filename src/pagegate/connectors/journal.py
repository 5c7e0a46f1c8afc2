"""An append-only JSON Lines log of the actions on a `parse` output, and of their answers."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pagegate.connectors.store.folder import locked, write_whole
from pagegate.schemas.base import Model, PagegateError
from pagegate.schemas.events import EVENTS, DocumentWithdrawn, OperatorAction

MODELS = {model.__name__: model for model in EVENTS}


@dataclass
class Journal:
    root: Path

    @property
    def path(self) -> Path:
        return self.root / "review" / "events.jsonl"

    def append(self, events: Iterable[Model]) -> None:
        with locked(self.path.with_name(".lock")), self.path.open("ab") as file:
            file.write(b"".join(map(_line, events)))

    def read(self, start: int = 0) -> Iterator[tuple[Model, int]]:
        """Yields the events from byte offset `start`, each with the offset of the next."""
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            file.seek(start)
            for line in file:
                if not line.endswith(b"\n"):  # It is being written.
                    return
                try:
                    entry = json.loads(line)
                    event = MODELS[entry["type"]].model_validate(entry["event"])
                except (ValueError, KeyError, TypeError) as error:
                    number = self.path.read_bytes()[:start].count(b"\n") + 1
                    raise PagegateError(f"{self.path}, line {number}, is not an event. Mend or remove it.") from error
                yield event, (start := start + len(line))

    def forget(self, purge: OperatorAction) -> None:
        """Removes all earlier lines about a purged document, but for its withdrawals."""

        def stays(event: Model) -> bool:
            other = getattr(event, "document_id", None) != purge.document_id
            return other or event == purge or isinstance(event, DocumentWithdrawn)

        with locked(self.path.with_name(".lock")):
            write_whole(self.path, b"".join(_line(event) for event, _ in self.read() if stays(event)))


def _line(event: Model) -> bytes:
    entry = {"type": type(event).__name__, "event": event.model_dump(mode="json", exclude={"document"})}
    return f"{json.dumps(entry)}\n".encode()

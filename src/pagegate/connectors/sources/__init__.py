"""The interface of a watched folder or bucket."""

import threading
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Protocol

from pagegate.schemas.base import BlobRef


@dataclass(frozen=True)
class Found:
    """A file that is ready to be announced."""

    document_id: str
    name: str
    tag: str
    """Changes whenever the file does."""
    content: bytes | BlobRef
    """Its bytes, or where the workers can read them."""


class Source(Protocol):
    address: str

    def changes(self, announced: Mapping[str, str]) -> Generator[Found, None, None]:
        """Yields the files whose tag is not the one in `announced` under their document's ID."""

    def wait(self, stop: threading.Event) -> None:
        """Blocks until it is time to look for changes again."""

"""Pages as pictures. The files in quarantine are those that crash parsers, so they are drawn in a sandbox."""

import threading
from dataclasses import dataclass
from functools import partial

from pagegate.exports.cite import encode, page_pixels
from pagegate.processors.contract import Store
from pagegate.processors.source import SourceFile
from pagegate.schemas.document import Source
from pagegate.settings import Settings
from pagegate.streams.sandbox import Done, Sandbox, wait_for_any

DPI = 150
SECONDS = 30


@dataclass
class _Easel:
    """What the sandbox keeps between pages."""

    store: Store
    file: tuple[str, SourceFile] | None = None


class Painter:
    def __init__(self, settings: Settings, store: Store | None) -> None:
        """Without a store, the sandbox opens the one that the settings name."""
        self._sandbox = Sandbox(partial(_set_up, settings, store), settings.page_memory_mb, fork=False)
        self._busy = threading.Lock()

    def draw(self, source: Source, page: int) -> bytes | None:
        """A JPEG, or None for a page that cannot be drawn."""
        with self._busy:
            self._sandbox.start(SECONDS, _draw, source, page)
            while (outcome := self._sandbox.poll()) is None:
                wait_for_any([self._sandbox])
        return outcome.value if isinstance(outcome, Done) else None

    def close(self) -> None:
        self._sandbox.close()


def _set_up(settings: Settings, store: Store | None) -> _Easel:
    from pagegate.connectors.store.s3 import S3Store

    return _Easel(store or S3Store(settings))


def _draw(easel: _Easel, source: Source, page: int) -> bytes:
    assert source.blob and source.media_type
    if easel.file is None or easel.file[0] != source.sha256:
        easel.file = source.sha256, SourceFile(easel.store.get(source.blob), source.media_type)
    return encode(page_pixels(easel.file[1], page, DPI), "jpg")

"""Pages as images. The files in quarantine are those that crash parsers, so they are rendered in a sandbox."""

import threading
from dataclasses import dataclass
from functools import partial

import numpy as np

from pagegate.exports.cite import encode, page_pixels
from pagegate.processors.contract import Store
from pagegate.processors.source import SourceFile
from pagegate.schemas.document import Source
from pagegate.schemas.geometry import Box, Transform
from pagegate.settings import Settings
from pagegate.streams.sandbox import Done, Sandbox

PAGE_DPI = 150
DETAIL_DPI, DETAIL_PIXELS = 600, 1400
"""A detail is rendered at this resolution, or with its longer side this long if that is less."""
SECONDS = 30


@dataclass
class _OpenFile:
    """The sandbox's state: the file that it rendered last stays open."""

    store: Store
    file: tuple[str, SourceFile] | None = None

    def open(self, source: Source) -> SourceFile:
        assert source.blob and source.media_type
        if self.file is None or self.file[0] != source.sha256:
            self.file = source.sha256, SourceFile(self.store.get(source.blob), source.media_type)
        return self.file[1]


class PageRenderer:
    def __init__(self, settings: Settings, store: Store | None) -> None:
        """Without a store, the sandbox opens the one that the settings name."""
        self._sandbox = Sandbox(partial(_set_up, settings, store), settings.page_memory_mb, fork=False)
        self._busy = threading.Lock()

    def render(self, source: Source, page: int, detail: Box | None = None, turn: int = 0) -> bytes | None:
        """A JPEG of the page, or of a detail given in shares of the page and turned clockwise. None if that fails."""
        with self._busy:
            self._sandbox.start(SECONDS, _render, source, page, detail, turn)
            outcome = self._sandbox.wait()
        return outcome.value if isinstance(outcome, Done) else None

    def close(self) -> None:
        self._sandbox.close()


def _set_up(settings: Settings, store: Store | None) -> _OpenFile:
    from pagegate.connectors.store.s3 import S3Store

    return _OpenFile(store or S3Store(settings))


def _render(state: _OpenFile, source: Source, number: int, detail: Box | None, turn: int) -> bytes:
    if detail is None:
        return encode(page_pixels(state.open(source), number, PAGE_DPI), "jpg")
    page = state.open(source).page(number)
    _, _, width, height = page.pdf.rect
    area = Transform(width, 0, 0, height).box(detail)
    scale = min(DETAIL_DPI / 72, DETAIL_PIXELS / max(area.width, area.height))
    zoom = Transform(scale, 0, 0, scale)
    return encode(np.rot90(page.render(zoom, zoom.box(area), color=True), -turn // 90), "jpg")

"""Draws citations and unlocks PDFs. A file that was sent may crash or hang MuPDF, so that runs in a sandbox."""

import threading
from collections.abc import Callable

from pagegate.connectors.passwords import unlocked
from pagegate.exports.cite import draw_regions
from pagegate.exports.excerpt import draw_excerpt
from pagegate.processors.source import SourceFile
from pagegate.schemas.chunk import Region
from pagegate.schemas.document import Document, Element
from pagegate.settings import Settings
from pagegate.streams.sandbox import Done, Sandbox

SECONDS = 30


class FileWorker:
    def __init__(self, settings: Settings) -> None:
        self._sandbox = Sandbox(object, settings.page_memory_mb, fork=False)
        self._busy = threading.Lock()

    def page(self, source: bytes, media_type: str, page: int, regions: list[Region], dpi: int) -> bytes | None:
        """Returns a PNG of the page with the regions marked, or None if it cannot be drawn."""
        return self._run(_page, source, media_type, page, regions, dpi)

    def excerpt(self, document: Document, elements: list[Element], cells: set[str], dpi: int) -> bytes | None:
        """Returns a PNG of the elements of a file without pages, or None."""
        return self._run(_excerpt, document, elements, cells, dpi)

    def unlock(self, data: bytes, password: str) -> bytes:
        """Returns a copy that needs no password, or the same bytes if that fails."""
        return self._run(_unlock, data, password) or data

    def _run(self, work: Callable[..., bytes], *arguments: object) -> bytes | None:
        with self._busy:
            self._sandbox.start(SECONDS, work, *arguments)
            outcome = self._sandbox.wait()
        return outcome.value if isinstance(outcome, Done) else None

    def close(self) -> None:
        self._sandbox.close()


def _page(_: object, source: bytes, media_type: str, page: int, regions: list[Region], dpi: int) -> bytes:
    return draw_regions(SourceFile(source, media_type), page, regions, dpi)


def _unlock(_: object, data: bytes, password: str) -> bytes:
    return unlocked(data, password)


def _excerpt(_: object, document: Document, elements: list[Element], cells: set[str], dpi: int) -> bytes:
    return draw_excerpt(document, elements, cells, dpi)

"""How far a long command has come, on standard error, and what came of it."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

import typer

from pagegate.cli.common import LISTED, QUARANTINE_EXIT, count, printable

if TYPE_CHECKING:
    from pagegate.connectors.files import Written

CLEAR_LINE = "\r\x1b[K"


class Progress:
    """A terminal gets one line that is rewritten; a log gets a line now and then."""

    def __init__(self, documents: int) -> None:
        self._documents, self._live = documents, sys.stderr.isatty()
        self.started = self._shown = time.monotonic()

    def show(self, done: int, details: str = "") -> None:
        if (now := time.monotonic()) - self._shown >= (0.1 if self._live else 5):
            self._shown = now
            line = f"{done:,} of {count(self._documents, 'document')}{details}, {now - self.started:.0f} s"
            typer.echo(CLEAR_LINE * self._live + line, err=True, nl=not self._live)

    def clear(self) -> None:
        typer.echo(CLEAR_LINE * self._live, err=True, nl=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()


class Tally:
    """Counts pages and verdicts, and ends with a summary and the exit code."""

    def __init__(self, documents: int, skipped: int) -> None:
        self.progress, self.skipped = Progress(documents), skipped
        self.accepted = self.pages_found = self.pages_read = self.pages = 0
        self.quarantined: list[Written] = []

    def on_pages(self, found: int, finished: int) -> None:
        self.pages_found += found
        self.pages_read += finished
        self._show()

    def add(self, result: "Written") -> None:
        self.pages += result.pages
        if result.status == "accepted":
            self.accepted += 1
        else:
            self.quarantined.append(result)
        self._show()

    def _show(self) -> None:
        pages = f", {self.pages_read:,} of {count(self.pages_found, 'page')} so far" if self.pages_found else ""
        self.progress.show(self.accepted + len(self.quarantined), f"{pages}, {len(self.quarantined):,} quarantined")

    def finish(self, out: Path) -> None:
        self.progress.clear()
        for result in sorted(self.quarantined, key=lambda result: result.path)[:LISTED]:
            first, more = result.reasons[0], len(result.reasons) - 1
            where = f", page {first.page}" if first.page else ""
            rest = f" (and {count(more, 'more reason')})" if more else ""
            typer.echo(printable(f"quarantined {result.name}{where}: {first.code}: {first.message}{rest}"))
        skipped = f", {count(self.skipped, 'other file')} skipped" if self.skipped else ""
        typer.echo(
            f"{self.accepted:,} accepted, {len(self.quarantined):,} quarantined{skipped}. "
            f"{count(self.pages, 'page')} in {time.monotonic() - self.progress.started:.1f} s. Results are in {out}"
        )
        raise typer.Exit(QUARANTINE_EXIT if self.quarantined else 0)

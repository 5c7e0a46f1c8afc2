"""Shows a long command's progress on standard error, and its summary at the end."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Self

import typer

from pagegate.cli.common import LISTED, QUARANTINE_EXIT, count, name_skipped, printable

if TYPE_CHECKING:
    from pagegate.connectors.result_folder import Written

CLEAR_LINE = "\r\x1b[K"
UNPUBLISHED = {
    "superseded": "not published, since a newer version has arrived",
    "withdrawn": "not published, since it has been withdrawn",
    "excluded": "not published, since an operator has excluded this version",
    "refused": "refused",
}


class Progress:
    """Rewrites one line on a terminal, and prints a line every five seconds elsewhere."""

    def __init__(self, documents: int) -> None:
        self.documents, self._live = documents, sys.stderr.isatty()
        self.started = self._shown = time.monotonic()

    def show(self, done: int, details: str = "") -> None:
        if (now := time.monotonic()) - self._shown >= (0.1 if self._live else 5):
            self._shown = now
            line = f"{done:,} of {count(max(done, self.documents), 'document')}{details}, {now - self.started:.0f} s"
            typer.echo(CLEAR_LINE * self._live + line, err=True, nl=not self._live)

    def clear(self) -> None:
        typer.echo(CLEAR_LINE * self._live, err=True, nl=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()


class RunSummary:
    """Counts pages and verdicts, and ends with a summary and the exit code."""

    def __init__(self, documents: int, skipped: list[str]) -> None:
        self.progress, self.skipped = Progress(documents), list(skipped)
        self.accepted = self.pages_found = self.pages_read = self.pages = self.withheld = 0
        self.outcomes: Counter[str] = Counter()
        self.quarantined: list[Written] = []

    def on_pages(self, found: int, finished: int) -> None:
        self.pages_found += found
        self.pages_read += finished
        self._show()

    def add(self, name: str, outcome: str, result: "Written | None", message: str | None = None) -> None:
        """`outcome` is a status, or that of a `DocumentSkipped`."""
        self.outcomes[outcome] += 1
        if outcome in UNPUBLISHED:
            self.progress.clear()
            typer.echo(printable(f"{name}: {message or UNPUBLISHED[outcome]}"), err=True)
        if result:
            self.pages += result.pages
            self.progress.documents += result.children if result.status == "accepted" else 0
            self.skipped += [f"{result.name}/{member}" for member in result.skipped_members]
            self.withheld += result.withheld
            self.accepted += result.status == "accepted"
            self.quarantined += [result] if result.status == "quarantined" else []
        self._show()

    def _show(self) -> None:
        pages = f", {self.pages_read:,} of {count(self.pages_found, 'page')} so far" if self.pages_found else ""
        self.progress.show(self.outcomes.total(), f"{pages}, {len(self.quarantined):,} quarantined")

    def finish(self, out: Path) -> None:
        self.progress.clear()
        name_skipped(self.skipped)
        for result in sorted(self.quarantined, key=lambda result: result.path)[:LISTED]:
            first, more = result.reasons[0], len(result.reasons) - 1
            where = f", page {first.page}" if first.page else ""
            rest = f" (and {count(more, 'more reason')})" if more else ""
            typer.echo(printable(f"quarantined {result.name}{where}: {first.code}: {first.message}{rest}"))
        if self.withheld:
            typer.echo(f"{count(self.withheld, 'doubtful part')} withheld. `pagegate review` shows each.")
        if unchanged := self.outcomes["unchanged"]:
            typer.echo(f"{count(unchanged, 'file')} unchanged, and not read again.")
        skipped = f", {count(len(self.skipped), 'other file')} skipped" if self.skipped else ""
        typer.echo(
            f"{self.accepted:,} accepted, {len(self.quarantined):,} quarantined{skipped}. "
            f"{count(self.pages, 'page')} in {time.monotonic() - self.progress.started:.1f} s. Results are in {out}"
        )
        raise typer.Exit(QUARANTINE_EXIT if self.quarantined or self.outcomes.total() > self.accepted else 0)

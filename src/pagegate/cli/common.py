"""Options and output that several commands share."""

import sys
import time
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pagegate.connectors.files import Inputs, Written
    from pagegate.schemas.options import Metadata, Reading

QUARANTINE_EXIT = 3
LISTED = 20
"""Quarantined documents that the summary names; the rest are counted."""


class Ocr(StrEnum):
    auto = "auto"
    never = "never"
    always = "always"


PathsArgument = Annotated[list[Path], typer.Argument(metavar="PATH...", help="PDFs, pictures, or folders of them.")]
OcrOption = Annotated[Ocr | None, typer.Option(help="When to use OCR. The default is the policy's: auto.")]
LangOption = Annotated[str | None, typer.Option(help="Languages, such as ko,en. Without it the script is detected.")]
PolicyOption = Annotated[Path | None, typer.Option(help="A policy file.", envvar="PAGEGATE_POLICY")]
FolderOption = Annotated[
    Path | None, typer.Option("--dir", help="The output of `parse`. Without it, the stream in PAGEGATE_* is meant.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
FurnitureOption = Annotated[bool, typer.Option("--furniture", help="Keep headers and footers in the Markdown.")]
ProducerOption = Annotated[str, typer.Option("--source", help="The source's name, by which the policy routes.")]
OwnerOption = Annotated[str | None, typer.Option(help="Who owns the documents.")]
AccessOption = Annotated[str | None, typer.Option(help="The groups that may read them, such as staff,service.")]
ClassOption = Annotated[str | None, typer.Option("--class", help="Their document class in the policy.")]


def inputs(paths: list[Path], out: Path | None = None) -> "Inputs":
    from pagegate.connectors.files import find_inputs
    from pagegate.schemas.base import PagegateError

    if not (found := find_inputs(paths, out)).files:
        raise PagegateError(f"No PDF or picture was found ({count(found.skipped, 'other file')} skipped).")
    return found


def split(listed: str | None) -> list[str]:
    return [item.strip() for item in (listed or "").split(",") if item.strip()]


def languages(listed: str | None) -> list[str] | None:
    from pagegate.schemas.languages import known_language

    try:
        return [known_language(code) for code in split(listed and listed.replace("+", ","))] or None
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--lang") from None


def readings(ocr: Ocr | None, lang: str | None) -> "list[Reading]":
    from pagegate.schemas.options import Reading

    asked = {"ocr": ocr and ocr.value, "languages": languages(lang)}
    return [Reading.model_validate(asked)] if any(asked.values()) else []


def metadata(producer: str, owner: str | None, access: str | None, document_class: str | None) -> "Metadata":
    from pagegate.schemas.options import Metadata

    return Metadata(producer=producer, owner=owner, access=split(access), document_class=document_class)


def printable(text: str) -> str:
    """Text from a file or its name, with nothing left that a terminal would obey."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def print_json(value: object) -> None:
    import json

    from pydantic_core import to_jsonable_python

    typer.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns that are never cut or wrapped, so that an ID can be copied and a line can be searched for."""
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        typer.secho("  ".join(map(set_cell_size, line, widths)).rstrip(), bold=not number)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Tally:
    """Shows progress on standard error, and ends with a summary and the exit code."""

    def __init__(self, documents: int, skipped: int) -> None:
        self.documents, self.skipped = documents, skipped
        self.accepted = self.pages_found = self.pages_read = self.pages = 0
        self.quarantined: list[Written] = []
        self.started = self.shown = time.monotonic()
        self.live = sys.stderr.isatty()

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
        """A terminal gets one line that is rewritten; a log gets a line now and then."""
        if (now := time.monotonic()) - self.shown >= (0.1 if self.live else 5):
            self.shown = now
            line = f"{self.accepted + len(self.quarantined):,} of {count(self.documents, 'document')}"
            line += f", {self.pages_read:,} of {count(self.pages_found, 'page')} so far" if self.pages_found else ""
            line += f", {len(self.quarantined):,} quarantined, {now - self.started:.0f} s"
            typer.echo(f"\r\x1b[K{line}" if self.live else line, err=True, nl=not self.live)

    def finish(self, out: Path) -> None:
        if self.live:
            typer.echo("\r\x1b[K", err=True, nl=False)
        for result in sorted(self.quarantined, key=lambda result: result.path)[:LISTED]:
            first, more = result.reasons[0], len(result.reasons) - 1
            where = f", page {first.page}" if first.page else ""
            rest = f" (and {count(more, 'more reason')})" if more else ""
            typer.echo(printable(f"quarantined {result.name}{where}: {first.code}: {first.message}{rest}"))
        skipped = f", {count(self.skipped, 'other file')} skipped" if self.skipped else ""
        typer.echo(
            f"{self.accepted:,} accepted, {len(self.quarantined):,} quarantined{skipped}. "
            f"{count(self.pages, 'page')} in {time.monotonic() - self.started:.1f} s. Results are in {out}"
        )
        raise typer.Exit(QUARANTINE_EXIT if self.quarantined else 0)

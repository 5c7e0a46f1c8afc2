"""Options and output that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pagegate.connectors.files import Inputs
    from pagegate.schemas.options import Metadata, Reading

QUARANTINE_EXIT = 3
LISTED = 20
"""Quarantined documents that the summary names; the rest are counted."""


class Ocr(StrEnum):
    auto = "auto"
    never = "never"
    always = "always"


PathsArgument = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Documents, archives, or folders of them.")
]
OcrOption = Annotated[Ocr | None, typer.Option(help="When to use OCR. The default is the policy's: auto.")]
LangOption = Annotated[str | None, typer.Option(help="Languages, such as ko,en. Without it the script is detected.")]
PagesOption = Annotated[str | None, typer.Option(help="Read only these pages, such as 1-20,35,90-.")]
PasswordOption = Annotated[
    str | None, typer.Option(help="Opens the PDFs that need it. It is stored nowhere.", envvar="PAGEGATE_PASSWORD")
]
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
        name_skipped(found.skipped)
        raise PagegateError(
            f"No file of a type that is read was found ({count(len(found.skipped), 'other file')} skipped)."
        )
    return found


def name_skipped(names: list[str]) -> None:
    """Names the files of types that are not read: the first few, and the rest by their suffixes."""
    from collections import Counter

    for name in names[:LISTED]:
        typer.echo(printable(f"skipped {name}"), err=True)
    if rest := Counter(Path(name).suffix.lower() or "no suffix" for name in names[LISTED:]):
        kinds = ", ".join(f"{suffix} ({number:,})" for suffix, number in rest.most_common(LISTED))
        typer.echo(printable(f"skipped {rest.total():,} more: {kinds}"), err=True)


def split(listed: str | None) -> list[str]:
    return [item.strip() for item in (listed or "").split(",") if item.strip()]


def languages(listed: str | None) -> list[str] | None:
    from pagegate.schemas.languages import known_language

    try:
        return [known_language(code) for code in split(listed and listed.replace("+", ","))] or None
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--lang") from None


def readings(ocr: Ocr | None, lang: str | None, pages: str | None = None) -> "list[Reading]":
    from pagegate.schemas.options import Reading
    from pagegate.schemas.page_ranges import checked_range

    try:
        page_range = None if pages is None else checked_range(pages)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--pages") from None
    asked = {"ocr": ocr and ocr.value, "languages": languages(lang), "page_range": page_range}
    return [Reading.model_validate(asked)] if any(asked.values()) else []


def metadata(producer: str, owner: str | None, access: str | None, document_class: str | None) -> "Metadata":
    from pagegate.schemas.options import Metadata

    return Metadata(producer=producer, owner=owner, access=split(access), document_class=document_class)


def printable(text: str) -> str:
    """Replaces control characters, so that text from a file cannot send escape sequences to the terminal."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def print_json(value: object) -> None:
    import json

    from pydantic_core import to_jsonable_python

    typer.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints aligned columns that are never cut or wrapped, so that IDs can be copied and lines searched."""
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        typer.secho("  ".join(map(set_cell_size, line, widths)).rstrip(), bold=not number)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""`pagegate export`."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.connectors.results import Result


class Format(StrEnum):
    markdown = "markdown"
    html = "html"
    rows = "rows"
    csv = "csv"
    chunks = "chunks"
    layoutparser = "layoutparser"
    overlay = "overlay"


JOINABLE = {Format.rows, Format.csv, Format.chunks, Format.layoutparser}
"""Formats in which one document's lines can follow another's."""

ResultsArgument = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Output folders of parse, or canonical JSON files.")
]
OriginalOption = Annotated[
    Path | None, typer.Option(help="The file that was parsed, if the result has left its folder.", dir_okay=False)
]
SizeOption = Annotated[int | None, typer.Option(min=50, help="The most characters in a chunk's body.")]
TokensOption = Annotated[int | None, typer.Option(min=32, help="The most tokens in a chunk's text. Default: 512.")]
TokenizerOption = Annotated[
    str | None, typer.Option(help="What counts tokens: a tokenizer.json, or a model's name on Hugging Face.")
]


def export(
    paths: ResultsArgument,
    kind: Annotated[Format, typer.Option("--format", help="What to write.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for the files. Without it, standard output.", file_okay=False)
    ] = None,
    quarantined: Annotated[bool, typer.Option("--quarantined", help="Take a folder's quarantined ones too.")] = False,
    furniture: common.FurnitureOption = False,
    inlines: Annotated[bool, typer.Option("--inlines", help="Mark up links, bold and italic in Markdown.")] = False,
    max_characters: SizeOption = None,
    max_tokens: TokensOption = None,
    tokenizer: TokenizerOption = None,
    original: OriginalOption = None,
) -> None:
    """Write results as Markdown, HTML, table rows, chunks, layoutparser's JSON, or pages with their boxes drawn."""
    from pagegate.connectors.results import Result, find_results
    from pagegate.connectors.store.folder import write_whole
    from pagegate.schemas.base import PagegateError

    files = find_results(paths)
    if out is None and (kind == Format.overlay or (kind not in JOINABLE and len(files) > 1)):
        raise PagegateError(f"That is more than one {kind} file: name a folder with --out.")
    writer = _Writer(kind, furniture, inlines, max_characters, max_tokens, tokenizer, original, joined=out is None)
    stems: set[str] = set()
    written = exported = 0
    for result in map(Result, files):
        document = result.document
        # An overlay is for finding out what went wrong. Every other format may end up in an index.
        if document.status != "accepted" and not (quarantined or result.path in paths or kind == Format.overlay):
            continue
        stem = result.path.stem
        if stem.casefold() in stems:
            stem += f"-{exported}"
        stems.add(stem.casefold())
        for suffix, data in writer.files(result, first=not exported):
            if out is None:
                sys.stdout.buffer.write(data)
            else:
                write_whole(out / f"{stem}{suffix}", data)
                written += 1
        exported += 1
    if out is not None:
        typer.echo(f"Wrote {common.count(written, 'file')} for {common.count(exported, 'document')} in {out}")
    if left := len(files) - exported:
        typer.echo(f"Left out {common.count(left, 'quarantined document')}; --quarantined takes them too.", err=True)


@dataclass
class _Writer:
    kind: Format
    furniture: bool
    inlines: bool
    max_characters: int | None
    max_tokens: int | None
    tokenizer: str | None
    original: Path | None
    joined: bool

    def files(self, result: "Result", first: bool) -> Iterator[tuple[str, bytes]]:
        """The end of each file's name, and its content."""
        import json

        from pagegate.exports import chunks, html, layoutparser, markdown, rows

        document = result.document
        match self.kind:
            case Format.markdown:
                yield ".md", markdown.to_markdown(document, furniture=self.furniture, inlines=self.inlines).encode()
            case Format.html:
                yield ".html", html.to_html(document, furniture=self.furniture, fetch=result.artifact).encode()
            case Format.rows:
                yield ".rows.jsonl", "".join(f"{row.model_dump_json()}\n" for row in rows.to_rows(document)).encode()
            case Format.csv:
                # Excel takes a file for UTF-8 only if it starts with a byte order mark.
                text = rows.to_csv(rows.to_rows(document), header=first or not self.joined)
                yield ".rows.csv", text.encode("utf-8" if self.joined else "utf-8-sig")
            case Format.chunks:
                made = chunks.to_chunks(
                    document, max_characters=self.max_characters, max_tokens=self.max_tokens, tokenizer=self.tokenizer
                )
                yield ".chunks.jsonl", "".join(f"{chunk.model_dump_json()}\n" for chunk in made).encode()
            case Format.layoutparser:
                for number, layout in layoutparser.to_layoutparser(document).items():
                    yield f".page-{number}.layout.json", f"{json.dumps(layout)}\n".encode()
            case Format.overlay if document.pages:
                from pagegate.exports.overlay import draw_overlay

                source = result.source(self.original)
                for page in document.pages:
                    yield f".page-{page.page}.png", draw_overlay(document, source, page.page)

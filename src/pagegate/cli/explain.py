"""`pagegate explain`."""

from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common


def explain(
    path: Annotated[Path, typer.Argument(help="An output folder of parse, or a canonical JSON file.")],
    identifier: Annotated[str | None, typer.Argument(metavar="[ID]", help="An element's or a cell's ID.")] = None,
    page: Annotated[int | None, typer.Option(min=1, help="Only the elements on this page.")] = None,
    text: Annotated[str | None, typer.Option(help="Only the elements that hold this text, in any letter case.")] = None,
) -> None:
    """Show why elements have their type, level and place in the reading order."""
    from pagegate.connectors.results import Result, find_results
    from pagegate.exports.explanation import explanation_lines, select
    from pagegate.schemas.base import PagegateError

    found = False
    for result in map(Result, find_results([path])):
        if elements := select(result.document, identifier and identifier.strip(), page, text):
            found = True
            typer.echo(common.printable(result.document.source.name))
            for element in elements:
                typer.echo("\n" + "\n".join(map(common.printable, explanation_lines(element))))
            typer.echo()
    if not found:
        raise PagegateError(f"No element in {path} matches. Leave out the ID, --page or --text to see more.")

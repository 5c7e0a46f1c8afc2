"""`pagegate gold`: sample, template and generate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.connectors.ledger.database import Ledger
    from pagegate.evaluation.strata import Part
    from pagegate.processors.contract import Store
    from pagegate.schemas.policy import Policy

app = typer.Typer(no_args_is_help=True, help="Make a gold set: draw a sample, write blank templates, or generate one.")

OutOption = Annotated[Path, typer.Option(help="The folder for the gold set.", file_okay=False)]
PagesOption = Annotated[int, typer.Option(min=1, help="The most pages of one document to draw.")]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same documents.")]
NEXT = "Type in what the pages show, then run: pagegate eval {} --out REPORT"


@app.command()
def template(
    paths: common.PathsArgument,
    out: OutOption,
    stratum: Annotated[list[str] | None, typer.Option(help="A stratum that these documents are in.")] = None,
    producer: common.ProducerOption = "default",
    max_pages: PagesOption = 50,
) -> None:
    """Copy documents into a folder, each with pictures of its pages and a blank gold file. Gold is never replaced."""
    from pagegate.connectors.files import find_inputs
    from pagegate.evaluation.templates import is_page_picture, write_template
    from pagegate.processors.formats.media import has_pages, named_type
    from pagegate.schemas.base import PagegateError

    files = [
        file for file in find_inputs(paths).files if has_pages(named_type(file.name)) and not is_page_picture(file)
    ]
    if not files:
        raise PagegateError("No PDF or picture was found.")
    made = [write_template(out, file.name, file.read_bytes(), producer, stratum or [], max_pages) for file in files]
    kept = f", and kept the gold of {made.count(None)}" if None in made else ""
    typer.echo(f"Wrote {common.count(len(made) - made.count(None), 'template')}{kept}. {NEXT.format(out)}")


@app.command()
def sample(
    size: Annotated[int, typer.Option(min=1, help="Documents to draw, over all strata.")] = 60,
    out: Annotated[Path | None, typer.Option(help="Fetch them into this folder, with blank gold.")] = None,
    strata: Annotated[Path | None, typer.Option(help="A YAML file of strata, each an SQL condition.")] = None,
    seed: SeedOption = 1,
    policy: common.PolicyOption = None,
    folder: common.FolderOption = None,
    max_pages: PagesOption = 50,
) -> None:
    """Divide the ledger's documents into strata, and draw a sample from each."""
    from pagegate.evaluation import terminal
    from pagegate.evaluation.strata import Strata, divide, draw
    from pagegate.schemas.policy import load_policy
    from pagegate.schemas.yamlfile import read_yaml

    queries = read_yaml(strata, Strata) if strata else Strata()
    with open_ledger(folder, load_policy(policy)).reading() as connection:
        parts = divide(connection, queries)
    draw(parts, size, seed)
    whole, drawn = (sum(len(getattr(part, side)) for part in parts.values()) for side in ("members", "drawn"))
    made = terminal.table("", ["stratum", "condition"], ["documents", "share", "drawn"])
    for name, part in parts.items():
        figures = f"{len(part.members):,}", f"{len(part.members) / whole:.1%}", str(len(part.drawn))
        made.add_row(name, queries.strata.get(name, "none of the above"), *figures)
    made.add_row("all", "", f"{whole:,}", "100.0%", str(drawn), style="bold")
    terminal.console().print(made)
    if out:
        _fetch(parts, _store(folder), out, max_pages)
    typer.echo(NEXT.format(out) if out else "With --out, these are fetched and given blank gold.")


def _fetch(parts: "dict[str, Part]", store: "Store", out: Path, max_pages: int) -> None:
    from pagegate.evaluation.templates import write_template
    from pagegate.processors.contract import BlobMissingError
    from pagegate.schemas.base import BlobRef

    for name, part in parts.items():
        for member in part.drawn:
            try:
                if member.key is None:
                    raise BlobMissingError("it has no snapshot")
                write_template(out, member.name, store.get(BlobRef(key=member.key)), member.source, [name], max_pages)
            except BlobMissingError as error:
                typer.echo(common.printable(f"{member.name} was left out: {error}"), err=True)


@app.command()
def generate(
    out: OutOption,
    each: Annotated[int, typer.Option(min=1, help="Documents in each stratum.")] = 6,
    stratum: Annotated[list[str] | None, typer.Option(help="Only this stratum.")] = None,
    seed: SeedOption = 1,
) -> None:
    """Typeset documents in 14 strata, with gold that is true by construction."""
    from pagegate.evaluation import generated

    written = sum(1 for _ in generated.generate(out, each, seed, stratum or []))
    typer.echo(f"Wrote {common.count(written, 'document')} with their gold in {out}")


def open_ledger(folder: Path | None, policy: "Policy") -> "Ledger":
    from pagegate.connectors.ledger.database import Ledger
    from pagegate.connectors.ledger.folder import FolderLedger
    from pagegate.settings import Settings

    return FolderLedger(folder, policy) if folder else Ledger.configured(Settings())


def _store(folder: Path | None) -> "Store":
    from pagegate.connectors.result_folder import ResultFolder
    from pagegate.connectors.store.s3 import S3Store
    from pagegate.settings import Settings

    return ResultFolder(folder).store if folder else S3Store(Settings())

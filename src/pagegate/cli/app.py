"""The `pagegate` command."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from pagegate import ONE_THREAD, __version__
from pagegate.cli import (
    cite,
    compare,
    doctor,
    evaluate,
    export,
    gold,
    ledger,
    models,
    parse,
    quarantine,
    replay,
    review,
    run,
    schemas,
    status,
    submit,
    up,
    watch,
    withdraw,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(parse.parse)
app.command()(up.up)
app.command()(submit.submit)
app.command()(run.run)
app.command()(run.setup)
app.command()(watch.watch)
app.command()(doctor.doctor)
app.command()(schemas.schemas)
app.command()(status.status)
app.command()(review.review)
app.command()(replay.replay)
app.command()(withdraw.withdraw)
app.command()(withdraw.access)
app.command()(withdraw.clean)
app.command()(export.export)
app.command()(cite.cite)
app.command("eval")(evaluate.evaluate)
app.command()(compare.compare)
app.command()(gold.cost)
app.add_typer(quarantine.app, name="quarantine")
app.add_typer(ledger.app, name="ledger")
app.add_typer(gold.app, name="gold")
app.add_typer(models.app, name="models")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pagegate {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn PDFs and scans into documents that retrieval can trust and cite."""


def main() -> None:
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    for variable, value in ONE_THREAD.items():
        os.environ.setdefault(variable, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a letter is no reason to fail.
    try:
        app(prog_name="pagegate")
    except Exception as error:
        from confluent_kafka import KafkaException
        from pydantic import ValidationError

        from pagegate.schemas.base import PagegateError

        if isinstance(error, ValidationError) and error.title == "Settings":
            problems = (f"PAGEGATE_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            message = "; ".join(problems)
        elif isinstance(error, PagegateError | OSError):
            message = str(error)
        elif isinstance(error, KafkaException):
            message = f"Kafka: {error.args[0].str()}"
        else:
            raise
        print(f"pagegate: {message}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or the interpreter would search them all on its way out

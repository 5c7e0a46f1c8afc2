"""The `pagegate` command."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from pagegate import ONE_THREAD, __version__
from pagegate.cli import (
    cite,
    compare,
    cost,
    doctor,
    evaluate,
    explain,
    export,
    gold,
    ledger,
    maintenance,
    models,
    parse,
    quarantine,
    replay,
    review,
    run,
    schemas,
    serve,
    status,
    submit,
    up,
    watch,
    withdraw,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
COMMANDS: dict[str, dict[str, Callable[..., None] | typer.Typer]] = {
    "On this machine": {
        "parse": parse.parse,
        "serve": serve.serve,
        "export": export.export,
        "cite": cite.cite,
        "explain": explain.explain,
        "models": models.app,
    },
    "On Kafka": {
        "up": up.up,
        "submit": submit.submit,
        "watch": watch.watch,
        "withdraw": withdraw.withdraw,
        "access": withdraw.access,
        "replay": replay.replay,
    },
    "The quarantine": {"review": review.review, "quarantine": quarantine.app, "status": status.status},
    "Evaluation": {"eval": evaluate.evaluate, "compare": compare.compare, "gold": gold.app, "cost": cost.cost},
    "Running a cluster": {
        "doctor": doctor.doctor,
        "setup": run.setup,
        "run": run.run,
        "schemas": schemas.schemas,
        "republish": maintenance.republish,
        "clean": maintenance.clean,
        "ledger": ledger.app,
    },
}
for panel, commands in COMMANDS.items():
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pagegate {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn PDFs, scans, Office files, web pages and mail into documents that retrieval can trust and cite."""


def _keep_only(name: str) -> None:
    """Drops the other commands, if this is one. Typer would build the options of all before it ran it."""
    if any(name in commands for commands in COMMANDS.values()):
        app.registered_commands = [each for each in app.registered_commands if each.name == name]
        app.registered_groups = [each for each in app.registered_groups if each.name == name]


def main() -> None:
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    for variable, value in ONE_THREAD.items():
        os.environ.setdefault(variable, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a letter is no reason to fail.
    _keep_only("".join(sys.argv[1:2]))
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
        gc.freeze()  # Skips the garbage collection at exit, which is slow after large imports.

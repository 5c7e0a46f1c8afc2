"""`pagegate up`."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli.run import stage_name, stop_on_signal

LANGUAGES = ("en", "ko", "ru")
"""Workers never download, so these are fetched before they start. `pagegate models pull` adds others."""
MAX_OCR_CHILDREN = 8
"""The default follows the cores up to here, since each child holds its own models."""


def up(
    folder: Annotated[Path, typer.Option("--dir", help="The folder for data, logs and settings.", file_okay=False)],
    workers: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE=N", help="A stage's child processes. The default is 1, and for ocr one a core."),
    ] = None,
) -> None:
    """Run Kafka, MinIO and every stage on this machine, until Ctrl-C. The data stays."""
    from pagegate.connectors.models import provide
    from pagegate.connectors.services.supervisor import StoppedError
    from pagegate.schemas.policy import load_policy
    from pagegate.settings import Settings, cores
    from pagegate.streams.kafka.stack import run_stack

    children = {"ocr": min(cores(), MAX_OCR_CHILDREN)} | dict(map(_count, workers or []))
    load_policy(Settings().policy)
    provide(Settings(), LANGUAGES)
    stop = stop_on_signal()

    def on_ready(env: Mapping[str, str]) -> None:
        typer.echo(f"Ready. Kafka is at {env['PAGEGATE_KAFKA_BOOTSTRAP']}, and the logs are in {folder / 'logs'}.")
        typer.echo(f"The review page is at {env['PAGEGATE_REVIEW_URL']}")
        typer.echo(f"The HTTP API is at {env['PAGEGATE_API_URL']}")
        typer.echo(f"In another terminal:\n  set -a; . {shlex.quote(str(folder.absolute() / 'env'))}; set +a")
        typer.echo("  pagegate submit FILE... --wait --out results")

    typer.echo("Starting Kafka, MinIO and the stages.", err=True)
    with suppress(StoppedError):
        run_stack(folder, children, stop, on_ready)


def _count(setting: str) -> tuple[str, int]:
    stage, _, number = setting.partition("=")
    if not number.isdecimal():
        raise typer.BadParameter(f"--workers takes a stage and a number, such as ocr=2, not {setting!r}.")
    return stage_name(stage), int(number)

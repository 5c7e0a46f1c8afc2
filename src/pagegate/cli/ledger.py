"""`pagegate ledger`."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pagegate.cli import common
from pagegate.cli.run import stop_on_signal

if TYPE_CHECKING:
    from pagegate.streams.kafka.projector import Projector

app = typer.Typer(no_args_is_help=True, help="Keep the database behind status, quarantine and review.")


@app.command()
def run() -> None:
    """Follow the topics into the ledger, until stopped."""
    stop, ready = stop_on_signal(), threading.Event()
    from pagegate.connectors import metrics
    from pagegate.connectors.logs import log_as_json

    projector = _projector()
    log_as_json(projector.settings)
    metrics.serve(projector.settings, lambda: True, ready.is_set)
    projector.run(stop, ready)


@app.command()
def migrate() -> None:
    """Create the ledger's tables, or bring them up to this release."""
    from pagegate.connectors.ledger.database import Ledger
    from pagegate.settings import Settings

    Ledger.configured(Settings())
    typer.echo("The ledger's tables are up to date.")


@app.command()
def rebuild(folder: common.FolderOption = None, policy: common.PolicyOption = None) -> None:
    """Rebuild the ledger by reading the topics again from their start."""
    if folder:
        from pagegate.connectors.ledger.folder import FolderLedger
        from pagegate.schemas.policy import load_policy

        FolderLedger(folder, load_policy(policy)).refresh(anew=True)
        typer.echo(f"Rebuilt from the results in {folder}.")
        return
    events, restored = _projector(policy).rebuild()
    older = f", and {common.count(restored, 'older verdict')} from the store" if restored else ""
    typer.echo(f"Rebuilt from {common.count(events, 'event')}{older}.")


def _projector(policy: Path | None = None) -> "Projector":
    from pagegate.connectors.ledger.database import Ledger
    from pagegate.schemas.policy import load_policy
    from pagegate.settings import Settings
    from pagegate.streams.kafka.projector import Projector

    settings = Settings()
    return Projector(settings, load_policy(policy or settings.policy), Ledger.configured(settings))

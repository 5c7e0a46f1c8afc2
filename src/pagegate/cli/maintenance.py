"""`pagegate republish` and `pagegate clean`."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.review_actions import ActorOption


def republish(actor: ActorOption = None) -> None:
    """Send every published document and every withdrawal to the accepted topic again, without reading anything."""
    from pagegate.settings import Settings, login
    from pagegate.streams.kafka import upgrade
    from pagegate.streams.kafka.catalog import Catalog
    from pagegate.streams.kafka.client import Client

    client = Client(Settings())
    records = (record for record, _ in Catalog(client.store).scan())
    due = (record.document_id for record in filter(upgrade.was_ever_published, records))
    sent = upgrade.republish(client, due, actor or login())
    typer.echo(f"Asked the gate to republish {common.count(sent, 'document')}.")


def clean(
    days: Annotated[float, typer.Option("--older-than", min=1, metavar="DAYS", help="Spare all that is newer.")] = 30,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the objects, and delete nothing.")] = False,
) -> None:
    """Delete stored objects that no published or quarantined document needs."""
    from pagegate.connectors.store.s3 import S3Store
    from pagegate.settings import Settings
    from pagegate.streams.kafka.catalog.retention import unused

    store, total = S3Store(Settings()), 0
    for key in unused(store, datetime.now(UTC) - timedelta(days=days)):
        typer.echo(key) if dry_run else store.delete(key)
        total += 1
    typer.echo(f"{'Would delete' if dry_run else 'Deleted'} {common.count(total, 'object')}.")

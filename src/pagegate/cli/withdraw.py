"""`pagegate withdraw`, `access` and `clean`."""

import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from pagegate.cli import common

Documents = Annotated[
    list[str], typer.Argument(metavar="DOCUMENT...", help="Document IDs, or the paths that were submitted.")
]
Note = Annotated[str | None, typer.Option(help="Why, for the record.")]
Actor = Annotated[str | None, typer.Option(help="Who decided it. The default is your login.")]

ANSWER_SECONDS = 120


def withdraw(
    documents: Documents,
    purge: Annotated[bool, typer.Option("--purge", help="Also delete the sources and results for good.")] = False,
    note: Note = None,
    actor: Actor = None,
) -> None:
    """Take documents away from subscribers. Only a new arrival brings one back."""
    _act(documents, actor, "withdrawn and purged" if purge else "withdrawn", action="withdraw", purge=purge, note=note)


def access(
    documents: Documents,
    to: Annotated[str, typer.Option(help="The groups that may read them from now on, such as staff,service.")],
    note: Note = None,
    actor: Actor = None,
) -> None:
    """Change who may read documents, without reading them again."""
    if not (groups := common.split(to)):
        raise typer.BadParameter("--to names no group. To take a document from everyone, withdraw it.")
    _act(documents, actor, f"now for {', '.join(groups)}", action="change_access", access=groups, note=note)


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


def _act(documents: list[str], actor: str | None, done: str, **fields: Any) -> None:
    """A document with no record may still be on its way, so the action is sent for it too."""
    from pagegate.connectors.files import document_id
    from pagegate.schemas.events import DocumentSkipped, OperatorAction
    from pagegate.settings import Settings, login
    from pagegate.streams.kafka.catalog import Catalog
    from pagegate.streams.kafka.client import Client, Reader, request_id

    client, sent, unknown = Client(settings := Settings()), {}, False
    catalog = Catalog(client.store)
    with Reader(settings) as reader:
        with client:
            for name in documents:
                candidates = name, document_id(Path(name))
                known = next((each for each in candidates if catalog.read(each).versions), None)
                action = OperatorAction(
                    action_id=uuid.uuid4().hex,
                    actor=actor or login(),
                    at=datetime.now(UTC),
                    document_id=known or candidates[Path(name).is_file()],
                    **fields,
                )
                client.act(action)
                sent[action.action_id] = name, known
        for verdict in reader.verdicts(sent, ANSWER_SECONDS):
            name, known = sent[request_id(verdict) or ""]
            outcome = done
            if known is None:
                outcome = "no such document has had a verdict. If one is on its way, this applies to it."
            elif isinstance(verdict, DocumentSkipped):
                outcome = verdict.message or "something newer has arrived, and that stands"
            unknown |= known is None or getattr(verdict, "outcome", None) in ("superseded", "refused")
            typer.echo(common.printable(f"{name}: {outcome}"))
    raise typer.Exit(int(unknown))

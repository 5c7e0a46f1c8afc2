"""Shared by the `pagegate quarantine` commands: finds documents, sends a decision and prints the outcome."""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.connectors.ledger.projection import Row
    from pagegate.connectors.ledger.queue import Filter
    from pagegate.review.backend import Decision, ReviewBackend
    from pagegate.schemas.events import OperatorAction

DOCUMENT_HELP = "A document's ID or the start of it, or its file's name or path."
Documents = Annotated[list[str] | None, typer.Argument(metavar="[DOCUMENT]...", help=DOCUMENT_HELP)]
ReasonOption = Annotated[str, typer.Option("--reason", help="All in quarantine that have this reason.")]
SourceOption = Annotated[str, typer.Option("--source", help="Only those from this source.")]
NoteOption = Annotated[str | None, typer.Option("--note", help="Why, for the record.")]
ActorOption = Annotated[str | None, typer.Option("--actor", help="Who decided it. The default is your login.")]
WaitOption = Annotated[float, typer.Option("--wait", min=0, help="Seconds to wait for what comes of it on the stream.")]


def open_current(folder: Path | None, policy: Path | None) -> "ReviewBackend":
    from pagegate.review.backends import open_backend

    backend = open_backend(folder, policy)
    backend.refresh()
    return backend


def filter_of(reason: str, source: str, search: str = "", state: str | None = "quarantined") -> "Filter":
    from pagegate.connectors.ledger.queue import Filter
    from pagegate.connectors.ledger.tables import State
    from pagegate.schemas.reasons import ReasonCode

    if reason and reason not in list(ReasonCode):
        raise typer.BadParameter(f"{reason!r} is not a reason. `pagegate status` shows those in the quarantine.")
    return Filter(State(state) if state else None, reason, source, search)


def decision_of(**fields: Any) -> "Decision":
    from pydantic import ValidationError

    from pagegate.review.backend import Decision

    try:
        return Decision.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = next((f"--{step}" for step in reversed(first["loc"]) if isinstance(step, str)), None)
        raise typer.BadParameter(first["msg"].removeprefix("Value error, "), param_hint=option) from None


def find(backend: "ReviewBackend", name: str, *, published: bool = False) -> "Row":
    """Returns the document's latest verdict. With `published`, returns the published one even if a newer one waits."""
    from pagegate.connectors.files import document_id
    from pagegate.connectors.ledger import queue
    from pagegate.schemas.base import PagegateError

    with backend.ledger.reading() as connection:
        found = queue.named(connection, document_id(Path(name))) or queue.named(connection, name)
    if len(found) > 1:
        listed = ", ".join(each.document_id for each in found[:5])
        raise PagegateError(common.printable(f"{len(found):,} documents are called {name}. Give an ID: {listed}"))
    if not found:
        raise PagegateError(f"No document is called {name}. See `pagegate quarantine list`.")
    if published and found[0].status != "accepted":
        with backend.ledger.reading() as connection:
            rows = queue.history_of(connection, found[0]).verdicts
        return next((row for row in rows if row.status == "accepted" and row.state != "replaced"), found[0])
    return found[0]


def act(
    backend: "ReviewBackend",
    names: list[str] | None,
    wanted: "Filter",
    decision: "Decision",
    actor: str | None,
    wait: float,
) -> None:
    if bool(names) == bool(wanted.reason) or (names and wanted.source):
        raise typer.BadParameter("Name documents, or else give --reason, which --source can narrow.")
    if names:
        verdicts, left = list({(found := find(backend, name)).id: found for name in names}.values()), 0
    else:
        verdicts, left = backend.matching(wanted, decision.action)
    if left or not verdicts:
        typer.echo(f"{len(verdicts):,} acted on, {left:,} left for having another reason or nothing read.")
    send(backend, verdicts, decision, actor, wait)


def send(backend: "ReviewBackend", verdicts: "list[Row]", decision: "Decision", actor: str | None, wait: float) -> None:
    from pagegate.settings import login

    with closing(backend):  # which, on a folder, waits for the work
        actions = backend.act(verdicts, decision, actor or login())
    report(backend, verdicts, actions, wait)


def report(backend: "ReviewBackend", verdicts: "list[Row]", actions: "list[OperatorAction]", wait: float) -> None:
    """Prints what came of each action, and exits with the code for the worst."""
    deadline, codes = time.monotonic() + wait, []
    for verdict, action in zip(verdicts, actions, strict=True):
        outcome = backend.outcome(action.action_id, deadline - time.monotonic())
        typer.echo(common.printable(f"{verdict.name}: {outcome.message if outcome else 'Sent, with no answer yet.'}"))
        if outcome and (outcome.refused or (action.action, outcome.status) == ("retry", "quarantined")):
            codes.append(1 if outcome.refused else common.QUARANTINE_EXIT)
    raise typer.Exit(min(codes, default=0))

"""`pagegate quarantine`: all that the review page does, from a terminal."""

import time
from contextlib import closing
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.connectors.ledger.projection import Record
    from pagegate.connectors.ledger.queue import Filter
    from pagegate.review.desk import Choice, Desk
    from pagegate.schemas.events import OperatorAction

app = typer.Typer(no_args_is_help=True, help="List the quarantine, and decide what is in it.")

POLL_SECONDS = 0.3
SHOWN = ("document_id", "name", "producer", "state", "stage", "page", "message", "pages", "decided_at", "approved_by")


class Listed(StrEnum):
    quarantined = "quarantined"
    pending = "pending"
    requested = "requested"
    sample = "sample"
    accepted = "accepted"
    excluded = "excluded"
    withdrawn = "withdrawn"


NAMING = "A document's ID or the start of it, or its file's name or path."
Documents = Annotated[list[str] | None, typer.Argument(metavar="[DOCUMENT]...", help=NAMING)]
ReasonOption = Annotated[str, typer.Option("--reason", help="All in quarantine that have this reason.")]
SourceOption = Annotated[str, typer.Option("--source", help="Only those from this source.")]
NoteOption = Annotated[str | None, typer.Option("--note", help="Why, for the record.")]
ActorOption = Annotated[str | None, typer.Option("--actor", help="Who decided it. The default is your login.")]
WaitOption = Annotated[float, typer.Option("--wait", min=0, help="Seconds to wait for what comes of it on the stream.")]


@app.command("list")
def list_(
    reason: ReasonOption = "",
    source: SourceOption = "",
    search: Annotated[str, typer.Option(help="A part of the file's name.")] = "",
    state: Annotated[Listed, typer.Option(help="Which list.")] = Listed.quarantined,
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 100,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List documents, the newest first."""
    from pagegate.connectors.ledger import queue

    wanted = _filter(reason, source, search, state)
    with _open(folder, policy).ledger.reading() as connection:
        rows, total = queue.listed(connection, wanted, limit), queue.count(connection, wanted)
    if as_json:
        common.print_json([_public(row) for row in rows])
        return
    if rows:
        lines = [
            [row.document_id, row.name, row.producer, row.page or "", ", ".join(row.codes.split())] for row in rows
        ]
        common.print_table(["document", "name", "source", "page", "reasons"], lines)
    typer.echo(f"{len(rows):,} of {total:,} shown." if total > len(rows) else f"{common.count(total, 'document')}.")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="DOCUMENT", help=NAMING)],
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Show a document's reasons, what to do about each, and who has done what."""
    from pagegate.connectors.ledger import queue
    from pagegate.review import words
    from pagegate.schemas.reasons import Reason

    verdict = _find(desk := _open(folder, policy), name)
    with desk.ledger.reading() as connection:
        story = words.story(queue.history_of(connection, verdict))
    reasons = document.reasons if (document := desk.document(verdict)) else []
    if not document and verdict.message:
        reasons = [Reason(code=verdict.codes.split()[0], page=verdict.page, message=verdict.message)]
    if as_json:
        more = {"reasons": reasons, "history": list(map(asdict, story)), "canonical": verdict.canonical}
        common.print_json(_public(verdict) | more)
        return
    lines = [f"{verdict.name}: {verdict.state}", f"document {verdict.document_id}, from {verdict.producer}", ""]
    for reason in reasons:
        lines += [f"{reason.code}{f', page {reason.page}' if reason.page else ''}: {reason.message}"]
        lines += [f"  {reason.action}", ""]
    lines += [f"{each.at:%Y-%m-%d %H:%M:%S} UTC  {each.text}{f': {each.note}' if each.note else ''}" for each in story]
    typer.echo("\n".join(map(common.printable, lines)))


@app.command()
def retry(
    documents: Documents = None,
    reason: ReasonOption = "",
    source: SourceOption = "",
    lang: common.LangOption = None,
    ocr: common.OcrOption = None,
    engine: Annotated[str | None, typer.Option(help="ppocr, tesseract or paddleocr.")] = None,
    rotate: Annotated[int | None, typer.Option(help="The clockwise turn that sets it upright: 90, 180 or 270.")] = None,
    crop: Annotated[str | None, typer.Option(help="Read only x,y,width,height of the page, each from 0 to 1.")] = None,
    pages: Annotated[str | None, typer.Option(help="The pages that these options are for, such as 2,5.")] = None,
    note: NoteOption = None,
    actor: ActorOption = None,
    wait: WaitOption = 600,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
) -> None:
    """Read documents again, perhaps in another way. Exits 3 if any is quarantined again."""
    reading = {"languages": common.languages(lang), "ocr": ocr and ocr.value, "engine": engine, "rotate": rotate}
    given = reading | {"crop": common.split(crop) or None, "pages": common.split(pages) or None}
    choice = _choice(action="retry", note=note, reading=given)
    _act(_open(folder, policy), documents, _filter(reason, source), choice, actor, wait)


@app.command()
def approve(
    documents: Documents = None,
    reason: ReasonOption = "",
    source: SourceOption = "",
    correct: Annotated[
        list[str] | None, typer.Option(metavar="ID=TEXT", help="First put an element's or a cell's text right.")
    ] = None,
    note: NoteOption = None,
    actor: ActorOption = None,
    wait: WaitOption = 60,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
) -> None:
    """Let documents past the gate, under your name. By reason, those that have another reason too stay."""
    if correct and (len(documents or []) != 1 or not all("=" in each for each in correct)):
        raise typer.BadParameter("--correct takes ID=TEXT, and is for one document.")
    corrections = [dict(zip(("target", "text"), each.split("=", 1), strict=True)) for each in correct or []]
    choice = _choice(action="approve", note=note, corrections=corrections)
    _act(_open(folder, policy), documents, _filter(reason, source), choice, actor, wait)


def _add_command(action: str, summary: str) -> None:
    @app.command(action.replace("_", "-"), help=summary)
    def command(
        documents: Documents = None,
        reason: ReasonOption = "",
        source: SourceOption = "",
        note: NoteOption = None,
        actor: ActorOption = None,
        wait: WaitOption = 60,
        folder: common.FolderOption = None,
        policy: common.PolicyOption = None,
    ) -> None:
        _act(_open(folder, policy), documents, _filter(reason, source), _choice(action=action, note=note), actor, wait)


_add_command("exclude", "Keep this version of documents from subscribers for good.")
_add_command("request_original", "Record that a better original has been asked for.")
_add_command("confirm", "Record that an accepted document from the sample is right.")


def _open(folder: Path | None, policy: Path | None) -> "Desk":
    from pagegate.review.desk import open_desk

    desk = open_desk(folder, policy)
    desk.refresh()
    return desk


def _filter(reason: str, source: str, search: str = "", state: str = "quarantined") -> "Filter":
    from pagegate.connectors.ledger.queue import Filter
    from pagegate.connectors.ledger.tables import State
    from pagegate.schemas.reasons import ReasonCode

    if reason and reason not in list(ReasonCode):
        raise typer.BadParameter(f"{reason!r} is not a reason. `pagegate status` shows those in the quarantine.")
    return Filter(State(state), reason, source, search)


def _choice(**fields: Any) -> "Choice":
    from pydantic import ValidationError

    from pagegate.review.desk import Choice

    try:
        return Choice.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = next((f"--{step}" for step in reversed(first["loc"]) if isinstance(step, str)), None)
        raise typer.BadParameter(first["msg"].removeprefix("Value error, "), param_hint=option) from None


def _public(verdict: "Record") -> dict[str, Any]:
    return {name: getattr(verdict, name) for name in SHOWN} | {"codes": verdict.codes.split()}


def _find(desk: "Desk", name: str) -> "Record":
    from pagegate.connectors.files import document_id
    from pagegate.connectors.ledger import queue
    from pagegate.schemas.base import PagegateError

    with desk.ledger.reading() as connection:
        found = queue.named(connection, document_id(Path(name))) or queue.named(connection, name)
    if len(found) > 1:
        listed = ", ".join(each.document_id for each in found[:5])
        raise PagegateError(common.printable(f"{len(found):,} documents are called {name}. Give an ID: {listed}"))
    if not found:
        raise PagegateError(f"No document is called {name}. See `pagegate quarantine list`.")
    return found[0]


def _act(
    desk: "Desk", names: list[str] | None, wanted: "Filter", choice: "Choice", actor: str | None, wait: float
) -> None:
    from pagegate.settings import login

    if bool(names) == bool(wanted.reason) or (names and wanted.source):
        raise typer.BadParameter("Name documents, or else give --reason, which --source can narrow.")
    if names:
        verdicts, left = list({(found := _find(desk, name)).id: found for name in names}.values()), 0
    else:
        verdicts, left = desk.matching(wanted, choice.action)
    with closing(desk):  # which, on a folder, waits for the work
        actions = desk.act(verdicts, choice, actor or login())
    deadline = time.monotonic() + wait
    codes = [_report(desk, verdict, action, deadline) for verdict, action in zip(verdicts, actions, strict=True)]
    if left or not verdicts:
        typer.echo(f"{len(verdicts):,} acted on, {left:,} left for having another reason or nothing read.")
    raise typer.Exit(min(filter(None, codes), default=0))


def _report(desk: "Desk", verdict: "Record", action: "OperatorAction", deadline: float) -> int:
    """Prints what came of an action, and gives the exit code for that."""
    from pagegate.connectors.ledger import queue
    from pagegate.connectors.ledger.projection import ANSWERED
    from pagegate.review import words

    told, code = f"You {words.DONE[action.action]}", 0
    while action.action in ANSWERED and verdict.document_version_id:
        with desk.ledger.reading() as connection:
            answer = queue.history_of(connection, verdict).answer_to(action.action_id)
        if answer:
            told, refused = words.outcome(answer), getattr(answer, "outcome", None) == "refused"
            code = 1 if refused else common.QUARANTINE_EXIT if answer.status == "quarantined" else 0
            break
        if time.monotonic() >= deadline:
            told = "Sent, with no answer yet"
            break
        time.sleep(POLL_SECONDS)
        desk.refresh()
    typer.echo(common.printable(f"{verdict.name}: {told}"))
    return code

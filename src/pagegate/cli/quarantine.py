"""`pagegate quarantine`: all that the review page does, from a terminal."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagegate.cli import common, review_actions, withheld
from pagegate.cli.review_actions import (
    DOCUMENT_HELP,
    ActorOption,
    Documents,
    NoteOption,
    ReasonOption,
    SourceOption,
    WaitOption,
    filter_of,
    open_current,
)

if TYPE_CHECKING:
    from pagegate.connectors.ledger.projection import Row

app = typer.Typer(no_args_is_help=True, help="List the quarantine, and decide what is in it.")

SHOWN = ("document_id", "name", "producer", "state", "stage", "page", "message", "pages", "decided_at", "approved_by")


class ListName(StrEnum):
    quarantined = "quarantined"
    pending = "pending"
    requested = "requested"
    sample = "sample"
    accepted = "accepted"
    excluded = "excluded"
    withdrawn = "withdrawn"


@app.command("list")
def list_(
    reason: ReasonOption = "",
    source: SourceOption = "",
    search: Annotated[str, typer.Option(help="A part of the file's name.")] = "",
    state: Annotated[ListName | None, typer.Option(help="Which list: quarantined, or all for --search.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 100,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List documents, the newest first."""
    from pagegate.connectors.ledger import part_queue, queue

    wanted = filter_of(reason, source, search, state or (None if search else "quarantined"))
    with open_current(folder, policy).ledger.reading() as connection:
        rows, total = queue.listed(connection, wanted, limit), queue.count(connection, wanted)
        parts = 0 if state else part_queue.count(connection, wanted)
    if as_json:
        common.print_json([_public(row) for row in rows])
        return
    if rows:
        lines = [
            [row.document_id, row.name, row.producer, row.page or "", ", ".join(row.codes.split())] for row in rows
        ]
        common.print_table(["document", "name", "source", "page", "reasons"], lines)
    typer.echo(f"{len(rows):,} of {total:,} shown." if total > len(rows) else f"{common.count(total, 'document')}.")
    if parts:
        typer.echo(f"{common.count(parts, 'withheld part')} of accepted documents: see `pagegate quarantine parts`.")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="DOCUMENT", help=DOCUMENT_HELP)],
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Show a document's reasons, what to do about each, and who has done what."""
    from pagegate.connectors.ledger import queue
    from pagegate.review import formatting
    from pagegate.schemas.reasons import Reason

    verdict = review_actions.find(backend := open_current(folder, policy), name)
    with backend.ledger.reading() as connection:
        history = formatting.timeline(queue.history_of(connection, verdict))
    reasons = document.reasons if (document := backend.document(verdict)) else []
    parts = document.withheld if document else []
    if not document and verdict.message:
        reasons = [Reason(code=verdict.codes.split()[0], page=verdict.page, message=verdict.message)]
    if as_json:
        more = {"reasons": reasons, "history": list(map(asdict, history)), "canonical": verdict.canonical}
        common.print_json(_public(verdict) | more | {"withheld": parts})
        return
    lines = [f"{verdict.name}: {verdict.state}", f"document {verdict.document_id}, from {verdict.producer}", ""]
    for reason in reasons:
        lines += [f"{reason.code}{f', page {reason.page}' if reason.page else ''}: {reason.message}"]
        lines += [f"  {reason.action}", ""]
    for part in parts:
        lines += [f"withheld {part.withheld_id}, page {part.page}: {part.code}: {part.message}", f"  {part.action}", ""]
    lines += [
        f"{each.at:%Y-%m-%d %H:%M:%S} UTC  {each.text}{f': {each.note}' if each.note else ''}" for each in history
    ]
    typer.echo("\n".join(map(common.printable, lines)))


@app.command()
def retry(
    documents: Documents = None,
    reason: ReasonOption = "",
    source: SourceOption = "",
    lang: common.LangOption = None,
    ocr: common.OcrOption = None,
    engine: Annotated[str | None, typer.Option(help="ppocr, tesseract, paddleocr or a vision model.")] = None,
    rotate: Annotated[int | None, typer.Option(help="The clockwise turn that sets it upright: 90, 180 or 270.")] = None,
    crop: Annotated[str | None, typer.Option(help="Read only x,y,width,height of the page, each from 0 to 1.")] = None,
    pages: Annotated[str | None, typer.Option(help="Read only these pages again, such as 2,5.")] = None,
    note: NoteOption = None,
    actor: ActorOption = None,
    wait: WaitOption = 600,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    preview: Annotated[bool, typer.Option("--preview", help="Hold the result until it is approved.")] = False,
) -> None:
    """Read documents again, perhaps in another way. Exits 3 if any is quarantined again."""
    reading = {"languages": common.languages(lang), "ocr": ocr and ocr.value, "engine": engine, "rotate": rotate}
    given = reading | {"crop": common.split(crop) or None, "pages": common.split(pages) or None}
    decision = review_actions.decision_of(action="retry", note=note, reading=given, preview=preview)
    review_actions.act(open_current(folder, policy), documents, filter_of(reason, source), decision, actor, wait)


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
    decision = review_actions.decision_of(action="approve", note=note, corrections=corrections)
    review_actions.act(open_current(folder, policy), documents, filter_of(reason, source), decision, actor, wait)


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
        decision = review_actions.decision_of(action=action, note=note)
        review_actions.act(open_current(folder, policy), documents, filter_of(reason, source), decision, actor, wait)


_add_command("exclude", "Keep this version of documents from subscribers, until it is restored.")
_add_command("request_original", "Ask the producer for a better original.")
_add_command("confirm", "Record that an accepted document from the sample is right.")
_add_command("restore", "Bring back documents that were excluded or withdrawn.")
app.command("parts")(withheld.parts)
app.command("settle")(withheld.settle)


@app.command()
def undo(
    name: Annotated[str, typer.Argument(metavar="DOCUMENT", help=DOCUMENT_HELP)],
    actor: ActorOption = None,
    wait: WaitOption = 60,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
) -> None:
    """Take back the last action on a document."""
    from pagegate.settings import login

    verdict = review_actions.find(backend := open_current(folder, policy), name)
    last = next((each.action_id for each in backend.undoable(verdict)), None)
    review_actions.report(backend, [verdict], [backend.undo(verdict, last, actor or login())], wait)


def _public(verdict: "Row") -> dict[str, Any]:
    return {name: getattr(verdict, name) for name in SHOWN} | {"codes": verdict.codes.split()}

"""`pagegate quarantine parts` and `settle`."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common, review_actions
from pagegate.cli.review_actions import DOCUMENT_HELP, ActorOption, NoteOption, WaitOption

if TYPE_CHECKING:
    from pagegate.schemas.document import Withheld

SHOWN_CHARACTERS = 60


def parts(
    name: Annotated[str | None, typer.Argument(metavar="[DOCUMENT]", help=DOCUMENT_HELP)] = None,
    reason: Annotated[str, typer.Option(help="Only those with this reason.")] = "",
    source: review_actions.SourceOption = "",
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 100,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List the withheld parts of accepted documents, the longest waiting first."""
    from pagegate.connectors.ledger import part_queue, queue

    backend = review_actions.open_current(folder, policy)
    wanted = review_actions.filter_of(reason, source, review_actions.find(backend, name).document_id if name else "")

    @lru_cache(1)
    def withheld_in(verdict_id: str) -> "tuple[str, dict[str, Withheld]]":
        with backend.ledger.reading() as connection:
            verdict = queue.by_id(connection, verdict_id)
        document = verdict and backend.document(verdict)
        return (document.document_id, {part.withheld_id: part for part in document.withheld}) if document else ("", {})

    with backend.ledger.reading() as connection:
        rows, total = part_queue.listed(connection, wanted, limit), part_queue.count(connection, wanted)
    found = []
    for row in rows:
        document_id, by_id = withheld_in(row.verdict_id)
        if part := by_id.get(row.part_id):
            found.append({"document_id": document_id, "name": row.name, **part.model_dump(mode="json")})
    if as_json:
        common.print_json(found)
        return
    if found:
        lines = [
            [each["name"], each["withheld_id"], each["page"] or "", each["code"], each["reading"][:SHOWN_CHARACTERS]]
            for each in found
        ]
        common.print_table(["document", "part", "page", "reason", "reading"], lines)
    typer.echo(f"{len(found):,} of {total:,} shown." if total > len(found) else f"{common.count(total, 'part')}.")


def settle(
    name: Annotated[str, typer.Argument(metavar="DOCUMENT", help=DOCUMENT_HELP)],
    confirm: Annotated[list[str] | None, typer.Option(metavar="PART", help="Publish it as it was read.")] = None,
    correct: Annotated[
        list[str] | None, typer.Option(metavar="PART=TEXT", help="Publish this text. With none, drop the part.")
    ] = None,
    keep: Annotated[list[str] | None, typer.Option(metavar="PART", help="Leave it withheld, off the list.")] = None,
    note: NoteOption = None,
    actor: ActorOption = None,
    wait: WaitOption = 60,
    folder: common.FolderOption = None,
    policy: common.PolicyOption = None,
) -> None:
    """Decide withheld parts of a document, which is then published again."""
    from pagegate.schemas.base import PagegateError
    from pagegate.schemas.document import WITHHELD

    if not (confirm or correct or keep) or not all("=" in each for each in correct or ()):
        raise typer.BadParameter("Give --confirm PART, --correct PART=TEXT or --keep PART.")
    verdict = review_actions.find(backend := review_actions.open_current(folder, policy), name, published=True)
    document = backend.document(verdict)
    readings = {part.withheld_id: part.reading for part in document.withheld} if document else {}
    if unknown := [part for part in confirm or () if part not in readings]:
        raise PagegateError(common.printable(f"{verdict.name} withholds no part {unknown[0]}. It may be settled."))
    texts = {part: readings[part] for part in confirm or ()} | dict.fromkeys(keep or (), WITHHELD)
    texts |= {part: text for part, _, text in (each.partition("=") for each in correct or ())}
    corrections = [{"target": part, "text": text} for part, text in texts.items()]
    decision = review_actions.decision_of(action="settle", note=note, corrections=corrections)
    review_actions.send(backend, [verdict], decision, actor, wait)

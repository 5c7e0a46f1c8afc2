"""`pagegate withdraw` and `pagegate access`."""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagegate.cli import common
from pagegate.cli.review_actions import ActorOption, NoteOption

if TYPE_CHECKING:
    from pagegate.schemas.base import Model
    from pagegate.schemas.catalog import Record
    from pagegate.schemas.events import OperatorAction

Documents = Annotated[
    list[str], typer.Argument(metavar="DOCUMENT...", help="Document IDs, or the paths that were submitted.")
]

ANSWER_SECONDS = 120


def withdraw(
    documents: Documents,
    purge: Annotated[bool, typer.Option("--purge", help="Also delete the sources and results for good.")] = False,
    note: NoteOption = None,
    actor: ActorOption = None,
    folder: common.FolderOption = None,
) -> None:
    """Take documents away from subscribers, until they arrive again or are restored."""
    done = "withdrawn and purged" if purge else "withdrawn"
    _act(documents, folder, actor, done, action="withdraw", purge=purge, note=note)


def access(
    documents: Documents,
    to: Annotated[str, typer.Option(help="The groups that may read them from now on, such as staff,service.")],
    note: NoteOption = None,
    actor: ActorOption = None,
    folder: common.FolderOption = None,
) -> None:
    """Change who may read documents, without reading them again."""
    if not (groups := common.split(to)):
        raise typer.BadParameter("--to names no group. To take a document from everyone, withdraw it.")
    _act(documents, folder, actor, f"now for {', '.join(groups)}", action="change_access", access=groups, note=note)


Target = tuple["Callable[[str], Record]", "Callable[[list[OperatorAction]], list[Model]]"]
"""A function that reads a document's record, and one that applies actions and returns their answers in order."""


def _on_folder(folder: Path) -> Target:
    from pagegate.connectors.result_folder import RESULT_FOLDERS
    from pagegate.schemas.policy import Policy
    from pagegate.settings import Settings
    from pagegate.streams.folder import FolderRuntime

    if not any((folder / name).is_dir() for name in RESULT_FOLDERS):
        raise typer.BadParameter(f"{folder} holds no results. Give the folder that `pagegate parse --out` wrote.")
    runtime = FolderRuntime(folder, Settings(), Policy())
    return runtime.catalog.read, lambda actions: list(map(runtime.act, actions))


def _on_stream() -> Target:
    from pagegate.settings import Settings
    from pagegate.streams.kafka.catalog import Catalog
    from pagegate.streams.kafka.client import Client, Reader, request_id

    client = Client(Settings())

    def carry_out(actions: "list[OperatorAction]") -> "list[Model]":
        with Reader(client.settings) as reader:
            with client:
                for action in actions:
                    client.act(action)
            answers = reader.verdicts([action.action_id for action in actions], ANSWER_SECONDS)
            by_id = {request_id(answer): answer for answer in answers}
        return [by_id[action.action_id] for action in actions]

    return Catalog(client.store).read, carry_out


def _act(names: list[str], folder: Path | None, actor: str | None, done: str, **fields: Any) -> None:
    """Sends an action for each named document. One without a record may be in flight, so it gets the action too."""
    from pagegate.connectors.files import document_id
    from pagegate.schemas.events import DocumentSkipped, OperatorAction
    from pagegate.settings import login

    read, carry_out = _on_folder(folder) if folder else _on_stream()
    known = [next((each for each in (name, document_id(Path(name))) if read(each).versions), None) for name in names]
    actions = [
        OperatorAction(
            action_id=uuid.uuid4().hex,
            actor=actor or login(),
            at=datetime.now(UTC),
            document_id=found or (document_id(Path(name)) if Path(name).is_file() else name),
            **fields,
        )
        for name, found in zip(names, known, strict=True)
    ]
    failed = None in known
    for name, found, answer in zip(names, known, carry_out(actions), strict=True):
        outcome = done if found else "no such document has had a verdict. If one is on its way, this applies to it."
        if found and isinstance(answer, DocumentSkipped):
            outcome = answer.message or "something newer has arrived, and that stands"
            failed |= answer.outcome != "recorded"
        typer.echo(common.printable(f"{name}: {outcome}"))
    raise typer.Exit(int(failed))

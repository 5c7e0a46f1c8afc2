"""`pagegate submit`."""

from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.progress import RunSummary

TimeoutOption = Annotated[float | None, typer.Option(min=0.1, help="Seconds to wait. Without it there is no limit.")]


def submit(
    paths: common.PathsArgument,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the verdicts, and exit as `parse` does.")] = False,
    out: Annotated[Path | None, typer.Option(help="With --wait, the folder for the results.", file_okay=False)] = None,
    ocr: common.OcrOption = None,
    lang: common.LangOption = None,
    pages: common.PagesOption = None,
    password: common.PasswordOption = None,
    furniture: common.FurnitureOption = False,
    producer: common.ProducerOption = "default",
    owner: common.OwnerOption = None,
    access: common.AccessOption = None,
    document_class: common.ClassOption = None,
    document_id: Annotated[
        str | None, typer.Option("--id", help="The document's ID, for one file. The default follows from its path.")
    ] = None,
    timeout: TimeoutOption = None,
) -> None:
    """Upload files and announce them on the stream."""
    from pagegate.connectors.result_folder import ResultFolder
    from pagegate.settings import Settings
    from pagegate.streams.kafka.client import Client, Reader
    from pagegate.streams.kafka.family import FamilyVerdicts

    if wait != (out is not None):
        raise typer.BadParameter("--wait and --out go together.")
    inputs = common.inputs(paths, out)
    if document_id is not None and len(inputs.files) > 1:
        raise typer.BadParameter("--id names one document, so it takes one file.")
    metadata, readings = common.metadata(producer, owner, access, document_class), common.readings(ocr, lang, pages)
    settings, summary = Settings(), RunSummary(len(inputs.files), inputs.skipped)
    client = Client(settings)
    uploads = (client.submit(path, metadata, readings, document_id, password) for path in inputs.files)
    if out is None:
        with client:
            for arrival in uploads:
                typer.echo(common.printable(f"{arrival.document_id}  {arrival.name}"))
        common.name_skipped(inputs.skipped)
        skipped = f", {common.count(len(inputs.skipped), 'other file')} skipped" if inputs.skipped else ""
        typer.echo(f"{common.count(len(inputs.files), 'document')} submitted{skipped}.", err=True)
        return
    folder = ResultFolder(out, furniture)
    out.mkdir(parents=True, exist_ok=True)
    with Reader(settings) as reader:
        family = FamilyVerdicts(client, dict(reader.positions), timeout, lambda: summary.on_pages(0, 0))
    with client:
        arrivals = list(uploads)
    sent = {each.arrival_id: (folder.reserve(each), path) for each, path in zip(arrivals, inputs.files, strict=True)}
    for arrival, verdict, document in family.of(arrivals):
        write, path = sent.get(arrival.arrival_id) or (folder.reserve(arrival), None)
        if document:
            client.download(document, folder.store, path)
        outcome = getattr(verdict, "outcome", document and document.status) or "withdrawn"
        summary.add(arrival.name, outcome, write(document) if document else None, getattr(verdict, "message", None))
    summary.finish(out)

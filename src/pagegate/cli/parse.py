"""`pagegate parse`."""

from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.progress import RunSummary


def parse(
    paths: common.PathsArgument,
    out: Annotated[Path, typer.Option(help="The folder for the results.", file_okay=False)],
    ocr: common.OcrOption = None,
    lang: common.LangOption = None,
    pages: common.PagesOption = None,
    password: common.PasswordOption = None,
    policy: common.PolicyOption = None,
    furniture: common.FurnitureOption = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to use. The default is one a core.")] = None,
    producer: common.ProducerOption = "default",
    owner: common.OwnerOption = None,
    access: common.AccessOption = None,
    document_class: common.ClassOption = None,
    force: Annotated[bool, typer.Option("--force", help="Read files that have not changed, too.")] = False,
) -> None:
    """Run the whole pipeline here, with no services. Exits 0 if all are accepted, 3 if any is quarantined."""
    from pagegate.connectors.files import announce
    from pagegate.connectors.passwords import unlock
    from pagegate.connectors.result_folder import ResultFolder
    from pagegate.connectors.store.folder import local_file
    from pagegate.schemas.policy import load_policy
    from pagegate.settings import Settings
    from pagegate.streams.folder import FolderRuntime

    inputs = common.inputs(paths, out)
    metadata, readings = common.metadata(producer, owner, access, document_class), common.readings(ocr, lang, pages)
    summary = RunSummary(len(inputs.files), inputs.skipped)
    runtime = FolderRuntime(out, Settings(), load_policy(policy), furniture, workers, True, summary.on_pages)
    store = ResultFolder(out).store
    arrivals = (
        unlock(announce(path, local_file(path), metadata, readings), path, password, store) for path in inputs.files
    )
    for parsed in runtime.parse(arrivals, force=force):
        summary.add(parsed.name, parsed.outcome, parsed.written)
    summary.finish(out)

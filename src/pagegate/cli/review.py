"""`pagegate review`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common


def review(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The output of `parse`. Without it, the stream is meant.")
    ] = None,
    named: Annotated[Path | None, typer.Option("--dir", hidden=True)] = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs PAGEGATE_REVIEW_USERS.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8765,
    policy: common.PolicyOption = None,
) -> None:
    """Serve the web page for reviewing withheld parts and quarantined documents, until Ctrl-C."""
    from pagegate.connectors.logs import log_as_json
    from pagegate.review.backends import open_backend
    from pagegate.review.web.server import serve

    backend = open_backend(folder or named, policy)
    if not (folder or named):
        log_as_json(backend.settings)
    with suppress(KeyboardInterrupt):
        serve(backend, host, port, lambda address: typer.echo(f"The review page is at {address}"))

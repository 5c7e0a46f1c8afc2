"""`pagegate serve`."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.export import TokenizerOption

DEFAULT_FOLDER = Path("pagegate-data")


def serve(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--dir",
            file_okay=False,
            help="Work alone, and keep results here. The default is the stream if one is set, else ./pagegate-data.",
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8780,
    policy: common.PolicyOption = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Alone: documents at a time. Default: one a core.")] = None,
    tokenizer: TokenizerOption = None,
) -> None:
    """Serve the HTTP API for uploads, status, results and withdrawal, until Ctrl-C."""
    from pagegate.connectors.logs import log_as_json
    from pagegate.schemas.base import PagegateError
    from pagegate.schemas.policy import load_policy
    from pagegate.server import process
    from pagegate.settings import Settings, cores

    settings = Settings()
    folder = folder or (None if settings.kafka_bootstrap else DEFAULT_FOLDER)
    if folder is None and (workers or policy not in (None, settings.policy)):
        raise PagegateError("On the stream the stages read the files, so --policy and --workers need --dir.")
    log_as_json(settings)

    def on_ready(bound: int, token_file: Path | None) -> None:
        url = f"http://{f'[{host}]' if ':' in host else host}:{bound}"
        typer.echo(f"The API is at {url}, {f'with its results in {folder}' if folder else 'on the stream'}.")
        token = f"$(cat {shlex.quote(str(token_file.absolute()))})" if token_file else "$PAGEGATE_API_TOKEN"
        typer.echo(f'  curl -H "Authorization: Bearer {token}" -F file=@manual.pdf "{url}/v1/documents?wait=true"')

    rules = load_policy(policy or settings.policy)
    with suppress(KeyboardInterrupt):
        process.serve(settings, rules, folder, (host, port), workers or cores(), tokenizer, on_ready)

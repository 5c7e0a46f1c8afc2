"""The process of `pagegate serve`."""

import secrets
import signal
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import uvicorn
from pydantic import SecretStr

from pagegate.connectors.listener import listen
from pagegate.connectors.services.local import write_private
from pagegate.exports.chunks.budget import Budget
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import Policy
from pagegate.server.app import create_app
from pagegate.server.backend import Backend
from pagegate.server.file_worker import FileWorker
from pagegate.server.routes import Service
from pagegate.server.tokens import Token, Tokens, configured_tokens
from pagegate.settings import Settings

SHUTDOWN_SECONDS = 10
KEEP_ALIVE_SECONDS = 75
"""Longer than clients and load balancers keep an idle connection, so that none sends on one that is being closed."""


def serve(
    settings: Settings,
    policy: Policy,
    folder: Path | None,
    address: tuple[str, int],
    workers: int,
    tokenizer: str | None,
    on_ready: Callable[[int, Path | None], None],
) -> None:
    """Serves until SIGINT or SIGTERM. `on_ready` gets the port, and the token's file if a token was generated."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn passes it on once it has stopped.
    tokens, token_file = configured_tokens(settings), None
    if not tokens and folder is None:
        raise PagegateError("Callers need a token. Set PAGEGATE_API_TOKEN to a secret, or PAGEGATE_API_TOKENS.")
    if not tokens and folder:
        tokens = [_kept_token(token_file := folder / "token")]
    known = Tokens(tokens, settings.api_requests_per_minute)
    Budget.of(None, None, tokenizer)  # A wrong name fails now, and not at the first request.
    with (
        listen(*address) as listener,
        closing(_backend(settings, policy, folder, workers)) as backend,
        closing(FileWorker(settings)) as files,
    ):
        config = uvicorn.Config(
            create_app(Service(backend, known, files, settings, tokenizer)),
            log_config=None,
            access_log=False,  # It would hold the names of files.
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        if settings.ready_file:
            settings.ready_file.touch()
        on_ready(listener.getsockname()[1], token_file)
        uvicorn.Server(config).run([listener])


def _kept_token(path: Path) -> Token:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(path, secrets.token_hex(20))
    if len(secret := path.read_text().strip()) < 16:
        raise PagegateError(f"The token in {path} is shorter than 16 characters. Delete the file to get a new one.")
    return Token(name="api", token=SecretStr(secret))


def _backend(settings: Settings, policy: Policy, folder: Path | None, workers: int) -> Backend:
    if folder:
        from pagegate.server.folder import FolderBackend

        return FolderBackend(folder, settings, policy, workers)
    from pagegate.server.stream import StreamBackend

    return StreamBackend(settings)

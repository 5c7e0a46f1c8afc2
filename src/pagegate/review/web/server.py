"""The process of `pagegate review`."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing

import uvicorn

from pagegate.connectors.listener import listen
from pagegate.review.backend import ReviewBackend
from pagegate.review.folder_backend import FolderBackend
from pagegate.review.web.access import Authenticator
from pagegate.review.web.app import create_app
from pagegate.review.web.page_images import PageRenderer
from pagegate.schemas.base import PagegateError

log = logging.getLogger(__name__)

RESCAN_SECONDS = 5
"""How often a folder is looked at for new results. On the stream, `pagegate ledger run` keeps the ledger."""


def serve(backend: ReviewBackend, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serves until it is interrupted. `on_ready` is given the address to open."""
    authenticator = Authenticator(backend.settings, host)
    listener = listen(host, port)
    backend.resume()
    if local := isinstance(backend, FolderBackend):
        threading.Thread(target=_rescan, args=(backend,), daemon=True).start()
    renderer = PageRenderer(backend.settings, backend.store if local else None)
    with listener, closing(backend), closing(renderer):
        # An access log would hold what reviewers search for.
        config = uvicorn.Config(create_app(backend, renderer, authenticator), log_config=None, access_log=False)
        if backend.settings.ready_file:
            backend.settings.ready_file.touch()
        origin = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        on_ready(f"{origin}/token/{authenticator.token}" if authenticator.token else origin)
        uvicorn.Server(config).run([listener])


def _rescan(backend: ReviewBackend) -> None:
    while not threading.Event().wait(RESCAN_SECONDS):
        try:
            backend.refresh()
        except (PagegateError, OSError) as error:
            log.warning("%s", error)

"""The process of `pagegate review`."""

import logging
import socket
import threading
from collections.abc import Callable
from contextlib import closing

import uvicorn

from pagegate.review.access import Doorkeeper
from pagegate.review.app import create_app
from pagegate.review.desk import Desk
from pagegate.review.folder_desk import FolderDesk
from pagegate.review.pictures import Painter
from pagegate.schemas.base import PagegateError

log = logging.getLogger(__name__)

RESCAN_SECONDS = 5
"""How often a folder is looked at for new results. On the stream, `pagegate ledger run` keeps the ledger."""


def serve(desk: Desk, host: str, port: int, on_ready: Callable[[int], None]) -> None:
    doorkeeper = Doorkeeper(desk.settings, host)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PagegateError(f"{error.strerror}. Choose another --port or --host.") from error
    if local := isinstance(desk, FolderDesk):
        threading.Thread(target=_rescan, args=(desk,), daemon=True).start()
    with listener, closing(desk), closing(Painter(desk.settings, desk.store if local else None)) as painter:
        # An access log would hold what reviewers search for.
        config = uvicorn.Config(create_app(desk, painter, doorkeeper), log_config=None, access_log=False)
        if desk.settings.ready_file:
            desk.settings.ready_file.touch()
        on_ready(listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _rescan(desk: Desk) -> None:
    while not threading.Event().wait(RESCAN_SECONDS):
        try:
            desk.refresh()
        except (PagegateError, OSError) as error:
            log.warning("%s", error)

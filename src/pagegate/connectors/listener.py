"""The listening socket of the review page and of the HTTP API."""

import socket

from pagegate.schemas.base import PagegateError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise PagegateError(f"{error.strerror}. Choose another --port or --host.") from error
    # Accepted sockets inherit this. Without it, a small answer waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

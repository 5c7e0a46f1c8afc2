"""Malware scanning by ClamAV's daemon, with its INSTREAM command."""

import socket
import struct
from contextlib import suppress
from dataclasses import dataclass

from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.reasons import Reason, ReasonCode

CHUNK = 1 << 20
TIMEOUT_SECONDS = 60


@dataclass
class Clamd:
    address: str
    """host:port, or the path of a socket."""

    def scan(self, data: bytes) -> Reason | None:
        """Returns the reason to refuse the file, or None if clamd answers OK. Raises `StoreUnavailableError` if
        it fails.
        """
        try:
            answer = self._ask(data).removeprefix("stream: ")
        except (OSError, OverflowError) as error:
            answer = str(error)
        if answer == "OK":
            return None
        if answer.endswith(" FOUND"):
            return Reason(code=ReasonCode.MALWARE, message=f"ClamAV found {answer.removesuffix(' FOUND')} in the file.")
        if "size limit" in answer:
            message = "The file is larger than clamd takes. Raise StreamMaxLength in clamd.conf."
            return Reason(code=ReasonCode.SCAN_FAILED, message=message)
        raise StoreUnavailableError(f"clamd at {self.address} does not scan: {answer or 'no answer'}")

    def _ask(self, data: bytes) -> str:
        with self._connect() as connection:
            with suppress(ConnectionError):  # Past its size limit clamd answers and hangs up.
                connection.sendall(b"zINSTREAM\0")
                for start in range(0, len(data), CHUNK):
                    chunk = data[start : start + CHUNK]
                    connection.sendall(struct.pack(">I", len(chunk)) + chunk)
                connection.sendall(struct.pack(">I", 0))
            answer = b""
            while b"\0" not in answer and (more := connection.recv(4096)):
                answer += more
        return answer.partition(b"\0")[0].decode(errors="replace")

    def _connect(self) -> socket.socket:
        if not self.address.startswith("/"):
            host, _, port = self.address.rpartition(":")
            return socket.create_connection((host.strip("[]"), int(port)), TIMEOUT_SECONDS)
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(TIMEOUT_SECONDS)
        try:
            connection.connect(self.address)
        except OSError:
            connection.close()
            raise
        return connection

"""Starts Kafka and MinIO on one data folder, and provides the settings that reach them."""

import secrets
import shutil
import socket
import threading
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Self

from pydantic import Field

from pagegate.connectors import conda
from pagegate.connectors.services.broker import broker
from pagegate.connectors.services.supervisor import Program, Supervisor
from pagegate.connectors.store.folder import lock_or_fail
from pagegate.schemas.base import Model
from pagegate.settings import cores

LOOPBACK = "127.0.0.1"
SERVICES = ("kafka", "minio")
FEWEST_PARTITIONS, MOST_PARTITIONS = 2, 6
"""A new folder gets a partition for each core, within these bounds.

A commit flushes each partition that it writes to twice, so partitions that no worker needs only slow the broker.
"""


class SavedState(Model):
    """What is saved across restarts, so that clients' settings stay valid."""

    ports: dict[str, int] = Field(default_factory=dict)
    secret_key: str = Field(default_factory=lambda: secrets.token_hex(20))
    partitions: int = 6
    """Of each topic. Format 1 did not save it."""


class LocalServices:
    """Inside a `with`, Kafka and MinIO listen and `env` reaches them. Other programs may join `supervisor`."""

    def __init__(
        self, folder: Path, broker_properties: Mapping[str, str] | None = None, stop: threading.Event | None = None
    ) -> None:
        self.folder = folder.resolve()
        self.broker_properties = broker_properties or {}
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        in_use = f"Another `pagegate up` is using {folder}. Stop it, or give another --dir."
        self._lock = lock_or_fail(self.folder / "lock", in_use)
        self.supervisor = Supervisor(self.folder / "logs", stop)
        self._file = self.folder / "services.json"
        new = SavedState(partitions=min(max(cores(), FEWEST_PARTITIONS), MOST_PARTITIONS))
        self.saved = SavedState.decode(self._file.read_bytes()) if self._file.exists() else new
        self.env: dict[str, str] = {}

    def port(self, name: str) -> int:
        """Returns the port that `name` had last time if it is free, or else a new one. Ask once per start."""
        others = {port for owner, port in self.saved.ports.items() if owner != name}
        port = self.saved.ports.get(name)
        while port is None or port in others or not _is_free(port):
            # Below the range that outgoing connections draw from, so that none takes it during a restart.
            port = 10_000 + secrets.randbelow(22_000)
        self.saved.ports[name] = port
        write_private(self._file, self.saved.model_dump_json())
        return port

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.push(self)
            kafka_port, s3_port = self.port("kafka"), self.port("minio")
            self.env = {
                "PAGEGATE_KAFKA_BOOTSTRAP": f"{LOOPBACK}:{kafka_port}",
                "PAGEGATE_S3_ENDPOINT": f"http://{LOOPBACK}:{s3_port}",
                "PAGEGATE_S3_ACCESS_KEY": "pagegate",
                "PAGEGATE_S3_SECRET_KEY": self.saved.secret_key,
            }
            kafka = broker(self.folder / "kafka", kafka_port, self.port("controller"), self.broker_properties)
            self.supervisor.start(kafka)
            self.supervisor.start(self._minio(s3_port))
            self.supervisor.wait_until(lambda: listens(kafka_port), "kafka")
            self.supervisor.wait_until(lambda: _minio_is_ready(s3_port), "minio")
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        """Stops all programs, the clients before the services so that they can still commit."""
        self.supervisor.stop(name for name in self.supervisor.programs if name not in SERVICES)
        self.supervisor.stop(self.supervisor.programs)
        self._lock.close()

    def _minio(self, port: int) -> Program:
        home = self.folder / "minio"
        options = ["--quiet", "--address", f"{LOOPBACK}:{port}", "--certs-dir", str(home / "certs")]
        env = {
            "MINIO_ROOT_USER": self.env["PAGEGATE_S3_ACCESS_KEY"],
            "MINIO_ROOT_PASSWORD": self.env["PAGEGATE_S3_SECRET_KEY"],
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_SCANNER_SPEED": "slowest",
            # It needs about a tenth of the stack's CPU. Go's idle threads spin, on cores that the workers could use.
            "GOMAXPROCS": str(max(cores() // 4, 1)),
        }
        minio = shutil.which("minio") or conda.install("minio-server") / "bin" / "minio"
        return Program("minio", [str(minio), "server", *options, str(home / "data")], env)


def write_private(path: Path, text: str) -> None:
    """Atomically writes a file that only its owner can read."""
    draft = path.with_suffix(".part")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _minio_is_ready(port: int) -> bool:
    """Asks MinIO's health endpoint, since the port opens some time before it can serve."""
    with suppress(OSError, HTTPException), closing(HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == HTTPStatus.OK
    return False


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True

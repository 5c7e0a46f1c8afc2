"""Real PostgreSQL, clamd and Apicurio Registry for the tests, each on a free loopback port, as an ordinary user."""

import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from stack import eventually

from pagegate.connectors import conda
from pagegate.connectors.services.broker import java, maven
from pagegate.connectors.services.local import listens

APICURIO = "2.3.1.Final"


def find_program(name, package):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or pytest.fail(f"{name} is missing. Install it with: apt-get install {package}", pytrace=False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, log, ready, **options):
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        eventually(lambda: process.poll() is not None or ready())
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.send_signal(2)
        process.wait()


@contextmanager
def postgres():
    """Gives the server's URL. It is Debian's if that is installed, and conda-forge's otherwise."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or conda.install("postgresql") / "bin"
    user = "nobody" if os.getuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        if user:
            shutil.chown(folder, user)
        setup = [programs / "initdb", folder / "data", "-U", "pagegate", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, user=user, cwd=folder)
        command = [programs / "postgres", "-D", folder / "data", "-h", "127.0.0.1", "-p", port, "-k", folder, "-F"]
        probe = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        with running(command, folder / "log", lambda: not subprocess.call(probe), user=user, cwd=folder):
            yield f"postgresql://pagegate@127.0.0.1:{port}"


@contextmanager
def clamd(signature, port=None):
    """Knows only these bytes, as Pagegate.Test. Gives its two addresses."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), port or free_port()
        (folder / "own.ndb").write_text(f"Pagegate.Test:0:*:{signature.hex()}\n")
        (folder / "clamd.conf").write_text(
            f"Foreground yes\nDatabaseDirectory {folder}\nLocalSocket {folder}/socket\n"
            f"TCPAddr 127.0.0.1\nTCPSocket {port}\nStreamMaxLength 2M\n"
        )
        command = [find_program("clamd", "clamav-daemon"), "--config-file", folder / "clamd.conf"]

        def listening():
            with socket.socket(socket.AF_UNIX) as probe:
                return probe.connect_ex(f"{folder}/socket") == 0

        with running(command, folder / "log", listening):
            yield f"127.0.0.1:{port}", f"{folder}/socket"


@contextmanager
def apicurio():
    """Gives the URL of its Confluent-compatible API. Its data is in memory."""
    home, port = conda.cache_folder() / f"apicurio-{APICURIO}", free_port()
    with tempfile.TemporaryDirectory(dir=home.parent) as name:
        folder = Path(name)
        if not home.exists():
            artifact = f"-Dartifact=io.apicurio:apicurio-registry-app:{APICURIO}:tar.gz:all"
            maven("Apicurio Registry", "copy", artifact, f"-DoutputDirectory={folder}")
            with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
                archive.extractall(folder / "unpacked", filter="data")
            (folder / "unpacked").rename(home)
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dquarkus.http.host=127.0.0.1"]
        command = [java(), *options, f"-Dquarkus.http.port={port}", "-jar", next(home.glob("*-runner.jar"))]
        with running(command, folder / "log", lambda: listens(port), cwd=folder):
            yield f"http://127.0.0.1:{port}/apis/ccompat/v6"

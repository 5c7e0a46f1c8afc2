"""Real Kafka, MinIO and workers, for the fixtures `stack` and `deploy`."""

import os
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime

from dotenv import dotenv_values

from pagegate.schemas.events import OperatorAction
from pagegate.schemas.options import Metadata, Reading
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.client import Client, Reader, request_id
from pagegate.streams.kafka.setup import set_up

TIMEOUT = 180
"""Seconds. Nothing waits this long unless it has failed, or the machine is very busy."""
PAGEGATE = [sys.executable, "-m", "pagegate"]


def eventually(condition, seconds=TIMEOUT):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Deployment:
    """A set of topics and a bucket. `env` and `settings` reach them."""

    def __init__(self, folder, env):
        self.folder, self.env = folder, dict(env)
        self.settings = Settings(**{name.removeprefix("PAGEGATE_").lower(): value for name, value in env.items()})
        set_up(self.settings)
        self.client = Client(self.settings)
        self.seen = []
        """Every event on the verdict topics, as far as they have been read."""
        self.processes = []
        self._reader = Reader(self.settings, since=datetime.fromtimestamp(1, UTC))

    def environment(self, **env):
        return os.environ | self.env | env

    def command(self, *arguments, **env):
        """Runs `pagegate` against this deployment."""
        command = [*PAGEGATE, *map(str, arguments)]
        return subprocess.run(command, env=self.environment(**env), capture_output=True, text=True, timeout=TIMEOUT)

    def start(self, *stages, wait=True, **env):
        """Starts `pagegate run`. The process has a `log`."""
        name = f"{'-'.join(stages)}-{len(self.processes)}"
        log, ready = self.folder / f"{name}.log", self.folder / f"{name}.ready"
        env = self.environment(**env) | {"PAGEGATE_READY_FILE": str(ready)}
        with log.open("w") as output:
            process = subprocess.Popen([*PAGEGATE, "run", *stages], env=env, stdout=output, stderr=output)
        process.log = log
        self.processes.append(process)
        if wait:
            eventually(lambda: ready.exists() or process.poll() is not None)
            assert ready.exists(), log.read_text()
        return process

    def submit(self, source, document_id=None, metadata=None, name="document.pdf", **reading):
        """Announces a `Sheet` or bytes, and returns the arrival. Keywords are those of `Reading`."""
        path = self.folder / name
        path.write_bytes(source if isinstance(source, bytes) else source.pdf())
        readings = [Reading(**reading)] if reading else []
        with self.client:
            return self.client.submit(path, metadata or Metadata(), readings, document_id or uuid.uuid4().hex)

    def act(self, action, document_id, **fields):
        """Sends an operator's action, and returns its answer."""
        now, action_id = datetime.now(UTC), uuid.uuid4().hex
        with self.client:
            self.client.act(
                OperatorAction(
                    action_id=action_id, action=action, actor="ops", at=now, document_id=document_id, **fields
                )
            )
        return self.verdict(action_id)

    def verdict(self, request):
        """The answer to an arrival, or to the ID of an arrival or action."""
        wanted = getattr(request, "arrival_id", request)
        return self.event(lambda event: request_id(event) == wanted)

    def read(self):
        """The events on the verdict topics so far. It does not wait."""
        while event := self._reader.poll(0):
            self.seen.append(event)
        return self.seen

    def event(self, matches):
        return eventually(lambda: next(filter(matches, self.read()), None))

    def everything(self, *topics):
        """All that has been committed to these topics, or to those of the verdicts."""
        with Reader(self.settings, topics or topology.VERDICTS, since=datetime.fromtimestamp(1, UTC)) as reader:
            return list(reader.backlog())

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self._reader.close()


def up(folder, *options, **env):
    """Starts `pagegate up`, and returns the process and the settings that it wrote."""
    log = folder.with_suffix(".log")
    with log.open("w") as output:
        command = [*PAGEGATE, "up", "--dir", folder, *options]
        process = subprocess.Popen(command, env=os.environ | env, stdout=output, stderr=output)
    try:
        eventually(lambda: "Ready" in log.read_text() or process.poll() is not None, 4 * TIMEOUT)
        assert process.poll() is None, log.read_text()
    except BaseException:
        process.terminate()
        raise
    return process, dotenv_values(folder / "env")

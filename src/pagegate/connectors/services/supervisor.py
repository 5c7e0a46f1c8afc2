"""Keeps a set of programs running."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pagegate.schemas.base import PagegateError

log = logging.getLogger(__name__)

STEADY_SECONDS = 10
"""A program that lived this long is restarted at once. One that dies sooner waits, longer each time."""
LONGEST_WAIT_SECONDS = 30
STOP_SECONDS = 20
"""Time between SIGTERM and SIGKILL."""
READY_SECONDS = 180
PR_SET_PDEATHSIG = 1


class StoppedError(Exception):
    """The supervisor was told to stop while it waited for a start."""


@dataclass
class Program:
    name: str
    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to this process's own environment."""
    process: subprocess.Popen[bytes] | None = None
    started: float = 0.0
    wait: float = 0.0
    due: float = 0.0

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None


class Supervisor:
    """Use it from one long-lived thread: on Linux a program ends with the thread that started it."""

    def __init__(self, logs: Path, stop: threading.Event | None = None) -> None:
        self._stop = stop or threading.Event()
        self.logs = logs
        self.programs: dict[str, Program] = {}
        logs.mkdir(parents=True, exist_ok=True)

    def log_of(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def start(self, program: Program) -> None:
        with self.log_of(program.name).open("ab") as output:
            program.process = subprocess.Popen(
                program.command,
                env={**os.environ, **program.env},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,  # Ctrl-C reaches only the supervisor, which stops things in order.
                preexec_fn=_die_with_parent(),
            )
        program.started = time.monotonic()
        self.programs[program.name] = program

    def wait_until(self, ready: Callable[[], bool], name: str) -> None:
        """Waits for a program to be ready. If any dies meanwhile, that is an error."""
        deadline = time.monotonic() + READY_SECONDS
        while not ready():
            for program in self.programs.values():
                if not program.running:
                    raise self._failure(program.name, "stopped while starting")
            if time.monotonic() > deadline:
                raise self._failure(name, f"was not ready within {READY_SECONDS} s")
            if self._stop.wait(0.1):
                raise StoppedError

    def _failure(self, name: str, what: str) -> PagegateError:
        tail = "\n".join(self.log_of(name).read_text(errors="replace").splitlines()[-12:])
        return PagegateError(f"{name} {what}. The end of {self.log_of(name)}:\n{tail}")

    def restart_dead(self) -> None:
        now = time.monotonic()
        for program in self.programs.values():
            if program.process is not None and not program.running:
                steady = now - program.started > STEADY_SECONDS
                program.wait = 0.0 if steady else min(2 * program.wait + 0.25, LONGEST_WAIT_SECONDS)
                log.warning("%s ended with status %s and will be restarted", program.name, program.process.returncode)
                _kill_group(program.process)
                program.process, program.due = None, now + program.wait
            if program.process is None and now >= program.due:
                self.start(program)

    def stop(self, names: Iterable[str]) -> None:
        processes = [process for name in list(names) if (process := self.programs.pop(name).process)]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            _kill_group(process)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _die_with_parent() -> Callable[[], object] | None:
    """Returns a `preexec_fn` that has Linux kill the child when the supervisor dies. None on other systems."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))

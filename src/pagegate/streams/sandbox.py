"""A long-lived child process that does one piece of work at a time, within limits of time and memory.

MuPDF and the models are native code, which a bad file can crash or hang. Only a process can be killed safely.
"""

import contextlib
import ctypes
import gc
import itertools
import math
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Any

import psutil

from pagegate import ONE_THREAD
from pagegate.connectors.logs import traceback_of
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import PagegateError
from pagegate.schemas.reasons import Reason, ReasonCode

WATCH_SECONDS = 0.1
"""How often the limits are checked."""
FULL_COLLECTION = 200
"""Pieces of work between full collections of garbage."""
SECONDS_PER_PAGE, MEGABYTES_PER_PAGE = 0.2, 1
"""Joining a dense page takes about 8 ms and 0.2 MB."""
LONG_DOCUMENT = 500
"""Pages."""
BLOATED_MEGABYTES = 512
"""A child that still holds this much after work on a long document is replaced, since it would keep the memory."""
ORPHAN_GRACE = 10
"""Seconds past its limit after which a child ends itself, in case its parent is gone."""
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


@dataclass
class Done:
    value: Any


@dataclass
class Failed:
    """The work raised, crashed, or passed a limit."""

    reason: Reason
    detail: str = ""
    """A traceback, for the log."""


@dataclass
class Blocked:
    """The work could not be done through no fault of the document: the store is down, or the set-up is wrong."""

    error: Exception


Outcome = Done | Failed | Blocked


class Sandbox:
    """A child process that runs work within limits.

    `fork` starts it quickly, since the child shares the parent's imports, but is safe only without threads.
    """

    def __init__(self, make_context: Callable[[], object], memory_mb: int, *, fork: bool) -> None:
        self._make_context, self._memory_mb, self._fork = make_context, memory_mb, fork
        self._child: tuple[psutil.Process, Connection] | None = None
        self._seconds = self._deadline = self._next_check = 0.0
        self._pages = 0

    def start(self, seconds: float, work: Callable[..., Any], *arguments: Any, pages: int = 0) -> None:
        """Has the child call `work(context, *arguments)`. `poll` gives the outcome.

        Work on a whole document gets more time and memory for each of its `pages`.
        """
        # An idle child sends nothing, so a readable connection means that it has died.
        if self._child and (_readable([self._child[1]]) or self._bloated()):
            self.close()
        self._pages, seconds = pages, seconds + SECONDS_PER_PAGE * pages
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._next_check = time.monotonic() + WATCH_SECONDS
        with contextlib.suppress(ConnectionError):  # `poll` reports the death.
            self.connection.send((seconds, work, arguments))

    def poll(self) -> Outcome | None:
        """The outcome, or None while the work goes on. Never blocks."""
        assert self._child is not None
        connection = self._child[1]
        if _readable([connection]):
            try:
                outcome: Outcome = connection.recv()
            except (EOFError, OSError):
                return self._kill(ReasonCode.PAGE_CRASHED, "crashed the parser")
            return outcome
        if (now := time.monotonic()) > self._deadline:
            return self._kill(ReasonCode.PAGE_TIMEOUT, f"took more than {self._seconds:g} seconds")
        if now >= self._next_check:
            self._next_check = now + WATCH_SECONDS
            megabytes = self._memory_mb + MEGABYTES_PER_PAGE * self._pages
            if self._resident_megabytes() > megabytes:
                return self._kill(ReasonCode.PAGE_MEMORY, f"took more than {megabytes:,} MB of memory")
        return None

    def wait(self) -> Outcome:
        """Blocks until there is an outcome."""
        while (outcome := self.poll()) is None:
            wait_for_any([self])
        return outcome

    @property
    def connection(self) -> Connection:
        """Readable once there is an outcome. Starts the child if there is none."""
        if self._child is None:
            ours, theirs = Pipe()
            if not self._fork:
                command = [sys.executable, "-P", "-c", f"from {__name__} import _main; _main({theirs.fileno()})"]
                pid = os.posix_spawn(
                    sys.executable,
                    command,
                    {**ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), theirs.fileno())],
                )
                ours.send(self._make_context)
            elif not (pid := os.fork()):
                ours.close()
                try:
                    _serve(theirs, self._make_context)
                finally:
                    os._exit(1)
            theirs.close()
            self._child = psutil.Process(pid), ours
        return self._child[1]

    def close(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            os.waitpid(process.pid, 0)
            connection.close()

    def _bloated(self) -> bool:
        return self._pages > LONG_DOCUMENT and self._resident_megabytes() > min(BLOATED_MEGABYTES, self._memory_mb / 2)

    def _resident_megabytes(self) -> float:
        assert self._child is not None
        try:
            return self._child[0].memory_info().rss / (1 << 20)
        except psutil.NoSuchProcess:
            return 0

    def _kill(self, code: ReasonCode, what: str) -> Failed:
        self.close()
        return Failed(Reason(code=code, message=f"Reading it {what}."))


def wait_for_any(sandboxes: Iterable[Sandbox]) -> None:
    """Blocks until one has an outcome, or it is time to check the limits."""
    _readable([sandbox.connection for sandbox in sandboxes], WATCH_SECONDS)


def _readable(connections: list[Connection], seconds: float = 0) -> bool:
    """Whether any has data or is closed. `Connection.poll` builds a selector each time, at ten times the cost."""
    poller = select.poll()
    for connection in connections:
        poller.register(connection, select.POLLIN)
    return bool(poller.poll(seconds * 1000))


def _main(descriptor: int) -> None:
    connection = Connection(descriptor)
    _serve(connection, connection.recv())


def _keep_freed_memory() -> None:
    """Stops glibc from returning freed rasters to the kernel, which would cost page faults on the next one."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 128 << 20)


def _serve(connection: Connection, make_context: Callable[[], object]) -> None:
    # A Ctrl-C or a SIGTERM to the whole group is the parent's to handle; it ends its children itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # Pages make many objects and few cycles. At the default threshold, collection takes a third of a long document.
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)
    _keep_freed_memory()
    context: object = None
    with contextlib.suppress(EOFError, ConnectionError):
        for done in itertools.count(1):
            seconds, work, arguments = connection.recv()
            signal.alarm(math.ceil(seconds) + ORPHAN_GRACE)
            outcome: Outcome
            try:
                context = context or make_context()
                outcome = Done(work(context, *arguments))
            except (StoreUnavailableError, PagegateError) as error:
                outcome = Blocked(error)
            except Exception as error:
                code = ReasonCode.PAGE_MEMORY if isinstance(error, MemoryError) else ReasonCode.PAGE_CRASHED
                message = f"Reading it failed with {type(error).__name__}: {str(error)[:200]}"
                outcome = Failed(Reason(code=code, message=message), traceback_of(error))
            signal.alarm(0)
            del work, arguments
            connection.send(outcome)
            # A few cycles, such as an exception's frames, can hold large payloads and would never reach that threshold.
            gc.collect(0 if done % FULL_COLLECTION else 2)

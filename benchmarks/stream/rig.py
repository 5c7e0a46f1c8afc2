"""Shared by the stream's benchmarks: services and workers on loopback, and documents to feed them."""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pymupdf
from dotenv import dotenv_values

from pagegate.connectors.models import provide
from pagegate.connectors.services.local import LocalServices
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata
from pagegate.settings import Settings
from pagegate.streams.kafka.client import Client, Reader, Verdict, request_id
from pagegate.streams.kafka.setup import set_up
from pagegate.streams.kafka.stack import PAGEGATE, start_worker
from pagegate.streams.topology import STAGES

STALL_SECONDS = 120
"""A run fails when no verdict has come for this long."""
WORDS = "pump valve seal housing gasket filter inlet outlet pressure motor bearing shaft cover drain gauge".split()  # noqa: SIM905


class Rig:
    def __init__(self, services: LocalServices) -> None:
        self.services, self.supervisor = services, services.supervisor
        self.settings = Settings()
        provide(self.settings, ["en"])
        set_up(self.settings)
        self.client, self.reader = Client(self.settings), Reader(self.settings)
        self.verdicts: dict[str | None, list[Verdict]] = defaultdict(list)
        self.workers: dict[str, str] = {}
        """Each worker's stage, by its name."""
        self._started: Counter[str] = Counter()

    def add_worker(self, stage: str, children: int = 1) -> Path:
        self._started[stage] += 1
        self.workers[name := f"{stage}-{self._started[stage]}"] = stage
        return start_worker(self.services, name, stage, children)

    def start_workers(self, per_stage: int = 1, children: Mapping[str, int] | None = None) -> None:
        ready = [self.add_worker(stage, (children or {}).get(stage, 1)) for stage in STAGES for _ in range(per_stage)]
        for name, file in zip(self.workers, ready, strict=True):
            self.supervisor.wait_until(file.exists, name)

    def upload(self, files: list[bytes], source: str) -> list[DocumentArrived]:
        """Uploads each file as a new document, and returns the arrivals without announcing them."""

        def arrival(data: bytes) -> DocumentArrived:
            name, now = uuid.uuid4().hex, datetime.now(UTC)
            blob, metadata = self.client.upload(name, data), Metadata(producer=source)
            return DocumentArrived(
                arrival_id=name, document_id=name, name=f"{name}.pdf", blob=blob, arrived_at=now, metadata=metadata
            )

        with ThreadPoolExecutor(4) as threads:
            return list(threads.map(arrival, files))

    def announce(self, arrivals: Iterable[DocumentArrived]) -> list[str]:
        """Sends the arrivals, and returns their IDs."""
        arrivals = list(arrivals)
        with self.client:
            for arrival in arrivals:
                self.client.announce(arrival)
        return [arrival.arrival_id for arrival in arrivals]

    def process(self, name: str) -> psutil.Process | None:
        program = self.supervisor.programs[name]
        return psutil.Process(program.process.pid) if program.process and program.running else None

    def family(self, name: str) -> list[psutil.Process]:
        """A program and its children."""
        with suppress(psutil.NoSuchProcess):
            if process := self.process(name):
                return [process, *process.children()]
        return []

    def cpu_seconds(self) -> Counter[str]:
        """By program, since it started."""
        names = self.supervisor.programs
        return Counter({name: sum(sum(each.cpu_times()[:4]) for each in self.family(name)) for name in names})

    def poll_verdict(self, seconds: float) -> Verdict | None:
        """Restarts any dead program, and returns the next verdict if one comes within `seconds`."""
        self.supervisor.restart_dead()
        if isinstance(event := self.reader.poll(seconds), Verdict):
            self.verdicts[request_id(event)].append(event)
            return event
        return None

    def wait(self, request_ids: Iterable[str]) -> Iterator[Verdict]:
        waiting, heard = set(request_ids) - set(self.verdicts), time.monotonic()
        while waiting:
            if verdict := self.poll_verdict(0.2):
                waiting.discard(request_id(verdict) or "")
                heard = time.monotonic()
                yield verdict
            elif time.monotonic() - heard > STALL_SECONDS:
                sys.exit(f"{len(waiting)} verdicts never came. The logs are in {self.supervisor.logs}.")

    def wait_all(self, request_ids: Iterable[str]) -> None:
        for _ in self.wait(request_ids):
            pass


@contextmanager
def rig(folder: Path | None = None, **settings: object) -> Iterator[Rig]:
    """Starts Kafka and MinIO. Keywords are settings. Without a folder, data and logs are removed afterwards."""
    with tempfile.TemporaryDirectory() as scratch, LocalServices(folder or Path(scratch)) as services:
        os.environ.update(services.env | {f"PAGEGATE_{name.upper()}": str(value) for name, value in settings.items()})
        made = Rig(services)
        with made.reader:
            yield made


@contextmanager
def up(folder: Path) -> Iterator[psutil.Process]:
    """Runs `pagegate up`, and puts its settings into this process's environment."""
    process = psutil.Popen([*PAGEGATE, "up", "--dir", folder], stdout=subprocess.DEVNULL)
    try:
        while not (folder / "env").exists():
            if process.poll() is not None:
                sys.exit("up failed.")
            time.sleep(0.2)
        os.environ.update({name: value or "" for name, value in dotenv_values(folder / "env").items()})
        yield process
    finally:
        process.terminate()
        process.wait()


def cpu_seconds(stack: psutil.Process | None) -> Counter[str]:
    """The CPU used so far by the commands that have ended, and by each program under `stack`."""
    spent = Counter({"command": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])})
    for program in stack.children() if stack else []:
        words = program.cmdline()
        name = program.name() if "pagegate" not in words else words[words.index("pagegate") + 1]
        name = words[words.index("run") + 1] if name == "run" else name
        spent[name] += sum(sum(each.cpu_times()[:4]) for each in (program, *program.children()))
    return spent


def manual(pages: int, rng: random.Random, scanned: bool = False) -> bytes:
    """A light document. Each page has a heading and a paragraph, and every third a ruled table too."""
    document = pymupdf.open()
    for number in range(pages):
        page = document.new_page(width=420, height=300)
        page.insert_text((40, 70), f"Servicing the {' '.join(rng.sample(WORDS, 2))}", fontsize=16, fontname="hebo")
        sentences = (f"Check the {' and the '.join(rng.sample(WORDS, 2))} before you start." for _ in range(3))
        page.insert_textbox((40, 85, 380, 160), " ".join(sentences), fontsize=11)
        if number % 3 == 1:
            for row, cells in enumerate(
                [("Part", "Count"), *((word, str(len(word))) for word in rng.sample(WORDS, 3))]
            ):
                for left, text in zip((40, 200), cells, strict=True):
                    page.draw_rect((left, 160 + 20 * row, left + 160, 180 + 20 * row), width=0.5)
                    page.insert_text((left + 6, 174 + 20 * row), text, fontsize=10)
        if scanned:
            picture = page.get_pixmap(dpi=150, colorspace=pymupdf.csGRAY)
            document.delete_page(-1)
            document.new_page(width=420, height=300).insert_image((0, 0, 420, 300), pixmap=picture)
    return document.tobytes(garbage=1, deflate=True, no_new_id=True)

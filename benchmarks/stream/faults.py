"""The fault run: documents go through two workers per stage while workers, children and services are killed.

    python benchmarks/stream/faults.py                               # 1,000 documents, 56 faults
    python benchmarks/stream/faults.py --documents 80 --faults 8     # each kind of fault once

It passes if a read_committed consumer sees one verdict for each arrival, with the status and elements of `parse`.
It starts its own Kafka and MinIO, and signals only processes that it started.
"""

import itertools
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import psutil
import typer
from rig import Rig, manual, rig

from pagegate.connectors import files
from pagegate.connectors.result_folder import ResultFolder
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived, DocumentSkipped
from pagegate.schemas.options import Metadata
from pagegate.streams.kafka.client import Reader, Verdict, request_id
from pagegate.streams.kafka.stack import PAGEGATE
from pagegate.streams.topology import STAGES

SESSION_SECONDS = 4
AIM_SECONDS = 2 * SESSION_SECONDS
"""How long a fault waits for a worker that is in the middle of an event."""


class Faults:
    """Each method is one kind of fault."""

    def __init__(self, running: Rig, rng: random.Random) -> None:
        self.rig, self.rng = running, rng
        self.frozen: dict[psutil.Process, float] = {}
        self.at_work = 0
        """Faults that found their worker busy."""

    def kill_worker(self) -> None:
        self._signal(self._busy_worker(), slice(0, 1), signal.SIGKILL)

    def kill_child(self) -> None:
        self._signal(self._busy_worker(), slice(1, None), signal.SIGKILL)

    def freeze_worker(self) -> None:
        for process in self._signal(self._busy_worker(), slice(None), signal.SIGSTOP):
            self.frozen[process] = time.monotonic() + 2 * SESSION_SECONDS

    def kill_broker(self) -> None:
        self._busy_worker()
        self._signal("kafka", slice(None), signal.SIGKILL)

    def restart_broker(self) -> None:
        self._busy_worker()
        self._signal("kafka", slice(None), signal.SIGTERM)

    def kill_store(self) -> None:
        self._busy_worker()
        self._signal("minio", slice(None), signal.SIGKILL)

    def add_worker(self) -> None:
        self.rig.add_worker(self.rig.workers[self._busy_worker()])

    def remove_worker(self) -> None:
        """With SIGTERM. A stage that had only two gets a new one in its place."""
        name = self._busy_worker()
        self.rig.supervisor.stop([name])
        if list(self.rig.workers.values()).count(stage := self.rig.workers.pop(name)) <= 2:
            self.rig.add_worker(stage)

    def pass_time(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.rig.poll_verdict(0.01)
            for process in [process for process, until in self.frozen.items() if until < time.monotonic()]:
                del self.frozen[process]
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def _busy_worker(self) -> str:
        """A worker caught at work, of a stage drawn at random if that has any. Failing that, any worker."""
        wanted, started = self.rng.choice(list(STAGES)), time.monotonic()
        families = {name: self.rig.family(name) for name in self.rig.workers}
        awake = [name for name, family in families.items() if family and family[0] not in self.frozen]
        joined = [name for name in awake if (self.rig.services.folder / f".{name}.ready").exists()]
        while (waited := time.monotonic() - started) < AIM_SECONDS:
            for name in joined:
                if (self.rig.workers[name] == wanted or waited > 0.5) and _works(families[name][1:]):
                    self.at_work += 1
                    return name
            self.pass_time(0.005)
        return self.rng.choice(awake)

    def _signal(self, name: str, which: slice, number: int) -> list[psutil.Process]:
        processes = self.rig.family(name)[which]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        if which.start != 1 and number == signal.SIGKILL:
            (self.rig.services.folder / f".{name}.ready").unlink(missing_ok=True)
        return processes


KINDS: list[Callable[[Faults], None]] = [
    Faults.kill_worker,
    Faults.kill_child,
    Faults.freeze_worker,
    Faults.kill_broker,
    Faults.restart_broker,
    Faults.kill_store,
    Faults.add_worker,
    Faults.remove_worker,
]


def _works(children: list[psutil.Process]) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(child.status() == psutil.STATUS_RUNNING for child in children)
    return False


def write_documents(folder: Path, number: int, rng: random.Random) -> list[Path]:
    """Mostly short and digital, with some long ones, some scans and some that must be quarantined."""
    folder.mkdir()
    for index in range(number):
        data = manual(12 if index % 25 == 0 else rng.choice((1, 1, 2, 3)), rng)
        if index % 20 == 1:
            data = manual(1, rng, scanned=True)
        (folder / f"{index:05}.pdf").write_bytes(data[:300] if index % 50 == 2 else data)
    return sorted(folder.iterdir())


def inflict(running: Rig, arrivals: list[DocumentArrived], number: int, rng: random.Random) -> Counter[str]:
    """Before each fault a share of the documents arrives, so that there is work to disturb."""
    faults, done = Faults(running, rng), Counter[str]()
    deck = [kind for _ in range(0, number, len(KINDS)) for kind in rng.sample(KINDS, len(KINDS))][:number]
    for index, kind in enumerate(deck):
        for arrival in arrivals[index::number]:
            running.client.announce(arrival)
        kind(faults)
        done[kind.__name__] += 1
        print(f"fault {index + 1} of {number}: {kind.__name__}, {len(running.verdicts):,} verdicts", file=sys.stderr)
        # Faults overlap, but the stream must move between them, or the later ones would find nothing to break.
        patience = time.monotonic() + 4 * SESSION_SECONDS
        while len(running.verdicts) < (index - 1) * len(arrivals) // number and time.monotonic() < patience:
            faults.pass_time(0.1)
    while faults.frozen:
        faults.pass_time(0.1)
    print(f"{faults.at_work} of {number} faults came while a worker was busy.")
    return done


def audit(running: Rig, arrivals: list[DocumentArrived], expected: dict[str, Document]) -> dict[str, int]:
    """Reads the topics from their start, after the workers have stopped."""
    with Reader(running.settings, since=datetime.fromtimestamp(1, UTC)) as reader:
        verdicts = [
            event for event in reader.backlog() if isinstance(event, Verdict) and not getattr(event, "part", None)
        ]
    counts = Counter(map(request_id, verdicts))
    found = [document for verdict in verdicts if (document := running.client.document(verdict))]
    return {
        "lost": sum(arrival.arrival_id not in counts for arrival in arrivals),
        "doubled": sum(count - 1 for count in counts.values()),
        "unasked for": len(counts.keys() - {arrival.arrival_id for arrival in arrivals}),
        "not published": sum(isinstance(verdict, DocumentSkipped) for verdict in verdicts),
        "with another status than parse gives": sum(each.status != expected[each.document_id].status for each in found),
        "with other elements": sum(each.elements != expected[each.document_id].elements for each in found),
    }


def main(
    documents: int = 1000,
    faults: int = 56,
    seed: int = 1,
    keep: Annotated[Path | None, typer.Option(help="A new folder in which data and logs are left.")] = None,
) -> None:
    rng, started = random.Random(seed), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        paths, out = write_documents(Path(scratch, "in"), documents, rng), Path(scratch, "out")
        subprocess.run([*PAGEGATE, "parse", paths[0].parent, "--out", out], stdout=subprocess.DEVNULL)
        expected = {document.document_id: document for _, document in ResultFolder(out).documents()}
        with rig(keep, session_seconds=SESSION_SECONDS, partitions=4) as running:
            running.start_workers(per_stage=2)
            blobs = {path: running.client.upload(files.document_id(path), path.read_bytes()) for path in paths}
            # Sources of unlike sizes, so that events overtake each other while the faults strike.
            sources = (Metadata(producer=name) for name in itertools.cycle("aaaaaabbc"))
            arrivals = [files.announce(path, blob, next(sources), []) for path, blob in blobs.items()]
            done = inflict(running, arrivals, faults, rng)
            running.wait_all(arrival.arrival_id for arrival in arrivals)
            running.client.flush()
            running.supervisor.stop(running.workers)
            wrong = audit(running, arrivals, expected)
    good = sum(document.status == "accepted" for document in expected.values())
    print(f"{documents:,} documents, {good:,} of them good, in {time.monotonic() - started:.0f} s.")
    print(f"{done.total()} faults:", ", ".join(f"{count} {kind}" for kind, count in sorted(done.items())))
    print("Verdicts:", ", ".join(f"{count} {what}" for what, count in wrong.items()))
    sys.exit(any(wrong.values()))


if __name__ == "__main__":
    typer.run(main)

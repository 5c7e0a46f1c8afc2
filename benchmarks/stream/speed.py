"""A folder through `parse` and through `up` with `submit --wait`, then a replay from layout, then single pages.

    python benchmarks/stream/speed.py MIXED

Times include each command's start-up, but not that of `up`. The stack's CPU is that of all its processes: Kafka, MinIO,
the workers, the ledger and the review page. Wall times mean something only on a machine with nothing else to do.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import psutil
import typer
from rig import cpu_seconds, manual, up

from pagegate.connectors.result_folder import ResultFolder
from pagegate.schemas.options import Metadata
from pagegate.settings import Settings
from pagegate.streams.kafka.client import Client, Reader
from pagegate.streams.kafka.stack import PAGEGATE

SETTLE_SECONDS = 3


def timed(label: str, stack: psutil.Process | None, *arguments: str | Path) -> tuple[float, Counter[str]]:
    before, started = cpu_seconds(stack), time.monotonic()
    if subprocess.run([*PAGEGATE, *arguments], stdout=subprocess.DEVNULL).returncode not in (0, 3):
        sys.exit(f"{label} failed.")
    wall, spent = time.monotonic() - started, cpu_seconds(stack) - before
    parts = ", ".join(f"{name} {seconds:.1f}" for name, seconds in spent.most_common())
    print(f"{label:<8}{wall:6.1f} s wall{spent.total():6.1f} s CPU  ({parts})")
    return wall, spent


def differing(first: Path, second: Path) -> int:
    one, other = (
        {path.name: (d.status, d.elements) for path, d in ResultFolder(out).documents()} for out in (first, second)
    )
    return sum(one.get(name) != other.get(name) for name in one | other)


def latencies(folder: Path, number: int, pause: Callable[[], None]) -> list[float]:
    """Seconds from the start of an upload to its verdict, for one digital page at a time."""
    settings, rng, found = Settings(), random.Random(1), []
    client = Client(settings)
    with Reader(settings) as reader:
        for index in range(number):
            (path := folder / f"single-{index}.pdf").write_bytes(manual(1, rng))
            pause()
            started = time.monotonic()
            with client:
                arrival = client.submit(path, Metadata())
            next(reader.verdicts([arrival.arrival_id], 60))
            found.append(time.monotonic() - started)
    return found


def measure(stack: psutil.Process, corpus: Path, singles: int, scratch: Path) -> None:
    """`stack` is the parent of the services and the workers."""
    time.sleep(SETTLE_SECONDS)
    local_wall, _ = timed("parse", None, "parse", corpus, "--out", scratch / "parse")
    wall, first = timed("submit", stack, "submit", corpus, "--wait", "--out", scratch / "submit")
    time.sleep(SETTLE_SECONDS)
    _, again = timed("replay", stack, "replay", "--from", "layout")
    seconds = latencies(scratch, singles, lambda: time.sleep(0.5))
    before = cpu_seconds(stack)
    time.sleep(SETTLE_SECONDS)
    idle = (cpu_seconds(stack) - before).total() / SETTLE_SECONDS
    print(f"Documents that differ between parse and submit: {differing(scratch / 'parse', scratch / 'submit')}")
    print(f"Wall time, submit over parse: {wall / local_wall:.2f}")
    print(f"CPU, replay over submit: {again.total() / first.total():.2f}")
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    print(f"One page, arrival to accepted: median {statistics.median(seconds):.2f} s, p95 {p95:.2f} s")
    print(f"The idle stack takes {idle:.0%} of a core.")


def main(corpus: Path, singles: Annotated[int, typer.Option(min=2, help="Single pages to time.")] = 40) -> None:
    with tempfile.TemporaryDirectory() as scratch, up(Path(scratch, "up")) as stack:
        measure(stack, corpus, singles, Path(scratch))


if __name__ == "__main__":
    typer.run(main)

"""How long one page from one source takes behind another source's backlog.

    python benchmarks/stream/fairness.py

It announces the backlog at once, one file in five a scan, and then sends single pages from a second source, digital and
scanned by turns. It stops without waiting for the backlog. Wall times mean something only on an otherwise idle machine.
"""

import random
import statistics
import time
from typing import Annotated

import typer
from rig import Rig, manual, rig

from pagegate.settings import cores

DIFFERENT_FILES = 100
"""The backlog repeats these under IDs of their own, which saves the time to make each."""


def measure(stack: Rig, backlog: int, singles: int, scans: float) -> None:
    rng, different = random.Random(1), min(backlog, DIFFERENT_FILES)
    files = [manual(1, rng, scanned=number < scans * different) for number in range(different)]
    seconds: dict[str, list[float]] = {"digital": [], "scanned": []}
    bulk = stack.upload(rng.choices(files, k=backlog), "bulk")
    kinds = list(seconds) * singles
    probes = stack.upload([manual(1, rng, scanned=kind == "scanned") for kind in kinds], "single")
    stack.announce(bulk)
    for kind, arrival in zip(kinds, probes, strict=True):
        started = time.monotonic()
        stack.wait_all(stack.announce([arrival]))
        seconds[kind].append(time.monotonic() - started)
    left = sum(arrival.arrival_id not in stack.verdicts for arrival in bulk)
    for kind, times in seconds.items():
        print(f"One {kind} page: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
    print(f"{left:,} of the backlog's {backlog:,} files were still waiting at the end.")


def main(
    backlog: Annotated[int, typer.Option(min=1, help="One-page files of the first source.")] = 5000,
    singles: Annotated[int, typer.Option(min=1, help="Pages of each kind from the second.")] = 8,
    scans: Annotated[float, typer.Option(min=0, max=1, help="The share of scans in the backlog.")] = 0.2,
) -> None:
    with rig() as stack:
        stack.start_workers(children={"ocr": cores()})
        measure(stack, backlog, singles, scans)


if __name__ == "__main__":
    typer.run(main)

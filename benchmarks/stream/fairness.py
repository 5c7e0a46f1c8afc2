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
from rig import manual, rig

from pagegate.streams.local import cores

DIFFERENT_FILES = 100
"""The backlog repeats these under IDs of their own, which saves the time to make each."""


def main(
    backlog: Annotated[int, typer.Option(min=1, help="One-page files of the first source.")] = 5000,
    singles: Annotated[int, typer.Option(min=1, help="Pages of each kind from the second.")] = 8,
    scans: Annotated[float, typer.Option(min=0, max=1, help="The share of scans in the backlog.")] = 0.2,
) -> None:
    dice = random.Random(1)
    files = [manual(1, dice, scanned=number < scans * DIFFERENT_FILES) for number in range(DIFFERENT_FILES)]
    seconds: dict[str, list[float]] = {"digital": [], "scanned": []}
    with rig() as stack:
        stack.start_workers(children={"ocr": cores()})
        bulk = stack.upload(dice.choices(files, k=backlog), "bulk")
        kinds = list(seconds) * singles
        probes = stack.upload([manual(1, dice, scanned=kind == "scanned") for kind in kinds], "desk")
        with stack.client:
            for arrival in bulk:
                stack.client.announce(arrival)
        for kind, arrival in zip(kinds, probes, strict=True):
            started = time.monotonic()
            with stack.client:
                stack.client.announce(arrival)
            stack.wait_all([arrival.arrival_id])
            seconds[kind].append(time.monotonic() - started)
        left = sum(arrival.arrival_id not in stack.verdicts for arrival in bulk)
    for kind, times in seconds.items():
        print(f"One {kind} page: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
    print(f"{left:,} of the backlog's {backlog:,} files were still waiting at the end.")


if __name__ == "__main__":
    typer.run(main)

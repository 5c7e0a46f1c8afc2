"""How much a second OCR worker raises the rate on a backlog of scans.

    python benchmarks/stream/scaling.py SCANS

One stack reads the same files twice, under new IDs: with one `pagegate run ocr`, then with a second beside it and no
other change. Each time the workers are warm, and the clock runs from the first announcement to the last verdict. Wall
times mean something only on a machine with two cores and nothing else to do.
"""

import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from rig import Rig, rig

from pagegate.connectors import files

WARM_UP = 12
"""Enough documents for every worker to get one, and so to load its models."""
SETTLE_SECONDS = 3


def drain(stack: Rig, paths: list[Path]) -> tuple[float, Counter[str]]:
    """Reads the files, and returns the wall seconds and each program's CPU seconds."""
    arrivals = stack.upload([path.read_bytes() for path in paths], "default")
    time.sleep(SETTLE_SECONDS)
    before, started = stack.cpu_seconds(), time.monotonic()
    stack.wait_all(stack.announce(arrivals))
    return time.monotonic() - started, stack.cpu_seconds() - before


def measure(stack: Rig, scans: Path, documents: int) -> None:
    found = files.find_inputs([scans]).files
    backlog, rates = [found[number % len(found)] for number in range(documents)], []
    for workers in (1, 2):
        if workers == 2:
            stack.supervisor.wait_until(stack.add_worker("ocr").exists, "ocr-2")
        drain(stack, backlog[:WARM_UP])
        wall, spent = drain(stack, backlog)
        rates.append(documents / wall)
        parts = ", ".join(f"{name} {seconds:.1f}" for name, seconds in spent.most_common())
        print(f"{workers} on OCR: {wall:.1f} s, {rates[-1]:.2f} a second, {spent.total():.1f} s CPU ({parts})")
    print(f"The second worker raises the rate {rates[1] / rates[0]:.2f} times.")


def main(
    scans: Path, documents: Annotated[int, typer.Option(help="The backlog. Files repeat to fill it.")] = 200
) -> None:
    with rig() as stack:
        stack.start_workers()
        measure(stack, scans, documents)


if __name__ == "__main__":
    typer.run(main)

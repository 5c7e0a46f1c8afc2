"""Runs each benchmark that needs a broker at a tiny size, on one set of services. The figures mean nothing.

python benchmarks/stream/smoke.py
"""

import random
import sys
import tempfile
from pathlib import Path

import actions
import fairness
import psutil
import scaling
import soak
import speed
from rig import manual, rig

sys.path.append(str(Path(__file__).resolve().parents[1]))
import interfaces


def main(scratch: Path) -> None:
    (source := scratch / "manual.pdf").write_bytes(manual(2, random.Random(1)))
    speed.SETTLE_SECONDS = scaling.SETTLE_SECONDS = 0.1
    soak.LENGTHS = (1,)
    with rig(partitions=2) as stack:
        stack.start_workers()
        speed.measure(psutil.Process(), source, 2, scratch)
        for label, cell in interfaces.on_running_stack(psutil.Process(), source, scratch):
            print(f"{label}: {cell}")
        actions.measure(stack, count=2)
        fairness.measure(stack, backlog=2, singles=1, scans=0)
        soak.measure(stack, pages=10)
        scaling.measure(stack, source, documents=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))

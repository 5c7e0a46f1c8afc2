"""The soak: the workers' memory after many pages, against what it was after the first tenth of them.

    python benchmarks/stream/soak.py --pages 20000

The other nine tenths are announced at once, so the peak also shows what a deep backlog costs.
"""

import random
import sys
import time
from functools import cache

import typer
from rig import Rig, manual, rig

from pagegate.schemas.events import DocumentAccepted

LENGTHS = (1, 3, 6, 10, 30)
SAMPLES = 20
"""Files of each length. They are sent under ever new document IDs, so each is read in full."""
ALLOWED_GROWTH = 0.10


@cache
def sample(length: int, seed: int) -> bytes:
    return manual(length, random.Random(seed), scanned=length == 1 and seed % 4 == 0)


def megabytes(running: Rig) -> dict[str, float]:
    """Resident memory by stage: the worker and its children."""
    workers = running.workers.items()
    return {stage: sum(each.memory_info().rss for each in running.family(name)) / 2**20 for name, stage in workers}


def feed(running: Rig, pages: int, rng: random.Random) -> float:
    """Sends that many pages and waits for them. Returns the workers' peak memory."""
    files = [sample(length, rng.randrange(SAMPLES)) for length in LENGTHS * (pages // sum(LENGTHS))]
    peak = 0.0
    for count, verdict in enumerate(running.wait(running.announce(running.upload(files, "default")))):
        if not isinstance(verdict, DocumentAccepted):
            print(f"Not accepted: {getattr(verdict, 'reasons', verdict)}")
        if count % 20 == 0:
            peak = max(peak, sum(megabytes(running).values()))
    running.verdicts.clear()
    return peak


def measure(running: Rig, pages: int) -> bool:
    """Returns whether the same processes ran throughout and stayed within the allowed growth."""
    rng = random.Random(1)
    processes, started = [running.family(name) for name in running.workers], time.monotonic()
    feed(running, pages // 10, rng)
    early = megabytes(running)
    peak = feed(running, pages - pages // 10, rng)
    late, cpu = megabytes(running), running.cpu_seconds()
    same = all(each.is_running() for family in processes for each in family)
    print(f"{'MB':<10}{f'at {pages // 10:,}':>10}{f'at {pages:,}':>11}{'CPU s':>8}")
    for stage in early:
        print(f"{stage:<10}{early[stage]:>10.0f}{late[stage]:>11.0f}{cpu[f'{stage}-1']:>8.0f}")
    growth = sum(late.values()) / sum(early.values()) - 1
    print(f"{'all':<10}{sum(early.values()):>10.0f}{sum(late.values()):>11.0f}   {growth:+.1%}, peak {peak:.0f}")
    print(f"Kafka took {cpu['kafka']:.0f} CPU s and MinIO {cpu['minio']:.0f}, in {time.monotonic() - started:.0f} s.")
    print("The same processes ran throughout." if same else "A worker or a child was replaced on the way.")
    return same and growth <= ALLOWED_GROWTH


def main(pages: int = 20_000) -> None:
    with rig() as running:
        running.start_workers()
        passed = measure(running, pages)
    sys.exit(not passed)


if __name__ == "__main__":
    typer.run(main)

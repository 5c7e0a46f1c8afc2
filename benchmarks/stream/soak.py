"""The soak: the workers' memory after many pages, against what it was after the first tenth of them.

    python benchmarks/stream/soak.py --pages 20000

The other nine tenths are announced at once, so the peak also shows what a deep backlog costs.
"""

import random
import sys
import time
import uuid
from datetime import UTC, datetime
from functools import cache

import typer
from rig import Rig, manual, rig

from pagegate.schemas.events import DocumentAccepted, DocumentArrived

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


def feed(running: Rig, pages: int, dice: random.Random) -> float:
    """Sends that many pages and waits for them. Returns the workers' peak memory."""
    arrivals = []
    for length in LENGTHS * (pages // sum(LENGTHS)):
        name, data = uuid.uuid4().hex, sample(length, dice.randrange(SAMPLES))
        blob, now = running.client.upload(name, data), datetime.now(UTC)
        arrivals.append(DocumentArrived(arrival_id=name, document_id=name, name=name, blob=blob, arrived_at=now))
    with running.client:
        for arrival in arrivals:
            running.client.announce(arrival)
    peak = 0.0
    for count, verdict in enumerate(running.wait(arrival.arrival_id for arrival in arrivals)):
        if not isinstance(verdict, DocumentAccepted):
            print(f"Not accepted: {getattr(verdict, 'reasons', verdict)}")
        if count % 20 == 0:
            peak = max(peak, sum(megabytes(running).values()))
    running.verdicts.clear()
    return peak


def main(pages: int = 20_000) -> None:
    dice = random.Random(1)
    with rig() as running:
        running.start_workers()
        processes, started = [running.family(name) for name in running.workers], time.monotonic()
        feed(running, pages // 10, dice)
        early = megabytes(running)
        peak = feed(running, pages - pages // 10, dice)
        late, cpu = megabytes(running), running.cpu_seconds()
        same = all(each.is_running() for family in processes for each in family)
    print(f"{'MB':<10}{f'at {pages // 10:,}':>10}{f'at {pages:,}':>11}{'CPU s':>8}")
    for stage in early:
        print(f"{stage:<10}{early[stage]:>10.0f}{late[stage]:>11.0f}{cpu[f'{stage}-1']:>8.0f}")
    growth = sum(late.values()) / sum(early.values()) - 1
    print(f"{'all':<10}{sum(early.values()):>10.0f}{sum(late.values()):>11.0f}   {growth:+.1%}, peak {peak:.0f}")
    print(f"Kafka took {cpu['kafka']:.0f} CPU s and MinIO {cpu['minio']:.0f}, in {time.monotonic() - started:.0f} s.")
    print("The same processes ran throughout." if same else "A worker or a child was replaced on the way.")
    sys.exit(growth > ALLOWED_GROWTH or not same)


if __name__ == "__main__":
    typer.run(main)

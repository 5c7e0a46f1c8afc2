"""The damaged-file run: every damaged copy of our own PDFs gets one verdict, and no worker is lost.

python benchmarks/stream/damaged.py --files 1000
"""

import random
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

import pymupdf
import typer
from rig import manual, rig

from pagegate.schemas.events import DocumentArrived, DocumentQuarantined


def cut(data: bytes, rng: random.Random) -> bytes:
    return data[: rng.randrange(len(data))]


def gutted(data: bytes, rng: random.Random) -> bytes:
    start = rng.randrange(20, len(data) - 100)
    return data[:start] + data[start + rng.randrange(1, min(800, len(data) - start - 20)) :]


def flipped(data: bytes, rng: random.Random) -> bytes:
    damaged = bytearray(data)
    for _ in range(rng.choice((1, 3, 10, 50))):
        damaged[rng.randrange(len(damaged))] ^= 1 << rng.randrange(8)
    return bytes(damaged)


def zeroed(data: bytes, rng: random.Random) -> bytes:
    start = rng.randrange(len(data) - 64)
    return data[:start] + bytes(64) + data[start + 64 :]


def huge_image(data: bytes, rng: random.Random) -> bytes:
    """A few hundred kilobytes that unpack to 144 megapixels, or that only claim to hold up to 4 terapixels."""
    document, side = pymupdf.open(stream=data), rng.choice((12_000, 60_000, 2_000_000))
    picture = _add_object(document, f"<</Subtype/Image/Width {side}/Height {side}/ColorSpace/DeviceGray>>")
    document.update_stream(picture, _grey(12_000), compress=False)
    document.xref_set_key(picture, "Filter", "/FlateDecode")
    document.xref_set_key(picture, "BitsPerComponent", "8")
    return _drawing(document, picture, b"q 420 0 0 300 0 0 cm /X Do Q")


def huge_page(data: bytes, rng: random.Random) -> bytes:
    document, side = pymupdf.open(stream=data), rng.choice((14_400, 10**6, 10**9))
    document.xref_set_key(document[0].xref, "MediaBox", f"[0 0 {side} {side}]")
    return document.tobytes()


def nested_forms(data: bytes, rng: random.Random) -> bytes:
    """A long chain of forms, a form that draws itself, or, now and then, a tree of a billion."""
    document = pymupdf.open(stream=data)
    depth, fan = (30, 2) if rng.random() < 0.05 else (rng.choice((1, 200, 2000)), 1)
    inner = document.xref_length()
    for _ in range(depth):
        inner = _add_object(document, f"<</Subtype/Form/BBox[0 0 420 300]/Resources<</XObject<</X {inner} 0 R>>>>>>")
        document.update_stream(inner, b"0 0 1 1 re f" if fan > 1 and _ == 0 else b"/X Do " * fan)
    return _drawing(document, inner, b"/X Do")


def nested_arrays(data: bytes, rng: random.Random) -> bytes:
    depth = rng.choice((100, 10_000, 500_000))
    return data.replace(b"/MediaBox", b"/Deep" + b"[" * depth + b"]" * depth + b"/MediaBox", 1)


DAMAGE: list[Callable[[bytes, random.Random], bytes]] = [cut, gutted, flipped, zeroed, nested_forms, nested_arrays]
DAMAGE += [huge_image, huge_page]
SHARES = (4, 4, 6, 3, 1, 1, 0.5, 0.5)


@cache
def _grey(side: int) -> bytes:
    return zlib.compress(b"\xf0" * side * side)


def _add_object(document: pymupdf.Document, source: str) -> int:
    document.update_object(xref := document.get_new_xref(), source)
    return xref


def _drawing(document: pymupdf.Document, xobject: int, operators: bytes) -> bytes:
    """The document, with its first page drawing that object under all else."""
    page = document[0]
    kind, resources = document.xref_get_key(page.xref, "Resources")
    holder, path = (int(resources.split()[0]), "") if kind == "xref" else (page.xref, "Resources/")
    document.xref_set_key(holder, f"{path}XObject/X", f"{xobject} 0 R")
    first = page.get_contents()[0]
    document.update_stream(first, operators + b"\n" + document.xref_stream(first))
    return document.tobytes()


def main(files: int = 1000, seed: int = 1, page_seconds: float = 10, page_memory_mb: int = 1024) -> None:
    rng = random.Random(seed)
    kinds = [*DAMAGE, *rng.choices(DAMAGE, SHARES, k=files)][:files]
    with rig(page_seconds=page_seconds, page_memory_mb=page_memory_mb) as running:
        running.start_workers()
        workers, started = [running.process(name) for name in running.workers], time.monotonic()
        with running.client as client:
            for index, damage in enumerate(kinds):
                name, data = str(index), damage(manual(rng.choice((1, 1, 2)), rng, scanned=index % 10 == 9), rng)
                blob, now = client.upload(name, data), datetime.now(UTC)
                client.announce(
                    DocumentArrived(arrival_id=name, document_id=name, name=name, blob=blob, arrived_at=now)
                )
        running.wait_all(map(str, range(files)))
        lost = sum(not (worker and worker.is_running() and worker.status() != "zombie") for worker in workers)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for index, damage in enumerate(kinds):
        for verdict in running.verdicts[str(index)]:
            outcome = verdict.reasons[0].code if isinstance(verdict, DocumentQuarantined) else "accepted"
            outcomes[damage.__name__][outcome] += 1
    for name, counts in outcomes.items():
        print(f"{name:<14}", ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    verdicts = sum(map(len, running.verdicts.values()))
    print(f"{files:,} files, {verdicts:,} verdicts, {lost} workers lost, in {time.monotonic() - started:.0f} s.")
    sys.exit(verdicts != files or lost > 0)


if __name__ == "__main__":
    typer.run(main)

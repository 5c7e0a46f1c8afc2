"""Each interface on one page, on 100 small files, and on files of 200 and 2,000 pages; or on the PATHs that are given.

    python benchmarks/interfaces.py [PATH...]

A cell is the wall time, start-up included, and the peak memory of the largest process. On Kafka that may be a worker.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.request import urlopen

import psutil
import pymupdf
from corpus import measure
from rich.console import Console
from rich.table import Table
from stream.rig import up

from pagegate.connectors.files import find_inputs
from pagegate.connectors.result_folder import ResultFolder

Result = TypeVar("Result")
PAGEGATE = (sys.executable, "-m", "pagegate")
API = "import pagegate, sys; list(pagegate.parse_all(sys.argv[1]))"
VOCABULARY = (
    "the pump valve seal pressure operator checks before after each shift inlet outlet filter is of and a to "
    "record replace inspect housing coolant flow alarm limit service motor bearing shaft level drain supply"
)


def manual(pages: int, seed: int = 0) -> bytes:
    """Two columns of prose under a numbered heading, a running header and footer, and a table on every third page."""
    document, rng = pymupdf.open(), random.Random(pages + seed)

    def sentence() -> str:
        return " ".join(rng.choices(VOCABULARY.split(), k=rng.randint(8, 20))).capitalize() + "."

    for number in range(1, pages + 1):
        page = document.new_page()
        sheet = page.new_shape()
        sheet.insert_text((56, 36), "Service manual, revision 7", fontsize=8)
        sheet.insert_text((290, 815), str(number), fontsize=8)
        sheet.insert_text((56, 84), f"{number} {sentence()[:24].rstrip('. ')}", fontsize=15, fontname="hebo")
        bottom = 600 if number % 3 == 0 else 780
        for left in (56, 310):
            for top in range(100, bottom - 100, 115):
                paragraph = " ".join(sentence() for _ in range(4))
                sheet.insert_textbox((left, top, left + 230, top + 112), paragraph, fontsize=9.5, fontname="tiro")
        for row in range(8 * (number % 3 == 0)):
            for column, title in enumerate(("Part", "Stock", "Price", "Weeks")):
                cell = pymupdf.Rect(56 + 120 * column, 620 + 18 * row, 176 + 120 * column, 638 + 18 * row)
                sheet.draw_rect(cell)
                text = str(rng.randint(1, 9999)) if row else title
                sheet.insert_text((cell.x0 + 4, cell.y1 - 5), text, fontsize=9, fontname="helv" if row else "hebo")
        sheet.finish(width=0.5)
        sheet.commit()
    return document.tobytes(garbage=1, deflate=True)


def generated(folder: Path) -> Iterator[Path]:
    for name, files, pages in (
        ("1 page", 1, 1),
        ("100 files", 100, 1),
        ("200 pages", 1, 200),
        ("2,000 pages", 1, 2000),
    ):
        (folder / name).mkdir()
        for number in range(files):
            (folder / name / f"manual-{number}.pdf").write_bytes(in_subprocess(manual, pages, number))
        yield folder / name


def peak_mb(parent: psutil.Process) -> float:
    """Returns the highest peak memory of the Python processes under `parent`."""
    ours = [each for each in (parent, *parent.children(recursive=True)) if each.name().startswith("python")]
    peaks = (re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each.pid}/status").read_text()) for each in ours)
    return max(int(found[1]) for found in peaks if found) / 1024


def timed(*command: str | Path, beside: psutil.Process | None = None) -> str:
    cost = measure(list(command), (0, 3))
    return f"{cost.wall:.2f} s, {max(cost.peak_mb, peak_mb(beside) if beside else 0):,.0f} MB"


@contextmanager
def running(*arguments: str | Path) -> Iterator[psutil.Popen]:
    process = psutil.Popen([*PAGEGATE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def in_subprocess(work: Callable[..., Result], *arguments: object) -> Result:
    """Runs `work` in another process, since a child inherits the peak memory of the process that starts it."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def write_gold(source: Path, out: Path, gold: Path) -> tuple[str, str]:
    """Writes light gold from the results. Returns the last document's last element ID and its status."""
    gold.mkdir()
    files = {file.name: file.absolute() for file in find_inputs([source]).files}
    for path, document in ResultFolder(out).documents():
        keyed = {"file": str(files[document.source.name]), "pages": len(document.pages)}
        keyed["headings"] = [each.text for each in document.elements if each.type == "heading"][:20]
        (gold / f"{path.stem}.gold.yaml").write_text(json.dumps(keyed))
    return document.elements[-1].element_id, document.status


def without_services(source: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    out, gold = scratch / "out", scratch / "gold"
    yield "parse", timed(*PAGEGATE, "parse", source, "--out", out)
    yield "Python", timed(sys.executable, "-c", API, source)
    for kind in ("chunks", "html"):
        yield f"export {kind}", timed(*PAGEGATE, "export", out, "--quarantined", "--format", kind, "--out", out / kind)

    last, state = in_subprocess(write_gold, source, out, gold)
    yield "cite", timed(*PAGEGATE, "cite", out, last, "--out", scratch / "cited.png")
    yield "eval of results", timed(*PAGEGATE, "eval", gold, "--results", out, "--out", scratch / "report")
    yield from review(out, state)


def review(out: Path, state: str) -> Iterator[tuple[str, str]]:
    started = time.monotonic()
    with running("review", out, "--port", "0") as server:
        address = server.stdout.readline().split()[-1]

        def get(path: str) -> str:
            with urlopen(address + path) as response:
                return response.read().decode(errors="replace")

        verdict = re.search(r"/verdicts/\w+", get(f"/?state={state}") + get("/?state=sample"))[0]
        yield "review, to the list", f"{time.monotonic() - started:.2f} s"
        for label in ("review, a document", "review, again"):
            started = time.monotonic()
            get(verdict), get(f"{verdict}/pages/1")
            yield label, f"{time.monotonic() - started:.2f} s, {peak_mb(server):,.0f} MB"


def on_running_stack(stack: psutil.Process, source: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    yield "submit --wait", timed(*PAGEGATE, "submit", source, "--wait", "--out", scratch / "sent", beside=stack)
    yield "replay from layout", timed(*PAGEGATE, "replay", "--from", "layout", beside=stack)
    yield "the same, --shadow", timed(*PAGEGATE, "replay", "--from", "layout", "--shadow")


def on_kafka(source: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    with up(scratch / "up") as stack:
        yield from on_running_stack(stack, source, scratch)


def main(paths: list[Path]) -> None:
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as inputs:
        sources = paths or list(generated(Path(inputs)))
        for source in sources:
            for interfaces in (without_services, on_kafka):
                with tempfile.TemporaryDirectory() as scratch:
                    for label, cell in interfaces(source, Path(scratch)):
                        print(f"{source.name}: {label}: {cell}", file=sys.stderr)
                        rows.setdefault(label, []).append(cell)
    table = Table("", *(source.name for source in sources))
    for label, cells in rows.items():
        table.add_row(label, *cells)
    Console(width=160).print(table)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])

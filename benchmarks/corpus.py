"""Score, wall time, CPU and peak memory of `pagegate parse` on a corpus folder, beside any peers, in one run.

    python benchmarks/corpus.py MIXED --gold PAGES --peer pymupdf4llm-ocr --peer liteparse-ocr

The scorer and the peers' runner are not part of this project. `--bench` names the folder that holds them, as
score.py and peer.py, and uv runs each in an environment of its own. Every time includes start-up.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

BENCH = Path(__file__).resolve().parents[2] / "shared/bench"
GOLD_KINDS = {"*-str.xml": "tables", "*.md": "pages", "*.txt": "scans"}


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_mb: float
    """Of the largest process."""


def measure(command: list[str | Path], allowed: tuple[int, ...] = (0,)) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in allowed:
            log.seek(0)
            sys.exit(f"{command[:4]} failed:\n{log.read().decode(errors='replace')}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def interpreter(script: Path) -> str:
    """Sets up a script's environment beforehand, so that doing so is not timed."""
    uv = [sys.executable, "-m", "uv"]
    subprocess.run([*uv, "sync", "--quiet", "--compile-bytecode", "--script", script], check=True)
    return subprocess.check_output([*uv, "python", "find", "--script", script], text=True).strip()


def score(bench: Path, gold: Path, markdown: Path) -> str:
    kind = next((kind for pattern, kind in GOLD_KINDS.items() if any(gold.glob(pattern))), None)
    if kind is None:
        return "no gold"
    scores = json.loads(
        subprocess.check_output([interpreter(bench / "score.py"), bench / "score.py", kind, gold, markdown])
    )
    return ", ".join(f"{name} {value:.4f}" for name, value in scores.items() if name != "documents")


def main(
    corpus: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder of PDFs.")],
    gold: Annotated[Path | None, typer.Option(help="Its gold, if that is not in the same folder.")] = None,
    peer: Annotated[list[str] | None, typer.Option(help="A peer that peer.py knows. May be repeated.")] = None,
    ocr: str = "auto",
    bench: Path = BENCH,
) -> None:
    table = Table("parser", "score", "quarantined", "wall s", "CPU s", "peak MB", "wall / ours", "CPU / ours")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "pagegate")
        ours = measure(
            [sys.executable, "-m", "pagegate", "parse", corpus, "--out", out, "--furniture", "--ocr", ocr], (0, 3)
        )
        written = list(out.glob("*/*.md"))
        for file in written:
            shutil.copy(file, out)
        costs = {"pagegate": ours}
        for name in peer or ():
            costs[name] = measure(
                [interpreter(bench / "peer.py"), bench / "peer.py", name, corpus, Path(scratch, name)]
            )
        held = f"{len(list(out.glob('quarantined/*.md')))} of {len(written)}"
        for name, cost in costs.items():
            scored = score(bench, gold or corpus, Path(scratch, name))
            figures = f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.peak_mb:.0f}"
            ratios = f"{cost.wall / ours.wall:.2f}", f"{cost.cpu / ours.cpu:.2f}"
            table.add_row(name, scored, held if cost is ours else "", *figures, *ratios)
    Console(width=160).print(table)


if __name__ == "__main__":
    typer.run(main)

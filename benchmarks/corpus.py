"""Score, wall time, CPU and peak memory of `pagegate parse` on a corpus folder, beside any peers, in one run.

    python benchmarks/corpus.py MIXED --gold PAGES --peer pymupdf4llm-ocr --peer liteparse-ocr --kafka

The scorer and the peers' runner are not part of this project. `--bench` names the folder that holds them, as
score.py and peer.py, and uv runs each in an environment of its own. Every time includes start-up, but not that
of `pagegate up`. The ratios are to the last row.
"""

import compileall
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

import pagegate

BENCH = Path(__file__).resolve().parents[2] / "shared/bench"
GOLD_KINDS = {"*-str.xml": "tables", "*.md": "pages", "*.txt": "scans"}
SETTLE_SECONDS = 3


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_mb: float | None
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


def on_kafka(command: list[str | Path], folder: Path) -> Cost:
    """Measures a command against a new `pagegate up`. The CPU is that of the command and of all the stack."""
    from stream.rig import cpu_seconds, up

    with up(folder) as stack:
        time.sleep(SETTLE_SECONDS)
        before = cpu_seconds(stack)
        wall = measure(command, (0, 3)).wall
        return Cost(wall, (cpu_seconds(stack) - before).total(), None)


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
    peer_python: Annotated[Path | None, typer.Option(help="An interpreter that has the peers installed.")] = None,
    kafka: Annotated[bool, typer.Option("--kafka", help="Also time `submit --wait` on a new stack.")] = False,
    ocr: str = "auto",
    bench: Path = BENCH,
) -> None:
    compileall.compile_dir(Path(pagegate.__file__).parent, quiet=2)  # as an installation does, and as the peers are
    table = Table("parser", "score", "quarantined", "wall s", "CPU s", "peak MB", "wall ratio", "CPU ratio")
    with tempfile.TemporaryDirectory() as folder:
        scratch, ours = Path(folder), [sys.executable, "-m", "pagegate"]
        options = [corpus, "--furniture", "--ocr", ocr, "--out"]
        costs = {"pagegate": measure([*ours, "parse", *options, scratch / "pagegate"], (0, 3))}
        if kafka:
            costs["on Kafka"] = on_kafka([*ours, "submit", "--wait", *options, scratch / "on Kafka"], scratch / "up")
        for name in peer or ():
            python = peer_python or interpreter(bench / "peer.py")
            costs[name] = measure([python, bench / "peer.py", name, corpus, scratch / name])
        *_, last = costs.values()
        for name, cost in costs.items():
            out = scratch / name
            verdicts = [shutil.copy(file, out) for file in out.glob("*/*.md")]
            held = f"{len(list(out.glob('quarantined/*.md')))} of {len(verdicts)}" if verdicts else ""
            figures = f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.peak_mb:.0f}" if cost.peak_mb else ""
            ratios = f"{cost.wall / last.wall:.2f}", f"{cost.cpu / last.cpu:.2f}"
            table.add_row(name, score(bench, gold or corpus, out), held, *figures, *ratios)
    Console(width=160).print(table)


if __name__ == "__main__":
    typer.run(main)

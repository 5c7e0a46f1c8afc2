"""Binding accuracy on the tables of the ICDAR 2013 competition: a folder of NAME.pdf and NAME-str.xml.

    python benchmarks/binding.py FOLDER [--results OUT] [--markdown PEER_OUT] [--each]

That gold has cells and spans but does not say which rows are the header, so `header_rows` works it out from the gold's
own spans. A header that the rule misjudges counts against the parser.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated
from xml.etree import ElementTree

import typer

from pagegate.connectors.results import Result, find_results
from pagegate.evaluation import figures
from pagegate.evaluation.grid import Cell, Grid
from pagegate.evaluation.markdown import from_markdown
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.tables import score_binding
from pagegate.evaluation.output import Output, from_document, plain


def gold_grids(path: Path) -> list[Grid]:
    grids = []
    for table in ElementTree.parse(path).iter("table"):
        cells = []
        for region in table.iter("region"):
            down, across = (int(region.get(f"{axis}-increment", 0)) for axis in ("row", "col"))
            for cell in region.iter("cell"):
                row, col = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
                spans = int(cell.get("end-row", row)) - row + 1, int(cell.get("end-col", col)) - col + 1
                cells.append(Cell(row + down, col + across, plain(cell.findtext("content") or ""), "data", *spans))
        top, left = min(cell.row for cell in cells), min(cell.col for cell in cells)
        for cell in cells:
            cell.row, cell.col = cell.row - top, cell.col - left
        depth = header_rows(cells)
        for cell in cells:
            cell.role = "column_header" if cell.row < depth else "row_header" if cell.col == 0 else "data"
        grids.append(Grid(sorted(cells, key=lambda cell: (cell.row, cell.col))))
    return grids


def header_rows(cells: list[Cell]) -> int:
    """The first row, and the next for as long as a header cell reaches into it or spans columns that it divides.

    A cell over the row labels is the exception: it spans their columns without heading any.
    """
    depth, width = 1, max(cell.col + cell.col_span for cell in cells)
    while True:
        below = [cell for cell in cells if cell.row == depth]
        reaching = any(cell.row < depth < cell.row + cell.row_span for cell in cells)
        last = (cell for cell in cells if cell.row + cell.row_span == depth and (cell.col or cell.col_span == width))
        divided = any(sum(cell.col <= under.col < cell.col + cell.col_span for under in below) > 1 for cell in last)
        if not (reaching or divided):
            return depth
        depth += 1


def report(name: str, folder: Path, outputs: dict[str, Output], each: bool) -> None:
    counts = []
    for gold in sorted(folder.glob("*-str.xml")):
        stem, scores = gold.name.removesuffix("-str.xml"), Scores()
        score_binding(scores, "binding", gold_grids(gold), outputs.get(stem, Output()).grids)
        counts.append(count := scores.counts.get("binding", (0, 0)))
        if each and scores.misses:
            print(f"  {stem}: {count[0]:.0f} of {count[1]:.0f}, such as {scores.misses[0].what}")
    figure = figures.share(counts)
    interval = f"95% interval {figure.low:.3f} to {figure.high:.3f}"
    print(f"{name}: binding {figure.value:.3f} ({interval}), {figure.n:,} values in {figure.documents} documents")


def main(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    results: Annotated[Path | None, typer.Option(help="An output of parse to score, in place of parsing.")] = None,
    markdown: Annotated[list[Path] | None, typer.Option(help="A folder of another parser's NAME.md.")] = None,
    each: Annotated[bool, typer.Option("--each", help="A line for each document with a miss.")] = False,
) -> None:
    if not any(folder.glob("*-str.xml")):
        raise typer.BadParameter(f"{folder} has no NAME-str.xml")
    with tempfile.TemporaryDirectory() as scratch:
        if results is None:
            results = Path(scratch)
            subprocess.run([sys.executable, "-m", "pagegate", "parse", folder, "--out", results], check=False)
        outputs = {path.stem: from_document(Result(path).document) for path in find_results([results])}
    report("pagegate", folder, outputs, each)
    for peer in markdown or []:
        theirs = {path.stem: from_markdown(path.read_text("utf-8")) for path in peer.glob("*.md")}
        report(peer.name, folder, theirs, each)


if __name__ == "__main__":
    typer.run(main)

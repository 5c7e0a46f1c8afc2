"""Tables whose structure is known, typeset by Chromium, LibreOffice and LaTeX, and how well they are read.

    python benchmarks/tables make SET --seed 1
    pagegate parse SET --out OUT
    python benchmarks/tables score SET OUT
    python benchmarks/tables speed

A value is bound rightly if it is found with its row's label and its column's full label. `exact` is the share of
documents that yield just their own tables, right in every cell, span and header row. White space and hyphens are
not compared.
"""

import json
import re
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import product
from pathlib import Path
from random import Random

import pymupdf
import typer
from rich.console import Console
from rich.table import Table
from typeset import LOOKALIKES, STYLES, html_font, html_lookalike, html_page, html_table, latex_page, to_pdf

from pagegate.evaluation.grid import Cell
from pagegate.exports.binding import bind
from pagegate.processors.lines import split_runs
from pagegate.processors.tables import tables
from pagegate.processors.tables.detect import find_tables
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from samples import KINDS, Writer

SHARES = {"chromium": 0.5, "libreoffice": 0.25, "latex": 0.25}

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def make(folder: Path, count: int = 320, seed: int = 1) -> None:
    """Writes a PDF for each sample, and gold.json."""
    folder.mkdir(parents=True, exist_ok=True)
    random, gold = Random(seed), {}
    for engine, share in SHARES.items():
        pages = []
        for index in range(int(count * share)):
            name = f"Sample{len(gold):04d}"
            writer = Writer(random, "en" if engine == "latex" else random.choice(["en", "en", "ru", "ko"]))
            font = html_font(writer)
            if engine == "chromium" and index % 4 == 0:
                kind = LOOKALIKES[index // 4 % len(LOOKALIKES)]
                pages.append(html_page(name, html_lookalike(kind, writer), font, writer, caption=False))
                gold[name] = {"strata": ["no table", f"no table: {kind}"], "tables": []}
                continue
            kind, style, long = KINDS[index % len(KINDS)], random.choice(STYLES), random.random() < 0.12
            style = "booktabs" if (engine, style) == ("latex", "striped") else style
            sample = getattr(writer, kind)(random.randint(70, 110) if long else random.randint(3, 12))
            if engine == "latex":
                pages.append(latex_page(name, sample, style, writer))
            else:
                pages.append(
                    html_page(name, html_table(sample, style, font, random), font, writer, random.random() < 0.5)
                )
            strata = ["all tables", engine, writer.language, f"style: {style}", f"kind: {kind}", *["over pages"] * long]
            gold[name] = {"strata": strata, "tables": [[asdict(cell) for cell in sample.grid.cells]]}
        with tempfile.TemporaryDirectory() as scratch:
            split(to_pdf(engine, pages, Path(scratch)), folder)
    (folder / "gold.json").write_text(json.dumps(gold, ensure_ascii=False), encoding="utf-8")


def split(pdf: Path, folder: Path) -> None:
    """One run of a typesetter makes all its samples. Each starts a page, under its name."""
    with pymupdf.open(pdf) as whole:
        starts = [(page.number, found[0]) for page in whole if (found := re.search(r"Sample\d+", page.get_text()))]
        for (first, name), (after, _) in zip(starts, [*starts[1:], (len(whole), "")], strict=True):
            with pymupdf.open() as part:
                part.insert_pdf(whole, from_page=first, to_page=after - 1)
                part.save(folder / f"{name}.pdf", garbage=3, deflate=True)


def plain(text: str) -> str:
    return re.sub(r"[\s\-–‐\u00ad]", "", text)


def bindings(grids: list[list[Cell]]) -> Counter[tuple[str, ...]]:
    return Counter(
        (plain("".join(each.cell.text for each in row.labels)), plain("".join(value.column)), plain(value.cell.text))
        for table in grids
        for row in bind(table)
        for value in row.values
    )


def shape(grids: list[list[Cell]]) -> list[list[tuple[object, ...]]]:
    """Empty cells are left out: whether they are merged cannot be seen."""
    return [
        [(c.row, c.col, c.row_span, c.col_span, plain(c.text), c.role == "column_header") for c in table if c.text]
        for table in grids
    ]


@app.command()
def score(folder: Path, out: Path, each: bool = False) -> None:
    """Scores a `parse` output folder by stratum."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, entry in json.loads((folder / "gold.json").read_bytes()).items():
        document = json.loads(next(out.glob(f"*/{name}.json")).read_bytes())
        grids = (element["table"]["cells"] for element in document["elements"] if element["type"] == "table")
        found = [[Cell(**{field: cell[field] for field in Cell.__annotations__}) for cell in grid] for grid in grids]
        gold = [[Cell(**cell) for cell in table] for table in entry["tables"]]
        wanted, exact = bindings(gold), shape(gold) == shape(found)
        right = (wanted & bindings(found)).total()
        for stratum in entry["strata"]:
            totals[stratum].update(documents=1, exact=exact, values=wanted.total(), right=right)
        if each and not exact:
            print(name, *entry["strata"][1:], f"{right}/{wanted.total()}", sep="\t")
    table = Table("stratum", "documents", "exact", "values", "binding")
    for stratum, total in sorted(totals.items()):
        binding = f"{total['right'] / total['values']:.3f}" if total["values"] else "n/a"
        exact = f"{total['exact'] / total['documents']:.3f}"
        table.add_row(stratum, str(total["documents"]), exact, str(total["values"]), binding)
    Console().print(table)


@app.command()
def speed() -> None:
    """CPU time to find a table, give it its grid and fill it, as it grows."""
    table = Table("rules", "rows", "columns", "CPU ms", "µs a cell")
    for boxed, (rows, columns) in product((True, False), ((50, 10), (500, 10), (100, 50))):
        page, start = grid_page(rows, columns, boxed), time.process_time()
        # The stage looks at neither the job nor the context.
        page.blocks = find_tables(page, split_runs(page.words))
        tables(page, None, None)
        spent, (grid,) = time.process_time() - start, (block.grid for block in page.blocks)
        size = str(grid.rows), str(grid.columns)
        table.add_row("boxed" if boxed else "none", *size, f"{1e3 * spent:.0f}", f"{1e6 * spent / rows / columns:.0f}")
    Console().print(table)


def grid_page(rows: int, columns: int, boxed: bool) -> PageContent:
    xs, ys = range(50, 51 + 60 * columns, 60), range(50, 51 + 14 * rows, 14)
    page = PageContent(1, width=xs[-1] + 50, height=ys[-1] + 50)
    for run, (y, x) in enumerate(product(ys[:-1], xs[:-1])):
        text = f"Label{run}" if x == xs[0] or y == ys[0] else f"{run * 7919 % 1000}.5"
        page.words.append(Word(text, Box(x + 4, y + 2, x + 40, y + 12), 10, run))
    if boxed:
        page.rules = [Box(xs[0], y, xs[-1], y + 0.5) for y in ys] + [Box(x, ys[0], x + 0.5, ys[-1]) for x in xs]
    return page


if __name__ == "__main__":
    app()

"""Prints reports as tables in a terminal."""

import re
from collections.abc import Iterable
from itertools import groupby, product
from math import ceil
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from pagegate.evaluation.gates import Check
from pagegate.evaluation.metrics.catalog import HEADLINES, describe
from pagegate.evaluation.report import SOURCE, Report, Run, show, show_interval
from pagegate.evaluation.routing import Gap, Proposal

CELL_WIDTH = 11
WEAKEST = 12
PIPED_WIDTH = 160
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def console() -> Console:
    """Returns a console with markup off, since names come from files. Piped output is wider than 80 columns."""
    plain = Console(markup=False, highlight=False, emoji=False)
    if not plain.is_terminal:
        plain.width = PIPED_WIDTH
    return plain


class _Table(Table):
    def add_row(self, *cells: RenderableType | None, **options: Any) -> None:
        """Adds a row with control characters replaced, since a source's name comes from its producer."""
        super().add_row(*(CONTROLS.sub("?", cell) if isinstance(cell, str) else cell for cell in cells), **options)


def table(title: str, left: Iterable[str], right: Iterable[str] = ()) -> Table:
    made = _Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in left:
        made.add_column(name, overflow="fold")
    for name in right:
        made.add_column(name, justify="right", overflow="fold")
    return made


def print_headlines(report: Report) -> None:
    """Prints the main metrics, with a row for each stratum and parser, and then the weakest figures."""
    out, several = console(), len(report.runs) > 1
    names = [name for name in HEADLINES if any(run.figure(each, name) for run in report.runs for each in report.strata)]
    taken = max(map(len, report.strata)) + 10 + several * (3 + max(len(run.name) for run in report.runs))
    tables = ceil(len(names) / max(1, (out.width - taken) // CELL_WIDTH))
    for index in range(tables):
        chosen = names[index * len(names) // tables : (index + 1) * len(names) // tables]
        made = table("", ["stratum", *["parser"] * several], ["docs", *(name.replace("_", "\n") for name in chosen)])
        for stratum, run in product(report.strata, report.runs):
            if any(found := [run.figure(stratum, name) for name in chosen]):
                cells = (
                    show(name, each.value) if each else Text("n/a", style="dim")
                    for name, each in zip(chosen, found, strict=True)
                )
                made.add_row(stratum, *[run.name] * several, str(run.strata[stratum].documents), *cells)
        out.print(made)
    _print_weakest(out, report.runs[0], names)
    out.print("--all prints every metric with its interval and sample size.")


def _print_weakest(out: Console, run: Run, names: list[str]) -> None:
    """Prints the figures that are furthest from perfect. Sources are left out, since their strata cover them."""
    found = [
        (describe(name).shortfall(figure.value), stratum, name, figure)
        for stratum, name in product(run.strata, names)
        if (figure := run.figure(stratum, name)) and not stratum.startswith(SOURCE)
    ]
    made = table("Furthest from perfect", ["stratum", "metric"], ["value", "95% interval", "n"])
    for shortfall, stratum, name, figure in sorted(found, key=lambda each: -each[0])[:WEAKEST]:
        if shortfall:
            made.add_row(stratum, name, show(name, figure.value), show_interval(name, figure), f"{figure.n:,}")
    if made.row_count:
        out.print(made)


def print_all(report: Report) -> None:
    """Prints every metric, in a table for each stratum."""
    for stratum in report.strata:
        title = f"{stratum}, documents: {report.runs[0].strata[stratum].documents}"
        made = table(title, ["metric"], [name for run in report.runs for name in (run.name, "95% interval", "n")])
        for name in report.metrics:
            found = [run.figure(stratum, name) for run in report.runs]
            if any(found) or "." not in name:
                cells = (
                    (show(name, f.value), show_interval(name, f), f"{f.n:,}") if f else ("n/a", "", "") for f in found
                )
                made.add_row(name, *(cell for each in cells for cell in each))
        console().print(made)


def print_comparison(found: list[Gap], checks: list[Check], proposals: list[Proposal]) -> None:
    out = console()
    changes = table("What changed", ["stratum", "metric"], ["baseline", "candidate", ""])
    for gap in found:
        word = ("better" if gap.better else "worse") + ("" if gap.clear else ", within chance")
        values = show(gap.metric, gap.before), show(gap.metric, gap.after)
        changes.add_row(gap.stratum, gap.metric, *values, Text(word, style="green" if gap.better else "red"))
    out.print(changes if found else "No main metric changed.\n")
    gates = table("Gates", ["", "metric", "limit", "stratum"], ["baseline", "candidate"])
    for gate, group in groupby(checks, lambda check: check.gate):
        made = list(group)
        if all(check.holds for check in made):
            gates.add_row(Text("pass", style="green"), gate.metric, str(gate), f"all {len(made)}")
        for check in (check for check in made if not check.holds):
            values = show(gate.metric, check.before), show(gate.metric, check.after)
            gates.add_row(
                Text("MISS", style="bold red"), gate.metric, str(gate), check.stratum or "none has it", *values
            )
    out.print(gates)
    routing = table("Proposed routing", ["source", "use", "because"])
    for proposal in proposals:
        routing.add_row(proposal.source, proposal.choice, proposal.why)
    out.print(routing)

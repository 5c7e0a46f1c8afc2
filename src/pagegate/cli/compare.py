"""`pagegate compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common
from pagegate.cli.evaluate import filled_gold

if TYPE_CHECKING:
    from pagegate.evaluation.report import Run

MISS_EXIT = 1


def compare(
    baseline: Annotated[
        Path, typer.Argument(help="A report of eval, an output of parse, or, by itself, that of `replay --shadow`.")
    ],
    candidate: Annotated[Path | None, typer.Argument(help="The same for the new version or policy.")] = None,
    gates: Annotated[Path | None, typer.Option(help="Release gates. The default is: no worse than before.")] = None,
    gold: Annotated[Path | None, typer.Option(help="Gold by which to score outputs of parse or of a replay.")] = None,
    routing: Annotated[Path | None, typer.Option(help="Write the proposed routing here, as policy YAML.")] = None,
) -> None:
    """Compare a candidate with a baseline, stratum by stratum. Exits 1 if it misses a gate."""
    from datetime import date

    from pagegate.connectors.store.folder import write_whole
    from pagegate.evaluation.gates import Gates, check, default_gates
    from pagegate.evaluation.routing import as_policy, gaps, propose
    from pagegate.evaluation.terminal import print_comparison
    from pagegate.schemas.base import PagegateError
    from pagegate.schemas.yamlfile import read_yaml

    if candidate is None:
        if not (baseline / "candidate").is_dir():
            raise PagegateError("Give a baseline and a candidate, or the folder that `replay --shadow --out` wrote.")
        baseline, candidate = baseline / "baseline", baseline / "candidate"
    asked = read_yaml(gates, Gates).gates if gates else None
    before, after = _runs(baseline, candidate, gold)
    checks = list(check(asked or default_gates(before), before, after))
    proposals = list(propose(before, after, checks))
    print_comparison([gap for stratum in before.strata for gap in gaps(before, after, stratum)], checks, proposals)
    if routing and (policy := as_policy(proposals, date.today())):
        write_whole(routing, policy.encode())
        typer.echo(f"The proposed routing is in {routing}")
    elif routing:
        typer.echo(f"{routing} was not written: only a report of eval says how its documents were read.", err=True)
    missed = sum(not each.holds for each in checks)
    typer.echo(f"The candidate misses {missed} of {len(checks)} checks." if missed else "The candidate passes.")
    raise typer.Exit(MISS_EXIT if missed else 0)


def _runs(baseline: Path, candidate: Path, gold: Path | None) -> "tuple[Run, Run]":
    from pagegate.evaluation.evaluate import Scorer, match_results
    from pagegate.evaluation.report import load_report
    from pagegate.schemas.base import PagegateError

    sides = baseline, candidate
    if any(not path.is_dir() or (path / "report.json").exists() for path in sides):
        if gold:
            raise PagegateError("--gold is for outputs of parse. A report has been scored already.")
        return load_report(baseline).runs[0], load_report(candidate).runs[0]
    if gold is None:
        typer.echo("With no --gold this shows what changed, and not which side is right.", err=True)
        return Scorer().without_gold(baseline, candidate)
    golds = filled_gold(gold)
    before, after = (match_results(golds, path) for path in sides)
    # A replay covers the documents that were selected for it, which need not be all that have gold.
    covered = {name: each for name, each in golds.items() if name in before or name in after}
    if not covered:
        raise PagegateError(f"No document of {gold} is among these results.")
    typer.echo(f"Scoring {common.count(len(covered), 'document')}, of {len(golds)} with gold.", err=True)
    return Scorer().results("baseline", covered, before, {}), Scorer().results("candidate", covered, after, {})

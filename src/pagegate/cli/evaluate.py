"""`pagegate eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.evaluation.gold import Gold

ReviewMinutesOption = Annotated[
    float | None, typer.Option(min=0, help="Minutes to clear one quarantined document, for the cost. Default: 5.")
]


def filled_gold(path: Path) -> "dict[str, Gold]":
    from pagegate.evaluation.gold import load_gold
    from pagegate.schemas.base import PagegateError

    found = load_gold(path)
    golds = {name: gold for name, gold in found.items() if not gold.blank}
    if not golds:
        raise PagegateError(f"The gold in {path} is still blank. Type in what the pages show, then run this again.")
    if blank := len(found) - len(golds):
        typer.echo(f"Left out {common.count(blank, 'blank gold file')}.", err=True)
    return golds


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A folder of *.gold.yaml files, or one such file.")],
    out: Annotated[Path, typer.Option(help="The folder for the reports and the results.", file_okay=False)],
    results: Annotated[Path | None, typer.Option(help="Score this output of parse, and parse nothing.")] = None,
    markdown: Annotated[
        list[Path] | None, typer.Option(help="A folder of another parser's STEM.md files, to score beside ours.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Print every metric, not only the main ones.")] = False,
    policy: common.PolicyOption = None,
    ocr: common.OcrOption = None,
    lang: common.LangOption = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to parse with.")] = None,
    review_minutes: ReviewMinutesOption = None,
) -> None:
    """Parse the documents of a gold set and score them by stratum. Writes report.json and report.html."""
    from pagegate.connectors.store.folder import write_whole
    from pagegate.evaluation import terminal
    from pagegate.evaluation.evaluate import Scorer, match_results, parse_gold, routes_of, score_markdown
    from pagegate.evaluation.html import to_html
    from pagegate.evaluation.report import Report
    from pagegate.schemas.base import PagegateError
    from pagegate.schemas.policy import load_policy

    if results and (ocr or lang):
        raise PagegateError("--ocr and --lang say how to parse, and with --results nothing is parsed.")
    golds, rules = filled_gold(gold), load_policy(policy)
    others = []
    for folder in markdown or []:
        run, missing = score_markdown(folder.resolve().name, golds, folder)
        others.append(run)
        if missing:
            typer.echo(f"{folder} lacks {common.count(missing, 'document')}, which counts against it.", err=True)
    peaks = {}
    if results is None:
        given = {"policy": policy, "ocr": ocr, "lang": lang, "workers": workers}
        options = [f"--{name}={value}" for name, value in given.items() if value]
        peaks = parse_gold(golds, out / "results", options, lambda line: typer.echo(common.printable(line), err=True))
    paths = match_results(golds, results or out / "results")
    if missing := len(golds) - len(paths):
        typer.echo(f"There is no result for {common.count(missing, 'document')}, which counts against it.", err=True)
    ours = Scorer(rules.costs, review_minutes).results("pagegate", golds, paths, peaks)
    if results is None or policy:
        ours.routes = routes_of(rules, common.readings(ocr, lang), {each.content.source for each in golds.values()})
    report = Report(format=1, runs=[ours, *others])
    write_whole(out / "report.json", report.model_dump_json(indent=1).encode())
    write_whole(out / "report.html", to_html(report, golds, paths).encode())
    (terminal.print_all if everything else terminal.print_headlines)(report)
    typer.echo(f"The report, with plots and the worst pages, is {out / 'report.html'}")

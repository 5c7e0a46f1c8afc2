"""The report as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pagegate.connectors.results import Result
from pagegate.evaluation import figures
from pagegate.evaluation.figures import Statistic
from pagegate.evaluation.gold import Gold
from pagegate.evaluation.metrics.catalog import CONFIDENCE, FAMILIES, HEADLINES, describe
from pagegate.evaluation.metrics.scores import Miss
from pagegate.evaluation.report import Report, Run, Scored, show, show_interval
from pagegate.exports.cite import encode, page_pixels
from pagegate.exports.context import parts_of
from pagegate.schemas.base import PagegateError

WORST_PAGES = 8
WORST_PER_STRATUM = 2
"""So that one bad stratum does not take all the room."""
DPI = 90
GRADES = ((0.001, "best"), (0.02, "good"), (0.1, "fair"))
"""The colour of a share, by how far it is from perfect."""


@dataclass
class Mark:
    box: list[float]
    label: str
    type: str


@dataclass
class WorstPage:
    document: Scored
    page: int
    misses: list[Miss]
    picture: str | None
    gold: list[Mark]
    found: list[Mark]
    keyed_text: list[tuple[str, str]]
    found_text: list[tuple[str, str]]


def to_html(report: Report, golds: dict[str, Gold], results: dict[str, Path]) -> str:
    loader = PackageLoader("pagegate.evaluation", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    measured = {name for name in report.metrics for r in report.runs for s in report.strata if r.figure(s, name)}
    groups = {group: list(names) for group, names in groupby(report.metrics, _heading) if group != CONFIDENCE}
    return environment.get_template("report.html").render(
        report=report,
        headlines=[name for name in HEADLINES if name in measured],
        groups=groups,
        confidence=[name for name in report.metrics if describe(name).group == CONFIDENCE],
        calibration=_calibration(report.runs[0]),
        worst=[_draw(each, page, golds[each.name], results.get(each.name)) for each, page in _worst(report.runs[0])],
        describe=describe,
        show=show,
        show_interval=show_interval,
        grade=_grade,
        axis=lambda name: _axis(report, name),
    )


def _heading(name: str) -> str:
    family, metric = name.partition(".")[0], describe(name)
    return f"{metric.group}: {family}" if family in FAMILIES and metric.group != CONFIDENCE else metric.group


def _grade(name: str, figure: Statistic) -> str:
    metric = describe(name)
    if metric.scale == "amount":
        return ""
    return next((grade for limit, grade in GRADES if metric.shortfall(figure.value) <= limit), "poor")


def _axis(report: Report, name: str) -> tuple[float, float]:
    found = (run.figure(stratum, name) for run in report.runs for stratum in report.strata)
    values = [value for f in found if f for value in (f.value, f.low, f.high) if value is not None]
    if describe(name).higher:
        return min(int(min(values) * 10) / 10, 0.9), 1.0
    return 0.0, max(*values, 0.001)


def _calibration(run: Run) -> dict[str, list[tuple[str, Statistic]]]:
    """Returns accuracy by confidence bucket for each engine and for layout, over all documents."""
    counts = defaultdict(list)
    for document in run.documents:
        for name, count in document.counts.items():
            if describe(name).group == CONFIDENCE:
                counts[name].append(count)
    curves = defaultdict(list)
    for name in sorted(counts):
        curves[name[:-6].replace("_accuracy", "").replace(".", ", ")].append((name[-5:], figures.share(counts[name])))
    return curves


def _worst(run: Run) -> Iterator[tuple[Scored, int]]:
    """Yields the worst pages, ranked by how many metrics they fail and then by how often."""
    pages = [(d, page, _misses(d, page)) for d in run.documents for page in sorted({m.page or 1 for m in d.misses})]
    pages.sort(key=lambda each: (-len({miss.metric for miss in each[2]}), -len(each[2])))
    shown: Counter[str] = Counter()
    for document, page, _ in pages:
        if shown.total() < WORST_PAGES and shown[document.strata[0]] < WORST_PER_STRATUM:
            shown[document.strata[0]] += 1
            yield document, page


def _misses(document: Scored, page: int) -> list[Miss]:
    return [miss for miss in document.misses if (miss.page or 1) == page]


def _draw(document: Scored, page: int, gold: Gold, path: Path | None) -> WorstPage:
    result = Result(path) if path else None
    keyed = [e for e in gold.content.elements if page in {place.page for place in e.places}]
    found = [e for e in (result.document.elements if result else []) if page in {part.page for part in parts_of(e)}]
    keyed_marks = _marks((e.type, [place.box for place in e.places if place.page == page]) for e in keyed)
    keyed_marks += [
        Mark(q.box, "?", "question") for q in gold.content.questions if q.box and q.page == page and not keyed
    ]
    found_marks = _marks((e.type, [part.bbox.normalized for part in parts_of(e) if part.page == page]) for e in found)
    picture = None
    if result and page <= len(result.document.pages):
        try:
            source = result.source(gold.document if gold.document.is_file() else None)
            picture = b64encode(encode(page_pixels(source, page, DPI), "jpg")).decode()
        except PagegateError:
            picture = None  # Neither the document nor its snapshot is here. The misses are still worth listing.
    keyed_text = [(str(element.type), gold.text(element)) for element in keyed]
    found_text = [(str(element.type), element.text) for element in found]
    return WorstPage(document, page, _misses(document, page), picture, keyed_marks, found_marks, keyed_text, found_text)


def _marks(elements: Iterable[tuple[str, list[list[float]]]]) -> list[Mark]:
    return [Mark(box, f"{n} {kind}", kind) for n, (kind, boxes) in enumerate(elements, start=1) for box in boxes]

"""The result of an evaluation, which is also the format of report.json."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from pagegate.evaluation import figures
from pagegate.evaluation.figures import Statistic
from pagegate.evaluation.metrics.catalog import FAMILIES, KEPT, METRICS, describe, in_order
from pagegate.evaluation.metrics.scores import Scores
from pagegate.schemas.base import Model, PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.policy import Costs

SOURCE = "source:"
"""Each source is a stratum too, named with this before it."""
REVIEW_MINUTES = 5.0
"""For a quarantined document, where nobody has said and no ledger has measured."""


class Scored(Scores):
    """One document's scores."""

    name: str
    strata: list[str]
    gold: str
    """A checksum of what it was scored against."""
    seconds: list[float] = Field(default_factory=list)
    """For each page."""
    peak_memory_mb: float | None = None

    def add_costs(self, document: Document, prices: Costs, review_minutes: float | None) -> None:
        minutes = REVIEW_MINUTES if review_minutes is None else review_minutes
        self.seconds = [round(sum(page.trace.timings.values()), 4) for page in document.pages]
        cost = sum(self.seconds) / 3600 * prices.cpu_hour
        for usage in (usage for page in (*document.pages, *document.pictures) for usage in page.trace.model_usage):
            cost += prices.of_model(usage.calls, usage.input_tokens, usage.output_tokens)
        cost += minutes / 60 * prices.review_hour if document.status == "quarantined" else 0
        self.add("cost_per_1000_pages", 1000 * cost, max(document.source.page_count, 1))


class Stratum(Model):
    documents: int
    gold: str
    """Two runs can be compared on a stratum only if this is the same."""
    metrics: dict[str, Statistic | None]
    """Null is n/a: there was nothing to measure."""


class Run(Model):
    name: str
    revisions: list[str] = Field(default_factory=list)
    routes: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """How each source was read, in the policy's terms. Empty for results that were made elsewhere."""
    strata: dict[str, Stratum]
    documents: list[Scored] = Field(default_factory=list)

    def figure(self, stratum: str, metric: str) -> Statistic | None:
        return self.strata[stratum].metrics.get(metric) if stratum in self.strata else None


class Report(Model):
    format: Literal[1]
    runs: list[Run] = Field(min_length=1)
    """pagegate's first, then any other parser's."""

    @property
    def strata(self) -> list[str]:
        return list(self.runs[0].strata)

    @property
    def metrics(self) -> list[str]:
        return in_order({name for run in self.runs for stratum in run.strata.values() for name in stratum.metrics})


def summarise(name: str, documents: list[Scored], *, gold: bool = True, **about: Any) -> Run:
    """Computes each stratum's figures.

    There is no total, since it would hide a failing stratum behind the easy ones.
    """
    members: dict[str, list[Scored]] = defaultdict(list)
    for document in documents:
        for stratum in document.strata:
            members[stratum].append(document)
    names = {name for document in documents for name in document.counts}
    names |= {name for name, metric in METRICS.items() if name not in FAMILIES and metric.group != KEPT and gold}
    strata = {
        stratum: _stratum(members[stratum], in_order(names))
        for stratum in sorted(members, key=lambda stratum: (stratum.startswith(SOURCE), stratum))
    }
    return Run(name=name, strata=strata, documents=documents, **about)


def _stratum(documents: list[Scored], names: list[str]) -> Stratum:
    metrics: dict[str, Statistic | None] = {}
    for name in names:
        counts = [document.counts[name] for document in documents if name in document.counts]
        kinds = {"share": figures.share, "correlation": figures.correlation, "amount": figures.rate}
        metrics[name] = kinds[describe(name).scale](counts) if counts else None
    if timed := [document.seconds for document in documents if document.seconds]:
        metrics |= {f"seconds_per_page_p{q}": figures.percentile(timed, q / 100) for q in (50, 95)}
    if peaks := [document.peak_memory_mb for document in documents if document.peak_memory_mb]:
        metrics["peak_memory_mb"] = Statistic(value=max(peaks), n=len(peaks), documents=len(peaks))
    checksum = hashlib.sha256(" ".join(sorted(document.gold for document in documents)).encode()).hexdigest()[:16]
    return Stratum(documents=len(documents), gold=checksum, metrics=metrics)


def load_report(path: Path) -> Report:
    file = path / "report.json" if path.is_dir() else path
    try:
        report = Report.model_validate_json(file.read_bytes())
    except FileNotFoundError as error:
        raise PagegateError(f"{file} does not exist.") from error
    except ValidationError as error:
        raise PagegateError(f"{file} is not a report of `pagegate eval` ({error.errors()[0]['msg']}).") from error
    # A report of another version may have metrics that this one does not know.
    for stratum in (stratum for run in report.runs for stratum in run.strata.values()):
        stratum.metrics = {name: each for name, each in stratum.metrics.items() if name.partition(".")[0] in METRICS}
    return report


def show(metric: str, value: float | None) -> str:
    """Formats a value. Only an exact 1 or 0 is shown as 1.000 or 0.000."""
    if value is None:
        return "n/a"
    if describe(metric).scale == "amount":
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{value:.3f}"
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.3f}"


def show_interval(metric: str, figure: Statistic) -> str:
    if figure.low is None and figure.high is None:
        return ""
    return "–".join("?" if end is None else show(metric, end) for end in (figure.low, figure.high))

"""Statistics and alerts for each source, from the ledger."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, case, func, select

from pagegate.connectors.ledger.queue import Principals, visible_to
from pagegate.connectors.ledger.tables import COUNTS, MODEL_USAGE, PUBLISHED, verdicts
from pagegate.schemas.document import PageType
from pagegate.schemas.policy import Costs, Policy

OCR_STEP = 0.25
"""A change in the share of pages that need OCR by this much is a new scanner, template or export setting."""
RECENT, EARLIER, FEWEST = 20, 200, 10
"""The last RECENT documents are compared with the EARLIER before them, if each side has at least FEWEST."""

row = verdicts.c
ARRIVAL = row.cause == "arrival"
"""Shares are taken over first verdicts, so that clearing the quarantine does not hide how full it was."""


@dataclass
class Day:
    day: date
    documents: int
    quarantined: int
    pages: int
    ocr_pages: int


@dataclass
class SourceFigures:
    """One source's statistics. A ratio with a denominator of zero is None."""

    source: str
    documents: int
    pages: int
    pages_by_route: dict[str, int]
    ocr_rate: float | None
    tables_per_page: float | None
    quarantine_share: float | None
    review_minutes: float
    model_calls: int
    model_tokens: int
    cost_per_accepted_page: float | None
    median_seconds: float | None = None
    p95_seconds: float | None = None
    """From arrival to verdict."""
    days: list[Day] = field(default_factory=list)
    reasons: dict[str, int] = field(default_factory=dict)
    """The documents that each reason stopped at their first verdict, the commonest first."""


@dataclass
class Alert:
    kind: Literal["ocr_rate", "parser_revision", "review_date"]
    source: str | None
    message: str


def by_source(connection: Connection, costs: Costs, since: date, principals: Principals = None) -> list[SourceFigures]:
    """Returns each source's statistics, the worst source first."""
    counted = (row.day >= since) & visible_to(principals)
    sums = {
        "documents": _sum(1, ARRIVAL),
        "quarantined": _sum(1, ARRIVAL & (row.status == "quarantined")),
        **{name: _sum(row[name], ARRIVAL) for name in COUNTS},
        "accepted_pages": _sum(row.pages, row.state.in_(PUBLISHED)),
        **{name: func.sum(row[name]) for name in MODEL_USAGE},
        "cpu": func.sum(row.cpu_seconds),
        "review": func.sum(row.review_seconds),
    }
    query = select(row.producer, row.day, *(value.label(name) for name, value in sums.items())).where(counted)
    daily = connection.execute(query.group_by(row.producer, row.day).order_by(row.producer, row.day)).mappings()
    waits, reasons, found = _waits(connection, counted), _reasons(connection, counted), []
    for source, group in groupby(daily, lambda each: each["producer"]):
        days = list(group)
        figures = _figures(source, {name: sum(day[name] for day in days) for name in sums}, costs)
        figures.median_seconds, figures.p95_seconds = waits[source]
        figures.days = [Day(*(day[name] for name in Day.__dataclass_fields__)) for day in days]
        figures.reasons = dict(reasons[source].most_common())
        found.append(figures)
    return sorted(found, key=lambda each: (-_quarantine_lower_bound(each), -each.documents))


def _quarantine_lower_bound(source: SourceFigures) -> float:
    """Returns the lower end of Wilson's 95% interval, so that 1 file stopped of 1 ranks below 400 of 1,000."""
    share, n, z = source.quarantine_share, source.documents, 1.96
    if not share:
        return 0.0
    return (share + z * z / (2 * n) - z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))) / (1 + z * z / n)


def _reasons(connection: Connection, counted: ColumnElement[bool]) -> dict[str, Counter[str]]:
    query = select(row.producer, row.codes, func.count()).where(counted, ARRIVAL, row.status == "quarantined")
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for source, codes, number in connection.execute(query.group_by(row.producer, row.codes).order_by(row.codes)):
        found[source].update(dict.fromkeys(codes.split(), number))
    return found


def _sum(value: Any, condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.sum(case((condition, value), else_=0))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _figures(source: str, total: dict[str, Any], costs: Costs) -> SourceFigures:
    cost = (total["cpu"] * costs.cpu_hour + total["review"] * costs.review_hour) / 3600
    calls, input_tokens, output_tokens = (int(total[name]) for name in MODEL_USAGE)
    cost += costs.of_model(calls, input_tokens, output_tokens)
    return SourceFigures(
        source=source,
        documents=total["documents"],
        pages=total["pages"],
        pages_by_route={kind.value: total[f"{kind}_pages"] for kind in PageType},
        ocr_rate=ratio(total["ocr_pages"], total["pages"]),
        tables_per_page=ratio(total["tables"], total["pages"]),
        quarantine_share=ratio(total["quarantined"], total["documents"]),
        review_minutes=total["review"] / 60,
        model_calls=calls,
        model_tokens=input_tokens + output_tokens,
        cost_per_accepted_page=ratio(cost, total["accepted_pages"]),
    )


def _waits(connection: Connection, counted: ColumnElement[bool]) -> dict[str, tuple[float | None, float | None]]:
    rank = func.cume_dist().over(partition_by=row.producer, order_by=row.verdict_seconds).label("rank")
    timed = select(row.producer, row.verdict_seconds, rank).where(counted, row.verdict_seconds.is_not(None))
    ranked = timed.subquery().c
    quantiles = (func.min(case((ranked.rank >= share, ranked.verdict_seconds))) for share in (0.5, 0.95))
    found = connection.execute(select(ranked.producer, *quantiles).group_by(ranked.producer))
    return defaultdict(lambda: (None, None), {source: (median, p95) for source, median, p95 in found})


def alerts(connection: Connection, policy: Policy, sources: list[SourceFigures], today: date) -> list[Alert]:
    steps = (_ocr_step(connection, source) for source in sources)
    since = min((source.days[0].day for source in sources), default=today)
    return [*filter(None, steps), *_new_parser(connection, since), *_overdue(policy, today)]


def _ocr_step(connection: Connection, source: SourceFigures) -> Alert | None:
    """Returns an alert for a sudden change in a source's share of OCR pages.

    The latest documents show the change at once, and the last day's figure keeps it visible on a busy source.
    """
    query = select(row.pages, row.ocr_pages).where(row.producer == source.source, ARRIVAL, row.pages > 0)
    last = connection.execute(query.order_by(row.decided_at.desc()).limit(RECENT + EARLIER)).all()
    *earlier, latest = source.days
    recent = min(RECENT, len(last) // 2)
    pairs: list[tuple[Sequence[Any], Sequence[Any]]] = [(last[recent:], last[:recent])] if recent >= FEWEST else []
    if min(latest.documents, sum(day.documents for day in earlier)) >= FEWEST:
        pairs.append((earlier, [latest]))
    for pair in pairs:
        before, after = (ratio(sum(each.ocr_pages for each in part), sum(each.pages for each in part)) for part in pair)
        if before is not None and after is not None and abs(after - before) >= OCR_STEP:
            return Alert("ocr_rate", source.source, f"The OCR rate went from {before:.0%} to {after:.0%} of the pages.")
    return None


def _new_parser(connection: Connection, since: date) -> Iterator[Alert]:
    first = func.min(row.decided_at).label("first")
    query = select(row.parser, first).where(row.parser.is_not(None)).group_by(row.parser).order_by(first.desc())
    seen = connection.execute(query.limit(2)).all()
    if len(seen) == 2 and (day := seen[0].first.date()) >= since:
        change = f"The parser changed from {seen[1].parser} to {seen[0].parser} on {day}."
        yield Alert("parser_revision", None, f"{change} `pagegate replay --shadow` shows what that changes.")


def _overdue(policy: Policy, today: date) -> Iterator[Alert]:
    dates = [(None, policy.review_by), (None, policy.default.review_by)]
    for source, day in [*dates, *((name, route.review_by) for name, route in policy.sources.items())]:
        if day and day < today:
            yield Alert(
                "review_date", source, f"{'Its route' if source else 'The policy'} was due for review on {day}."
            )

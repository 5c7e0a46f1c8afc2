"""The ledger's rows in words, for the terminal and the web page alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from pagegate.connectors.ledger.figures import SourceFigures
from pagegate.connectors.ledger.projection import History, Row
from pagegate.lifecycle.conflicts import DONE as DONE

OUTCOMES = {
    "removed": "Taken from subscribers",
    "purged": "Taken from subscribers, and its files deleted",
    "unchanged": "Sent again unchanged",
    "superseded": "A newer version stands",
    "worse": "A replay gave a worse result, which was dropped",
}
UNITS = (("d", 86_400), ("h", 3600), ("min", 60))
NOTHING = "–"


@dataclass
class Happening:
    at: datetime
    text: str
    note: str | None = None
    verdict_id: str | None = None


def story(history: History) -> list[Happening]:
    """Oldest first."""
    happenings = [Happening(each.decided_at, outcome(each), None, each.id) for each in history.verdicts]
    happenings += [Happening(each.decided_at, outcome(each)) for each in history.answers]
    for each in history.actions:
        how = ", ".join(f"{name} {_listed(value)}" for reading in each.readings for name, value in reading.items())
        happenings.append(Happening(each.at, f"{each.actor} {DONE[each.action]}{how and ' with '}{how}", each.note))
    return sorted(happenings, key=lambda each: each.at)


def _listed(value: object) -> str:
    return "+".join(map(str, value)) if isinstance(value, list) else str(value)


def outcome(answer: Row) -> str:
    """Of a verdict or of another answer."""
    if hasattr(answer, "outcome"):
        told = OUTCOMES.get(answer.outcome, answer.outcome.capitalize())
        return f"{told}: {answer.message}" if answer.message else told
    return f"Quarantined: {', '.join(answer.codes.split())}" if answer.status == "quarantined" else "Accepted"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    for unit, length in UNITS:
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def age(at: datetime) -> str:
    seconds = (datetime.now(UTC) - at).total_seconds()
    return f"{duration(seconds)} ago" if seconds >= 10 else "just now"


def share(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def figures(source: SourceFigures) -> Iterator[tuple[str, str]]:
    tables, cost = source.tables_per_page, source.cost_per_accepted_page
    yield "documents", f"{source.documents:,}"
    yield "pages", f"{source.pages:,}"
    yield "quarantined", share(source.quarantine_share)
    yield "OCR rate", share(source.ocr_rate)
    yield "tables per page", NOTHING if tables is None else f"{tables:.2f}"
    yield "review minutes", f"{source.review_minutes:,.1f}"
    yield "cost per 1,000 accepted pages", NOTHING if cost is None else f"{cost * 1000:,.4f}"
    yield "to verdict, median", duration(source.median_seconds)
    yield "to verdict, p95", duration(source.p95_seconds)

"""The ledger's rows and a reviewer's changes as text, for the terminal and the web page alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from pagegate.connectors.ledger.figures import Day, SourceFigures
from pagegate.connectors.ledger.projection import History, Row
from pagegate.lifecycle.conflicts import DONE
from pagegate.schemas.document import Correction
from pagegate.schemas.options import Reading

OUTCOMES = {
    "removed": "Taken from subscribers",
    "purged": "Taken from subscribers, and its files deleted",
    "unchanged": "Sent again unchanged",
    "superseded": "A newer version stands",
    "worse": "A replay gave a worse result, which was dropped",
}
UNITS = (("d", 86_400), ("h", 3600), ("min", 60))
NOTHING = "–"
CONTEXT = 6
"""The words and spaces that are shown on each side of a correction."""


@dataclass
class HistoryEntry:
    at: datetime
    text: str
    note: str | None = None
    verdict_id: str | None = None


def timeline(history: History) -> list[HistoryEntry]:
    """A document's verdicts, answers and actions as sentences, oldest first."""
    entries = [HistoryEntry(each.decided_at, outcome(each), None, each.id) for each in history.verdicts]
    entries += [HistoryEntry(each.decided_at, outcome(each)) for each in history.answers if each.outcome != "recorded"]
    refused = {each.request_id for each in history.answers if each.outcome == "refused"}
    for each in history.actions:
        how = "; ".join(reading(Reading(**options)) for options in each.readings)
        did = f"tried to {each.action.replace('_', ' ')}" if each.action_id in refused else DONE[each.action]
        entries.append(HistoryEntry(each.at, f"{each.actor} {did}{how and ' with '}{how}", each.note))
    return sorted(entries, key=lambda each: each.at)


def outcome(answer: Row) -> str:
    """Describes a verdict or another answer in a few words."""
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


@dataclass
class DailyShare:
    day: date
    slot: int
    """Days since the first of the plot."""
    share: float


def daily_shares(days: list[Day], part: str, whole: str, since: date) -> list[DailyShare]:
    """The ratio of two of a day's counts, for each day on which it is defined."""
    counted = ((each.day, getattr(each, part), getattr(each, whole)) for each in days)
    return [DailyShare(day, (day - since).days, some / total) for day, some, total in counted if total]


def reading(options: Reading) -> str:
    """Such as "languages ko+en, rotate 90 on page 2"."""
    given = options.model_dump(exclude_none=True, exclude={"pages"})
    if options.crop:
        _, _, width, height = options.crop
        given["crop"] = "removed" if width * height >= 1 else f"to {width * height:.0%} of the page"
    text = ", ".join(f"{name} {'+'.join(value) if isinstance(value, list) else value}" for name, value in given.items())
    text = text or "the same options"
    return f"{text} on page {', '.join(map(str, options.pages))}" if options.pages else text


def difference(correction: Correction) -> tuple[str, str, str, str]:
    """A few words before what changed, the old words, the new words, and a few words after."""
    old, new = (re.findall(r"\s+|\S+", text) for text in (correction.original or "", correction.text))
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    before, after = old[:start], old[len(old) - end :]
    return (
        "…" * (len(before) > CONTEXT) + "".join(before[-CONTEXT:]),
        "".join(old[start : len(old) - end]),
        "".join(new[start : len(new) - end]),
        "".join(after[:CONTEXT]) + "…" * (len(after) > CONTEXT),
    )


def contrast(text: str, readings: list[str]) -> list[tuple[str, bool]]:
    """Each character of a reading, with whether another reading has something else there."""
    edits = (edit for other in readings for edit in Levenshtein.editops(text, other))
    differing = {edit.src_pos for edit in edits if edit.tag != "insert"}
    return [(character, index in differing) for index, character in enumerate(text)]

"""Estimates the cost of a volume of pages from the ledger's measurements."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from pagegate.connectors.ledger.tables import MODEL_USAGE, actions, parts, verdicts
from pagegate.evaluation.report import REVIEW_MINUTES
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import Policy

PART_SECONDS = 30
"""The time to settle one withheld part, where the ledger has measured none."""

row = verdicts.c


@dataclass
class CostItem:
    item: str
    share: float
    """The share of the pages. For review it is that of the documents, and for withheld parts their number per page."""
    count: float
    seconds_each: float
    hourly: float
    fees: float = 0
    """What is not paid by the hour."""

    @property
    def hours(self) -> float:
        return self.count * self.seconds_each / 3600

    @property
    def cost(self) -> float:
        return self.hours * self.hourly + self.fees


@dataclass
class Estimate:
    lines: list[CostItem]
    measured_pages: int
    timed_reviews: int
    """0 where the minutes of review were given or assumed."""

    @property
    def cost(self) -> float:
        return sum(line.cost for line in self.lines)


def estimate(
    connection: Connection, pages: int, policy: Policy, source: str | None, review_minutes: float | None
) -> Estimate:
    chosen = [row.producer == source] if source else []

    def total(column: ColumnElement[float] | int, *where: ColumnElement[bool]) -> float:
        return float(connection.scalar(select(func.sum(column)).select_from(verdicts).where(*chosen, *where)) or 0)

    first = row.cause == "arrival"
    seen, ocr, documents = total(row.pages, first), total(row.ocr_pages, first), total(1, first)
    if not seen:
        raise PagegateError(f"The ledger has no pages{f' from {source}' if source else ''} to measure by.")
    # The ledger times documents. Those with no OCR give the native rate, and what that leaves is OCR's.
    cpu, native_pages = total(row.cpu_seconds, first), total(row.pages, first, row.ocr_pages == 0)
    native = total(row.cpu_seconds, first, row.ocr_pages == 0) / native_pages if native_pages else cpu / seen
    per_ocr_page = max(cpu - native * (seen - ocr), 0) / ocr if ocr else 0.0
    documents_chosen = select(row.document_key).where(*chosen)
    settled = (actions.c.action == "settle") & actions.c.document_key.in_(documents_chosen)
    query = select(func.count(), func.count(actions.c.review_seconds), func.sum(actions.c.review_seconds))
    settlings, timed_settlings, settling_seconds = connection.execute(query.where(settled)).one()
    open_parts = connection.scalar(select(func.count()).where(parts.c.document_key.in_(documents_chosen))) or 0
    withheld = settlings + open_parts
    per_part = (settling_seconds or 0) / timed_settlings if timed_settlings else PART_SECONDS
    reviewed = row.review_seconds > 0, row.document_key.not_in(select(actions.c.document_key).where(settled))
    timed = 0 if review_minutes is not None else int(total(1, *reviewed))
    assumed = 60 * (REVIEW_MINUTES if review_minutes is None else review_minutes)
    review = total(row.review_seconds, *reviewed) / timed if timed else assumed
    held, expected = total(1, first, row.status == "quarantined") / documents, documents * pages / seen
    sampled, prices = (1 - held) * policy.review_sample, policy.costs
    lines = [
        CostItem("native pages", 1 - ocr / seen, pages * (1 - ocr / seen), native, prices.cpu_hour),
        CostItem("pages with OCR", ocr / seen, pages * ocr / seen, per_ocr_page, prices.cpu_hour),
        CostItem("review of quarantined documents", held, expected * held, review, prices.review_hour),
        CostItem("review of the accepted sample", sampled, expected * sampled, review, prices.review_hour),
    ]
    if withheld:
        rate = withheld / seen
        lines.append(CostItem("settling withheld parts", rate, pages * rate, per_part, prices.review_hour))
    calls, input_tokens, output_tokens = (total(row[name], first) * pages / seen for name in MODEL_USAGE)
    if calls:
        share, fees = (
            total(row.pages, first, row.model_calls > 0) / seen,
            prices.of_model(calls, input_tokens, output_tokens),
        )
        lines.insert(2, CostItem("calls to a vision model", share, calls, 0, 0, fees))
    return Estimate(lines, int(seen), timed)

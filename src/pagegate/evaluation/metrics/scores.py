"""One document's counts. Every share is kept as its two parts, so that strata add up and have a sample size."""

from pydantic import Field

from pagegate.schemas.base import Model

MISSES_KEPT = 8
"""For each metric of a document."""
LONGEST_QUOTE = 160


class Miss(Model):
    metric: str
    page: int | None
    what: str


class Scores(Model):
    counts: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """What was counted, and out of how many. A metric with nothing to measure is absent."""
    misses: list[Miss] = Field(default_factory=list)

    def add(self, metric: str, counted: float, total: float = 1) -> None:
        if total:
            before = self.counts.get(metric, (0, 0))
            self.counts[metric] = before[0] + counted, before[1] + total

    def miss(self, metric: str, what: str, page: int | None = None) -> None:
        if sum(miss.metric == metric for miss in self.misses) < MISSES_KEPT:
            self.misses.append(Miss(metric=metric, page=page, what=what[:LONGEST_QUOTE]))

    def check(self, metric: str, holds: bool, what: str, page: int | None = None) -> None:
        self.add(metric, holds)
        if not holds:
            self.miss(metric, what, page)

    def value(self, metric: str) -> float | None:
        counted, total = self.counts.get(metric, (0, 0))
        return counted / total if total else None

"""Combines per-document counts into a stratum's statistic, with its sample size and 95% confidence interval."""

from collections.abc import Sequence
from math import ceil, floor, sqrt

from pagegate.schemas.base import Model

Z = 1.96
DIGITS = 6

Counts = Sequence[tuple[float, float]]
"""For each document: what was counted, and out of how many."""


class Statistic(Model):
    value: float
    low: float | None = None
    high: float | None = None
    n: int
    """The things that were counted: words, cells, pages."""
    documents: int


def share(counts: Counts) -> Statistic:
    """Returns a proportion with Wilson's interval.

    Errors cluster in documents, so the interval uses the effective sample size (Korn and Graubard).
    """
    total, documents = sum(total for _, total in counts), len(counts)
    p = sum(counted for counted, _ in counts) / total
    variance = _variance(_residuals(counts))
    n = min(total, max(documents, p * (1 - p) / variance)) if variance > 1e-18 else total
    centre, spread = p + Z**2 / (2 * n), Z * sqrt(max(p * (1 - p), 0) / n + Z**2 / (4 * n**2))
    low, high = (round((centre + side * spread) / (1 + Z**2 / n), DIGITS) for side in (-1, 1))
    return Statistic(value=round(p, DIGITS), low=max(0, low), high=min(1, high), n=round(total), documents=documents)


def correlation(counts: Counts) -> Statistic:
    """Returns a correlation and its interval, computed as a share and rescaled to run from -1 to 1."""
    figure = share([((counted + total) / 2, total) for counted, total in counts])
    stretched = {name: round(2 * getattr(figure, name) - 1, DIGITS) for name in ("value", "low", "high")}
    return figure.model_copy(update=stretched)


def rate(counts: Counts) -> Statistic:
    """Returns the mean amount per unit, with a normal interval. One document gives no interval."""
    total = sum(total for _, total in counts)
    value, spread = sum(counted for counted, _ in counts) / total, Z * sqrt(_variance(_residuals(counts)))
    low, high = (round(max(0, value + side * spread), DIGITS) if len(counts) > 1 else None for side in (-1, 1))
    return Statistic(value=round(value, DIGITS), low=low, high=high, n=round(total), documents=len(counts))


def percentile(values: Sequence[Sequence[float]], q: float) -> Statistic:
    """Returns the nearest-rank percentile of all values. An end of the interval is None if there are too few."""
    ranked = sorted(value for each in values for value in each)
    n = len(ranked)
    spread = Z * sqrt(n * q * (1 - q))
    ranks = floor(n * q - spread), ceil(n * q + spread) + 1
    low, high = (ranked[rank - 1] if 1 <= rank <= n else None for rank in ranks)
    return Statistic(value=ranked[ceil(n * q) - 1], low=low, high=high, n=n, documents=len(values))


def differs(before: Counts, after: Counts) -> bool:
    """Whether two runs over the same documents differ significantly, by a paired test."""
    gap = rate(after).value - rate(before).value
    paired = [b - a for a, b in zip(_residuals(before), _residuals(after), strict=True)]
    return len(paired) > 1 and abs(gap) > Z * sqrt(_variance(paired))


def _residuals(counts: Counts) -> list[float]:
    """Returns each document's linearised residual, from which the variance of the ratio of the sums is estimated."""
    whole = sum(total for _, total in counts)
    ratio = sum(counted for counted, _ in counts) / whole
    return [(counted - ratio * total) / whole for counted, total in counts]


def _variance(residuals: list[float]) -> float:
    n = len(residuals)
    return n / (n - 1) * sum(each**2 for each in residuals) if n > 1 else 0.0

"""Release gates: what a candidate must reach, in itself or against a baseline, in every stratum."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from pagegate.evaluation.metrics.catalog import FAMILIES, METRICS, describe
from pagegate.evaluation.report import Run
from pagegate.schemas.base import PagegateError
from pagegate.schemas.policy import Section, Texts

ROUNDING = 1e-9


def _known(metric: str) -> str:
    family, dot, _ = metric.partition(".")
    if family not in METRICS or (family in FAMILIES) != bool(dot):
        close = difflib.get_close_matches(
            metric, [f"{name}.table" if name in FAMILIES else name for name in METRICS], 1
        )
        raise ValueError("there is no such metric" + (f"; did you mean {close[0]}?" if close else ""))
    return metric


class Gate(Section):
    metric: Annotated[str, AfterValidator(_known)]
    min: float | None = None
    max: float | None = None
    worse_by: str | None = Field(default=None, pattern=r"^\d*\.?\d+ ?%?$")
    """The most that it may fall behind the baseline: a difference, or a percentage of the baseline's value."""
    strata: Texts = Field(default_factory=list)
    """Empty means each one."""

    @model_validator(mode="after")
    def _has_limit(self) -> Self:
        if self.min is None and self.max is None and self.worse_by is None:
            raise ValueError("a gate needs min, max or worse_by")
        if describe(self.metric).scale != "amount" and max(self.min or 0, self.max or 0) > 1:
            raise ValueError(f"{self.metric} is at most 1, so write 99.5% as 0.995")
        return self

    def __str__(self) -> str:
        limits = {"≥": self.min, "≤": self.max, "worse by at most": self.worse_by}
        return ", ".join(f"{words} {limit}" for words, limit in limits.items() if limit is not None)

    def holds(self, before: float | None, after: float | None) -> bool:
        """Whether the candidate's value passes the gate. A missing value, as when nothing is accepted, fails."""
        if after is None:
            return False
        if (self.min is not None and after < self.min) or (self.max is not None and after > self.max):
            return False
        if self.worse_by is None or before is None:
            return True
        allowed = float(self.worse_by.rstrip("%")) * (abs(before) / 100 if self.worse_by.endswith("%") else 1)
        return describe(self.metric).gain(before, after) >= -allowed - ROUNDING


class Gates(Section):
    gates: list[Gate] = Field(min_length=1)


NO_WORSE = {
    "0": (
        *("accepted", "rejected", "unparsed_pages", "warning_recall", "critical_tokens_accepted", "phrase_recall"),
        *("citation_round_trip", "questions", "critical_tokens_kept", "warnings_kept", "whole_pages"),
    ),
    "0.005": ("token_recall", "token_precision", "cer", "heading_recall", "order_adjacent", "teds", "binding"),
    "0.01": ("words_kept", "bindings_kept"),
}
"""The gates that apply when no file is given, by how much worse each metric may get."""


def default_gates(baseline: Run) -> list[Gate]:
    gates = (Gate(metric=metric, worse_by=allowed) for allowed, metrics in NO_WORSE.items() for metric in metrics)
    return [gate for gate in gates if any(baseline.figure(stratum, gate.metric) for stratum in baseline.strata)]


@dataclass
class Check:
    gate: Gate
    stratum: str | None
    """Null for a gate that had nothing to measure anywhere. That is a miss: it would guard nothing."""
    before: float | None
    after: float | None
    holds: bool


def check(gates: list[Gate], baseline: Run, candidate: Run) -> Iterator[Check]:
    for name, stratum in baseline.strata.items():
        if name not in candidate.strata or candidate.strata[name].gold != stratum.gold:
            raise PagegateError(
                f"The two runs were not scored on the same gold for {name}, so their figures cannot be compared. "
                "Score the baseline's results again with `pagegate eval --results`."
            )
    for gate in gates:
        if unknown := set(gate.strata) - set(candidate.strata):
            raise PagegateError(f"The gate on {gate.metric} names the stratum {min(unknown)}, which the runs lack.")
        measured = False
        for name in gate.strata or candidate.strata:
            before, after = (f.value if (f := run.figure(name, gate.metric)) else None for run in (baseline, candidate))
            if before is not None or after is not None:
                measured = True
                yield Check(gate, name, before, after, gate.holds(before, after))
        if not measured:
            yield Check(gate, None, None, None, False)

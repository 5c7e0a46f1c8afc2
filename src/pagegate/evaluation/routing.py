"""Proposes, for each source, which of two runs to use, from the differences measured on its documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import yaml

from pagegate.evaluation import figures
from pagegate.evaluation.gates import NO_WORSE, Check
from pagegate.evaluation.metrics.catalog import describe
from pagegate.evaluation.report import SOURCE, Run, show

LEAST_GAP = 0.002
"""A smaller change in a share is not reported as one."""
LEAST_SAVING = 0.2
"""Of the cost. Timings wander by less than this from run to run."""
COST = "cost_per_1000_pages"
REVIEW_AFTER = timedelta(days=180)


@dataclass
class Gap:
    stratum: str
    metric: str
    before: float
    after: float
    clear: bool
    """It is more than the choice of documents could explain."""

    @property
    def better(self) -> bool:
        return describe(self.metric).gain(self.before, self.after) > 0

    def __str__(self) -> str:
        return f"{self.metric} {show(self.metric, self.before)} → {show(self.metric, self.after)}"


@dataclass
class Proposal:
    source: str
    choice: str
    why: str
    route: dict[str, Any] | None
    """Null where the run does not say how it was made."""


def gaps(baseline: Run, candidate: Run, stratum: str) -> Iterator[Gap]:
    for metric in (*(metric for metrics in NO_WORSE.values() for metric in metrics), COST):
        before, after = baseline.figure(stratum, metric), candidate.figure(stratum, metric)
        if before and after:
            least = LEAST_SAVING * max(before.value, after.value) if metric == COST else LEAST_GAP
            if abs(after.value - before.value) > least:
                yield Gap(
                    stratum, metric, before.value, after.value, _is_significant(baseline, candidate, stratum, metric)
                )


def _is_significant(baseline: Run, candidate: Run, stratum: str, metric: str) -> bool:
    before, after = (
        {(d.name, d.gold): d.counts[metric] for d in run.documents if stratum in d.strata and metric in d.counts}
        for run in (baseline, candidate)
    )
    both = [key for key in before if key in after]
    return bool(both) and figures.differs([before[key] for key in both], [after[key] for key in both])


def propose(baseline: Run, candidate: Run, checks: list[Check]) -> Iterator[Proposal]:
    """Proposes the candidate if it passes the source's gates, is worse on nothing, and is better or clearly cheaper."""
    for stratum in (name for name in baseline.strata if name.startswith(SOURCE)):
        found = list(gaps(baseline, candidate, stratum))
        missed = [check.gate.metric for check in checks if check.stratum == stratum and not check.holds]
        losses = [gap for gap in found if not gap.better and gap.metric != COST]
        gains = [gap for gap in found if gap.better and (gap.clear or gap.metric != COST)]
        if losses:
            run, why = baseline, f"the candidate is worse: {_listed(losses)}"
        elif missed:
            run, why = baseline, f"the candidate misses the gate on {', '.join(missed)}"
        elif gains:
            run, why = candidate, f"it is better: {_listed(gains)}"
        else:
            run, why = baseline, "no gap in the candidate's favour was measured"
        source = stratum.removeprefix(SOURCE)
        yield Proposal(source, "baseline" if run is baseline else "candidate", why, run.routes.get(source))


def _listed(some: list[Gap]) -> str:
    chance = "" if any(gap.clear for gap in some) else " (within chance: write gold for more documents)"
    return ", ".join(map(str, some[:3])) + (f" and {len(some) - 3} more" if len(some) > 3 else "") + chance


def as_policy(proposals: list[Proposal], today: date) -> str:
    """Returns the `sources` section of a policy file. Empty if no route is known."""
    sources = {each.source: {**each.route, "review_by": str(today + REVIEW_AFTER)} for each in proposals if each.route}
    return yaml.safe_dump({"sources": sources}, allow_unicode=True, sort_keys=False) if sources else ""

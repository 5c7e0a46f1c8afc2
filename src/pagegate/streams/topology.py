"""The pipeline as one table, which both runtimes, topic creation, the chart and the docs read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pagegate.schemas.document import ElementType
from pagegate.schemas.page import PageContent

ARRIVED = "documents.arrived"
ACCEPTED = "documents.accepted"
QUARANTINED = "documents.quarantined"
SKIPPED = "documents.skipped"
VERDICTS = (ACCEPTED, QUARANTINED, SKIPPED)
"""Every arrival gets one answer, on one of these."""
ACTIONS = "documents.actions"
REQUESTS = "documents.requests"
"""Where producers hear that a better original is wanted."""
RERUN = "documents.rerun"
JOIN_STATE = "state.reconcile"
STALLS = "state.stalls"
"""Where a worker reports that it is paused, for `status` and `doctor`."""
BULK = ".bulk"
"""Ends the name of a page stage's second topic, for work that should not hold up short live documents."""

REQUEST_BYTES = 64 << 10
"""The limit on an arrival or an action, whose fields travel on in every later event."""

CHECKPOINTS = {"layout": "before_layout", "reconcile": "before_reconcile"}
"""The stages whose input is stored for a replay to start from, and its name among a page's artifacts."""


@dataclass(frozen=True)
class Stage:
    name: str
    """Also its folder in `processors`, its function there, and its consumer group after the prefix."""
    topic: str
    """What it reads, after the prefix."""
    unit: Literal["document", "page"]
    """What one piece of its work is."""
    wants: Callable[[PageContent], bool] = lambda page: True
    """Whether a page that has come this far stops here."""
    also_reads: tuple[str, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.topic, *self.also_reads, *([self.topic + BULK] if self.unit == "page" else [])


STAGES = {
    stage.name: stage
    for stage in (
        Stage("classify", ARRIVED, "document", also_reads=(RERUN,)),
        Stage("extract", "pages.extract", "page"),
        Stage("ocr", "pages.ocr", "page", lambda page: bool(page.ocr_requests)),
        Stage("layout", "pages.layout", "page"),
        Stage("tables", "pages.tables", "page", lambda page: any(b.type is ElementType.TABLE for b in page.blocks)),
        Stage("reconcile", "pages.reconcile", "document"),
        Stage("gate", "documents.gate", "document", also_reads=(ACTIONS,)),
    )
}

_ONE_CLOCK = {"message.timestamp.type": "LogAppendTime"}
TOPICS: dict[str, dict[str, str]] = {
    **{topic: {} for stage in STAGES.values() for topic in stage.inputs},
    **{topic: {} for topic in (*VERDICTS, REQUESTS)},
    # Each document's last event is kept for good, so a new or late subscriber ends with exactly what is published.
    # The lag bounds how long replaced and purged text stays in the log.
    ACCEPTED: {"cleanup.policy": "compact", "max.compaction.lag.ms": "3600000"},
    # Versions and withdrawals are ranked by these timestamps, which therefore cannot be left to producers' clocks.
    ARRIVED: _ONE_CLOCK,
    ACTIONS: _ONE_CLOCK,
    # Short segments are compacted soon, which keeps a restore short.
    JOIN_STATE: {"cleanup.policy": "compact", "segment.ms": "600000", "delete.retention.ms": "3600000"},
    STALLS: {"retention.ms": "86400000"},
}
"""Every topic, with the configuration that it needs beyond the broker's."""


def next_stage(done: str, page: PageContent) -> Stage:
    """Where a page goes after the stage `done`. The last stop of every page is reconcile."""
    names = list(STAGES)
    later = (STAGES[name] for name in names[names.index(done) + 1 :])
    return next(stage for stage in later if stage.unit == "document" or (not page.failed and stage.wants(page)))

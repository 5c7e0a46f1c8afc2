"""The pipeline as one table, which both runtimes, topic creation, the chart and the docs read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pagegate.schemas.document import ElementType
from pagegate.schemas.page import PageContent

ARRIVED = "documents.arrived"
ACCEPTED = "documents.accepted"
QUARANTINED = "documents.quarantined"
ACTIONS = "documents.actions"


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


STAGES = {
    stage.name: stage
    for stage in (
        Stage("classify", ARRIVED, "document"),
        Stage("extract", "pages.extract", "page"),
        Stage("ocr", "pages.ocr", "page", lambda page: bool(page.ocr_requests)),
        Stage("layout", "pages.layout", "page"),
        Stage("tables", "pages.tables", "page", lambda page: any(b.type is ElementType.TABLE for b in page.blocks)),
        Stage("reconcile", "pages.reconcile", "document"),
        Stage("gate", "documents.gate", "document"),
    )
}


def next_stage(done: str, page: PageContent) -> Stage:
    """Where a page goes after the stage `done`. The last stop of every page is reconcile."""
    names = list(STAGES)
    later = (STAGES[name] for name in names[names.index(done) + 1 :])
    return next(stage for stage in later if stage.unit == "document" or (not page.failed and stage.wants(page)))

"""The one way to the accepted topic. A rule is a function that yields reasons; docs/gate.md describes each."""

from collections import Counter
from collections.abc import Iterator

from pagegate.processors.contract import Context
from pagegate.processors.gate import boxes, demands, grids, order, pages, shape, text
from pagegate.processors.gate.view import page_views
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason, ReasonCode

PAGE_RULES = (
    pages.inked_but_empty,
    pages.print_is_covered,
    text.conserved,
    text.overprinted,
    text.legible,
    text.agrees_with_image,
    boxes.on_page,
    boxes.on_ink,
    order.follows_columns,
)
REASONS_PER_CODE = 50
"""A fault on every page of a long document is told this often, and no more."""


def gate(document: Document, job: Job, context: Context) -> None:
    told: Counter[ReasonCode] = Counter()
    for reason in list(_faults(document, job, context.policy)):
        told[reason.code] += 1
        if told[reason.code] <= REASONS_PER_CODE:
            document.reasons.append(reason)
    document.status = "quarantined" if document.reasons else "accepted"


def _faults(document: Document, job: Job, policy: Policy) -> Iterator[Reason]:
    """What the earlier stages have not reported already."""
    if job.problems:
        return
    limits = policy.limits(document.metadata)
    yield from demands.of_metadata(document, job, policy)
    yield from pages.all_present(document, job)
    if violations := list(shape.well_formed(document)):
        yield from violations
        return  # The other rules rely on the format.
    reported = {reason.page for reason in document.reasons}
    views = [view for view in page_views(document) if view.number not in reported]
    for view in views:
        for rule in PAGE_RULES:
            yield from rule(view, limits)
    yield from text.sure_tokens(views, limits)
    yield from order.unbroken_chain(document)
    yield from grids.sound_tables(document, limits)
    if not document.reasons:
        yield from pages.not_all_blank(document)
        yield from demands.of_content(document, limits)
        yield from demands.of_language(views, limits)
        yield from demands.like_last_run(document.fingerprint, job.previous, limits)

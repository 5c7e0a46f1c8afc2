"""The one way to the accepted topic. docs/gate.md describes each rule.

A rule about the whole document yields reasons, and any of them quarantines it. A rule about a page yields doubts. Each
doubt withholds the smallest part that it is about, unless those parts come to more than the policy allows.
"""

from collections import Counter
from collections.abc import Iterator

from pagegate.processors.contract import Context
from pagegate.processors.gate import boxes, grids, integrity, order, pages, requirements, text
from pagegate.processors.gate.generated import admit_generated
from pagegate.processors.gate.placing import place, withheld_share
from pagegate.processors.gate.view import Doubt, PageView, page_views
from pagegate.processors.gate.withholding import drop_scraps, withhold
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Limits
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
    document.status = "quarantined"
    if job.problems:
        return
    limits = context.policy.limits(document.metadata)
    whole = [reason for reason in document.reasons if reason.page is None]
    whole += requirements.of_metadata(document, job, context.policy)
    doubts = [Doubt(reason) for reason in (*document.reasons, *pages.all_present(document, job)) if reason.page]
    if violations := list(integrity.well_formed(document)):  # The other rules rely on the format.
        document.reasons = _abridged([*whole, *(doubt.reason for doubt in doubts), *violations])
        return

    views = {view.number: view for view in page_views(document)}
    condemned = {doubt.reason.page for doubt in doubts if doubt.reason.region is None}
    judged = [view for number, view in views.items() if number not in condemned]
    doubts += _doubts(document, judged, limits)
    whole += order.unbroken_chain(document)
    placement = place(document, doubts, views)
    drop_scraps(document, placement.scraps)
    admit_generated(document, placement.parts, context.policy.critical_tokens)

    share = withheld_share(placement.parts, views)
    too_much = bool(placement.parts) and (not limits.max_withheld or round(share, 6) > limits.max_withheld)
    if not too_much:
        whole += pages.not_all_blank(document)
        whole += requirements.of_content(document, limits)
        whole += requirements.of_language(judged, limits)
        whole += requirements.like_last_run(document.fingerprint, job.previous, limits)
    if whole or too_much:
        document.reasons = _abridged([*whole, *placement.reasons])
    else:
        document.status, document.reasons = "accepted", []
        withhold(document, placement.parts)


def _doubts(document: Document, views: list[PageView], limits: Limits) -> Iterator[Doubt]:
    for view in views:
        for rule in PAGE_RULES:
            yield from rule(view, limits)
    yield from text.sure_tokens(views, limits)
    yield from grids.sound_tables(document, limits)


def _abridged(reasons: list[Reason]) -> list[Reason]:
    told: Counter[ReasonCode] = Counter()
    kept = []
    for reason in reasons:
        told[reason.code] += 1
        if told[reason.code] <= REASONS_PER_CODE:
            kept.append(reason)
    return kept

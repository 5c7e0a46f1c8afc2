"""The one way to the accepted topic. docs/gate.md describes each rule.

A rule about the whole document yields reasons, and any of them quarantines it. A rule about a page yields doubts. Each
doubt withholds the smallest part that it is about, unless those parts come to more than the policy allows.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pagegate.processors.contract import Context
from pagegate.processors.formats.media import has_pages
from pagegate.processors.gate import boxes, census, grids, integrity, missed_tables, order, pages, requirements, text
from pagegate.processors.gate.generated import admit_generated
from pagegate.processors.gate.placing import place, withheld_share
from pagegate.processors.gate.view import Doubt, PageView, page_views
from pagegate.processors.gate.withholding import drop_scraps, withhold
from pagegate.schemas.document import Document, Withheld
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Limits, Policy
from pagegate.schemas.reasons import Reason, ReasonCode

PAGE_RULES = (
    pages.inked_but_empty,
    pages.print_is_covered,
    text.conserved,
    text.labels_are_printed,
    text.overprinted,
    text.legible,
    text.agrees_with_image,
    boxes.on_page,
    boxes.on_ink,
    order.follows_columns,
    missed_tables.values_have_labels,
    missed_tables.rows_are_kept,
)
"""These need pages as their evidence: ink, and boxes."""
CENSUS_RULES = (census.accounted_for, census.decoded_whole, census.headed_tables)
"""These need the census of a file without pages. The other rules need only the elements."""
REASONS_PER_CODE = 50
"""A fault on every page of a long document is told this often, and no more."""


@dataclass
class Findings:
    """What the rules for one kind of evidence found."""

    whole: list[Reason] = field(default_factory=list)
    parts: list[Withheld] = field(default_factory=list)
    share: float = 0.0
    """How much of the document the parts are."""
    reasons: list[Reason] = field(default_factory=list)
    """Those behind the parts, for a document that is quarantined after all."""
    passages: Iterable[tuple[int | None, str]] = ()
    """The searchable text in stretches, each with its page."""


def gate(document: Document, job: Job, context: Context) -> None:
    document.status = "quarantined"
    if job.problems:
        return
    limits, paginated = context.policy.limits(document.metadata), document.census is None
    whole = [reason for reason in document.reasons if reason.page is None]
    if whole and paginated and not has_pages(job.media_type):  # Its backend refused it, so there is no evidence.
        return
    whole += requirements.of_metadata(document, job, context.policy)
    earlier = [*document.reasons, *(pages.all_present(document, job) if paginated else ())]
    doubts = [Doubt(reason) for reason in earlier if reason.page]
    if violations := list(integrity.well_formed(document)):  # The other rules rely on the format.
        document.reasons, document.withheld = _abridged([*whole, *(doubt.reason for doubt in doubts), *violations]), []
        return

    whole += order.unbroken_chain(document)
    found = _by_pages(document, doubts, context.policy) if paginated else _by_census(document, limits)
    whole += found.whole
    too_much = bool(found.parts) and (not limits.max_withheld or round(found.share, 6) > limits.max_withheld)
    if not too_much:
        whole += pages.not_all_blank(document) if paginated else () if whole else census.not_empty(document)
        whole += requirements.of_content(document, limits)
        whole += requirements.of_language(found.passages, limits)
        whole += requirements.like_last_run(document.fingerprint, job.previous, limits)
    if whole or too_much:
        document.reasons, document.withheld = _abridged([*whole, *found.reasons]), []
    else:
        document.status, document.reasons = "accepted", []
        withhold(document, found.parts)


def _by_pages(document: Document, doubts: list[Doubt], policy: Policy) -> Findings:
    views = {view.number: view for view in page_views(document)}
    condemned = {doubt.reason.page for doubt in doubts if doubt.reason.region is None}
    judged = [view for number, view in views.items() if number not in condemned]
    placement = place(document, [*doubts, *_doubts(document, judged, policy.limits(document.metadata))], views)
    drop_scraps(document, placement.scraps)
    admit_generated(document, placement.parts, policy.critical_tokens)
    passages = (
        (view.number, " ".join(each.text for each in view.fragments if each.element.searchable)) for view in judged
    )
    return Findings([], placement.parts, withheld_share(placement.parts, views), placement.reasons, passages)


def _by_census(document: Document, limits: Limits) -> Findings:
    """Judges a file without pages. Its withheld parts come from its pictures, which reconcile has checked as pages."""
    whole = [reason for rule in CENSUS_RULES for reason in rule(document, limits)]
    reasons = [Reason(code=part.code, message=part.message) for part in document.withheld]
    return Findings(whole, document.withheld, census.withheld_share(document), reasons, census.passages(document))


def _doubts(document: Document, views: list[PageView], limits: Limits) -> Iterator[Doubt]:
    for view in views:
        for rule in PAGE_RULES:
            yield from rule(view, limits)
        view.release_runs()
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

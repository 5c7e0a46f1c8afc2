"""The metrics. `catalog` names them all; each other module measures one group."""

from pagegate.evaluation.gold import Gold
from pagegate.evaluation.metrics import order, questions, regions, tables, text
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.sentences import find_sentences
from pagegate.evaluation.output import Output
from pagegate.exports.context import parts_of
from pagegate.schemas.document import Document, ElementType, PageType


def score(gold: Gold, output: Output) -> Scores:
    """Scores a document's output against its gold.

    The text is scored whatever the verdict, which has its own metrics.
    """
    scores, document = Scores(), output.document
    if gold.content.must_be_rejected:
        if document:
            codes = [reason.code for reason in document.reasons if document.status == "quarantined"]
            rejected = any(code.startswith(gold.content.reason or "") for code in codes)
            scores.check("rejected", rejected, f"{document.status} {' '.join(codes)}")
        return scores
    passages = output.on_pages(gold.full_pages)
    sentences = find_sentences(gold, passages)
    text.score_named(scores, gold, output)
    text.score_critical(scores, gold, output)
    if gold.content.elements:
        text.score_words(scores, gold, passages, sentences, exact=gold.complete or document is not None)
    order.score_order(scores, sentences)
    tables.score_tables(scores, gold, output)
    questions.score_questions(scores, gold, output)
    if document:
        score_verdict(scores, document, gold.content.pages, {place.page for e in gold.body for place in e.places})
        text.score_ocr_confidence(scores, gold, document)
        regions.score_classes(scores, gold, document)
        regions.score_citations(scores, gold, output.unmasked or document, sentences)
    return scores


def score_verdict(scores: Scores, document: Document, pages: int | None, inked: set[int]) -> None:
    """Scores the verdict and page coverage. `pages` and `inked` are the gold's page count and non-blank pages."""
    reason = document.reasons[0] if document.reasons else None
    why = f"{reason.code}: {reason.message}" if reason else "there is no result"
    scores.check("accepted", document.status == "accepted", why, reason.page if reason else None)
    doubted = {part.page: part for part in document.withheld}
    count = max(len(document.pages), 1)
    scores.add("whole_pages", count - len(doubted) if document.status == "accepted" else 0, count)
    for page, part in doubted.items():
        scores.miss("whole_pages", f"{part.code}: {part.message}", page)
    if pages:
        scores.check("page_count", len(document.pages) == pages, f"{len(document.pages)} pages for {pages}")
    read = {part.page for element in document.elements for part in parts_of(element)}
    read |= {page.page for page in document.pages if page.page_type == PageType.BLANK} - inked
    for number in range(1, (pages or max(document.source.page_count, *inked, 1)) + 1):
        scores.add("unparsed_pages", number not in read)
        if number not in read:
            scores.miss("unparsed_pages", "nothing was read", number)


def score_kept(baseline: Output, output: Output) -> Scores:
    """Scores an output against a baseline where there is no gold. This shows what changed, not which is right."""
    scores = Scores()
    if output.document:
        score_verdict(scores, output.document, None, set())
    if baseline.document and baseline.document.status == "accepted":
        for metric, count in (("words_kept", text.words), ("critical_tokens_kept", text.critical_tokens)):
            before, after = (count(passage.text for passage in each.passages) for each in (baseline, output))
            scores.add(metric, (before & after).total(), before.total())
            if lost := before - after:
                scores.miss(metric, ", ".join(lost))
        warnings = [passage.element for passage in baseline.passages if passage.type == ElementType.WARNING]
        text.score_warnings(scores, "warnings_kept", [(each.text, each.page) for each in warnings if each], output)
        tables.score_binding(scores, "bindings_kept", baseline.grids, output.grids)
    return scores

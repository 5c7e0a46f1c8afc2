"""The pages, joined into one document."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from pagegate.processors.contract import Context
from pagegate.processors.formats.media import has_pages
from pagegate.processors.formats.members import unpack_members
from pagegate.processors.reconcile.bookmarks import Bookmark
from pagegate.processors.reconcile.elements import build_elements, final_text
from pagegate.processors.reconcile.empty import empty_document
from pagegate.processors.reconcile.flow import join_continued
from pagegate.processors.reconcile.furniture import printed_labels, settle_furniture
from pagegate.processors.reconcile.language import language_of
from pagegate.processors.reconcile.marks import Aside, put_boxes_first, take_asides, with_asides
from pagegate.processors.reconcile.model import Draft, drafts_of
from pagegate.processors.reconcile.outline import nest_lists, settle_headings
from pagegate.processors.reconcile.page_labels import label_pages
from pagegate.processors.reconcile.relations import relate
from pagegate.processors.reconcile.word_file import WordFile
from pagegate.processors.source import PDF
from pagegate.processors.text import vocabulary_of
from pagegate.schemas.document import Document, ElementType, Fingerprint, Page
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent

LONG_DOCUMENT = 400
"""Pages. A longer document is joined in a way that takes 3 ms more for each, and a third of the memory."""


def reconcile(pages: Iterable[PageContent], job: Job, context: Context) -> Document:
    """Consumes the pages. Give those of a long document one at a time, so that memory never holds them all."""
    if job.problems or has_pages(job.media_type):
        document = _join_pages(pages, job, context)
    else:
        from pagegate.processors.formats.assembly import assemble

        assemble(document := empty_document(job, context.policy), list(pages), job, context, _join_pages)
        document.printed_labels = printed_labels(each for each in document.elements if each.role != "navigation")
        _describe(document)
    if job.members:
        unpack_members(document, job, context)
    return document


def _join_pages(pages: Iterable[PageContent], job: Job, context: Context) -> Document:
    document = empty_document(job, context.policy)
    if len(job.page_numbers) <= LONG_DOCUMENT:
        document.elements = list(build_elements(_drafts(document, pages, job, context)))
    else:
        with closing(WordFile()) as words:
            for element in build_elements(_drafts(document, pages, job, context, words)):
                element.intern(words.interner)
                document.elements.append(element)
    label_pages(document.pages, document.elements)
    _describe(document)
    return document


def _drafts(
    document: Document, pages: Iterable[PageContent], job: Job, context: Context, words: WordFile | None = None
) -> list[Draft]:
    """Adds the pages to the document, and returns the finished drafts of its elements."""
    drafts, asides, bookmarked = list[Draft](), list[Aside](), False
    for page in pages:
        document.reasons += page.problems
        document.revisions.models |= page.models
        if page.failed:
            continue
        document.pages.append(_page(page))
        asides += take_asides(page, drafts[-1].block if drafts else None)
        put_boxes_first(page)
        bookmarked = page.bookmarked
        drafts += (new := drafts_of([page], job.sha256))
        if words:
            words.take(page, new)

    settle_furniture(drafts, len(document.pages))
    drafts = settle_headings(drafts, _bookmarks(job, context) if drafts and bookmarked else [])
    drafts = join_continued(drafts)
    nest_lists(drafts)
    vocabulary = vocabulary_of(line for draft in drafts for line in draft.lines)
    for draft in drafts:
        draft.text = final_text(draft, vocabulary)
    relate(drafts)
    document.printed_labels = printed_labels(drafts)
    return with_asides(drafts, asides, job.sha256)


def _describe(document: Document) -> None:
    document.language = language_of([element.text for element in document.elements if element.searchable])
    document.fingerprint = _fingerprint(document)


def _bookmarks(job: Job, context: Context) -> list[Bookmark]:
    return context.source(job).document.get_toc() if job.media_type == PDF else []


def _page(page: PageContent) -> Page:
    return Page(
        page=page.number,
        label=page.label,
        page_type=page.page_type,
        width=page.width,
        height=page.height,
        rotation=page.rotation,
        render=page.render,
        trace=page.trace,
    )


def _fingerprint(document: Document) -> Fingerprint:
    counts = Counter(element.type for element in document.elements)
    return Fingerprint(
        pages=len(document.pages),
        headings=counts[ElementType.TITLE] + counts[ElementType.HEADING],
        tables=counts[ElementType.TABLE],
        paragraphs=counts[ElementType.PARAGRAPH],
        characters=sum(len(element.text) for element in document.elements if element.searchable),
    )

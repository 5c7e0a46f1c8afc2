"""Adds the OCR text of embedded pictures to a document. Each picture is reconciled and gated as a one-page document."""

import hashlib
from collections.abc import Callable
from functools import cached_property

from pagegate.processors.contract import Context
from pagegate.processors.formats import media
from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.metafiles import metafile_labels
from pagegate.processors.gate import gate
from pagegate.processors.gate.masking import unmask
from pagegate.processors.gate.view import letters, tokens_of
from pagegate.processors.gate.withholding import UNSEEN
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import (
    FURNITURE,
    HEADINGS,
    NO_BOX,
    Cell,
    Document,
    Element,
    ElementType,
    TextSpan,
    Withheld,
)
from pagegate.schemas.events import Job
from pagegate.schemas.keys import artifact_key
from pagegate.schemas.locator import NO_PAGE, Locator
from pagegate.schemas.options import Metadata
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Limits, Policy
from pagegate.schemas.reasons import Reason, ReasonCode

JoinPages = Callable[[list[PageContent], Job, Context], Document]

SUFFIXES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif"}
"""The pictures that any browser shows, which are kept as their figure's crop."""
PROSE_WORDS = 12
"""A picture with a table, or a block of this many words, is a scan of text. In any other the words are labels."""
LEGIBLE_LETTERS = 60
"""OCR finds fewer spurious letters than this in a photograph, so more mean that the picture holds text."""
MAX_DOUBTFUL_SHARE = 0.1
"""With more of its text in doubt, nothing of a picture is published: a scan is withheld, and labels are dropped."""
PAGE_LIMITS = {name for name in Limits.model_fields if name.startswith(("max_", "min_ocr"))}


class PictureReader:
    def __init__(
        self,
        document: Document,
        backend: Declarative,
        pages: list[PageContent],
        job: Job,
        context: Context,
        join: JoinPages,
    ) -> None:
        self._document, self._backend, self._job, self._context, self._join = document, backend, job, context, join
        self._unread = {backend.readable_pictures[page.number - 1]: page for page in pages}
        self._crops: dict[str, BlobRef | None] = {}

    @cached_property
    def _page_context(self) -> Context:
        """A context with the policy's per-page limits and without its whole-document requirements."""
        limits = self._backend.limits.model_dump(include=PAGE_LIMITS) | {"max_withheld": 1}
        policy = Policy.model_validate({"limits": limits})
        policy.critical_tokens = self._context.policy.critical_tokens
        return Context(self._context.store, policy)

    def fill(self, figure: Element, name: str) -> list[Element]:
        """Stores a figure's picture and sets its labels. If the picture is a scan of text, returns its elements.

        A repeated picture, such as a logo, is read only where it first appears.
        """
        assert figure.figure and figure.locator
        is_new = name not in self._crops
        figure.figure.crop = self._store_crop(name)
        if (page := self._unread.pop(name, None)) is None:
            if is_new and (labels := metafile_labels(self._backend.picture(name))):
                figure.text, figure.figure.labels = clean("\n".join(labels)), labels
                figure.searchable = any(map(str.isalnum, figure.text))
            return []
        place = figure.locator.model_copy(update={"picture": page.number})
        read = self._reconcile_and_gate(page)
        doubts = [*read.reasons, *(part for part in read.withheld if part.scope == "page")]
        elements = [element for element in read.elements if element.text or element.role == "gap"]
        reading = "\n".join(element.text for element in elements).strip()
        has_prose = any(not (each.figure or each.table) and len(each.text.split()) >= PROSE_WORDS for each in elements)
        unsure = sum(len(part.reading) for part in read.withheld) > MAX_DOUBTFUL_SHARE * len(reading)
        if doubts or unsure:
            if has_prose or (doubts and _is_unread_text(doubts[0], reading)):
                self._withhold_whole(figure, place, [*doubts, *read.withheld][0], reading)
            return []
        figure.locator = place
        for element in elements:
            _detach(element, place)
        if has_prose or any(element.table for element in elements):
            self._document.withheld += [_without_page(part, place) for part in read.withheld]
            return elements
        _label(figure, elements, read.withheld)
        _describe(figure, read.elements)
        return []

    def _store_crop(self, name: str) -> BlobRef | None:
        if name not in self._crops:
            data, self._crops[name] = self._backend.picture(name), None
            if suffix := next((suffix for start, suffix in SUFFIXES.items() if data.startswith(start)), None):
                key = artifact_key(
                    self._job.document_version_id, f"crops/{hashlib.sha256(data).hexdigest()[:16]}.{suffix}"
                )
                self._crops[name] = self._context.store.put(key, data)
        return self._crops[name]

    def _reconcile_and_gate(self, page: PageContent) -> Document:
        number, page.number = page.number, 1
        page.problems = [reason.model_copy(update={"page": 1}) for reason in page.problems]
        arrival = self._job.arrival.model_copy(update={"metadata": Metadata()})
        job = Job(
            arrival=arrival,
            document_version_id="",
            sha256=f"{self._job.sha256}/{number}",
            media_type=media.PNG,
            page_count=1,
        )
        read = self._join([page], job, self._page_context)
        gate(read, job, self._page_context)
        unmask(read)
        self._document.revisions.models |= read.revisions.models
        if not page.failed:
            self._document.pictures.append(read.pages[0].model_copy(update={"page": number}))
        return read

    def _withhold_whole(self, figure: Element, place: Locator, doubt: Reason, reading: str) -> None:
        figure.text, figure.locator, figure.searchable, name = reading, place, bool(reading), figure.element_id
        part = Withheld(
            code=doubt.code, message=doubt.message, withheld_id=name, scope="element", element_id=name, reading=reading
        )
        self._document.withheld.append(_without_page(part, place))


def _is_unread_text(doubt: Reason, reading: str) -> bool:
    """Whether the picture failed or holds illegible text. A photograph or drawing without words is no fault."""
    is_blurred = doubt.code is ReasonCode.UNREADABLE_TEXT and not reading
    return (
        is_blurred or doubt.code in UNSEEN | {ReasonCode.UNSUPPORTED_SCRIPT} or len(letters(reading)) >= LEGIBLE_LETTERS
    )


def _detach(element: Element, place: Locator) -> None:
    """Removes the element's boxes, which refer to the picture, and turns headings and furniture into paragraphs."""
    element.locator, element.parts, element.explanation = place, [], None
    element.relations = []
    placed: list[Element | TextSpan | Cell] = [
        element,
        *element.text_spans,
        *(element.table.cells if element.table else ()),
    ]
    for each in placed:
        each.page, each.bbox = NO_PAGE, NO_BOX
    if element.type in HEADINGS or element.type in FURNITURE:
        element.type, element.role, element.level = ElementType.PARAGRAPH, None, None
        element.searchable = any(map(str.isalnum, element.text))


def _without_page(part: Withheld, place: Locator) -> Withheld:
    return part.model_copy(update={"page": NO_PAGE, "region": None, "message": f"In {place}: {part.message}"})


def _label(figure: Element, elements: list[Element], doubtful: list[Withheld]) -> None:
    """Sets the figure's labels from the OCR text. Doubtful labels are dropped without review, as on a page."""
    assert figure.figure
    doubted = {part.element_id for part in doubtful}
    sure = [element for element in elements if element.searchable and element.element_id not in doubted]
    if not any(len(token) > 1 for element in sure for token in tokens_of(element.text)):
        sure = []  # Lone letters are what OCR makes of any texture.
    figure.text = "\n".join(element.text for element in sure)
    figure.figure.labels, figure.searchable = figure.text.splitlines(), bool(sure)
    figure.text_spans = [span for element in sure for span in element.text_spans]
    figure.generated_by = next((element.generated_by for element in sure if element.generated_by), None)
    figure.confidence.text = min((e.confidence.text for e in sure if e.confidence.text is not None), default=None)


def _describe(figure: Element, elements: list[Element]) -> None:
    """Copies the vision model's descriptions of figures inside the picture to the picture's own figure."""
    if figure.figure and (found := [each.figure for each in elements if each.figure and each.figure.description]):
        figure.figure.description = " ".join(each.description or "" for each in found)
        figure.figure.description_status, figure.figure.generated_by = "generated", found[0].generated_by

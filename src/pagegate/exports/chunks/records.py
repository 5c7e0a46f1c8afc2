"""From a draft to the record that an index stores: its text, its places on the page, and what is withheld in it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from string import ascii_uppercase, digits

from pagegate.exports.chunks.budget import BREAK
from pagegate.exports.chunks.model import ChunkDraft, Passage
from pagegate.exports.chunks.pieces import text_of
from pagegate.exports.context import parts_of
from pagegate.schemas.chunk import Chunk, Gap, Picture, Region, Tier
from pagegate.schemas.document import WITHHELD, BBox, Cell, Document, Element, Part, Withheld
from pagegate.schemas.locator import Locator

SURE, DOUBTFUL = 0.9, 0.5
"""Confidences that divide the tiers."""


class Records:
    def __init__(self, document: Document, title: str) -> None:
        self._document, self._title = document, title
        self._labels = {page.page: page.label for page in document.pages}
        self._provenance = {element.element_id: _provenance(element) for element in document.elements}
        self._withheld: dict[str | int | None, list[Withheld]] = defaultdict(list)
        for part in document.withheld:
            self._withheld[part.page if part.scope == "page" else part.cell_id or part.element_id].append(part)

    def chunk(self, draft: ChunkDraft, number: int, headline: str) -> Chunk:
        document = self._document
        passages = sorted(draft.passages, key=lambda passage: passage.role == "footnote")
        own = [passage for passage in passages if passage.role == "body"]
        body = _join(own)
        elements = {passage.element.element_id: passage.element for passage in (*own, *passages)}
        boxes = list(_regions(passages))
        pages = sorted({box.page for box in boxes if box.role == "body"})
        rows = [passage for passage in own if passage.cells and not passage.is_header]
        provenance = [self._provenance[passage.element.element_id] for passage in passages if passage.text]
        sources = set().union(*(sources for sources, _ in provenance))
        return Chunk(
            chunk_id=hashlib.sha256(f"{document.document_version_id}\0{number}\0{body}".encode()).hexdigest()[:32],
            kind="table_row" if rows else "text",
            text=BREAK.join(filter(None, [headline, _join(passages)])),
            body=body,
            title=self._title,
            warnings=list(dict.fromkeys(text_of(each.element) for each in passages if each.role == "warning")),
            section_path=draft.section,
            withheld=self._gaps(draft),
            figures=[
                Picture(element_id=name, page=element.page, crop=element.figure.crop)
                for name, element in elements.items()
                if element.figure and element.figure.crop and WITHHELD not in element.text
            ],
            document_id=document.document_id,
            document_version_id=document.document_version_id,
            source_name=document.source.name,
            checksum=document.source.sha256,
            pages=pages,
            page_labels=[self._labels.get(page) or str(page) for page in pages],
            locators=list({str(place): place for place in _locators(own)}.values()),
            element_ids=list(elements),
            element_types=[element.type for element in elements.values()],
            cell_ids=list(dict.fromkeys(cell.cell_id for row in rows for cell in row.cells)),
            boxes=boxes,
            parser_mode="mixed" if len(sources) > 1 else "ocr" if "ocr" in sources else "native",
            generated_by=sorted({model for element in elements.values() for model in _models(element)}),
            parser_revision=document.revisions.parser,
            policy_revision=document.revisions.policy,
            language=document.language,
            status=document.status,
            confidence_tier=_tier(document, min((confidence for _, confidence in provenance), default=1.0)),
            **document.metadata.model_dump(include={"owner", "access", "valid_from", "valid_until"}),
        )

    def _gaps(self, draft: ChunkDraft) -> list[Gap]:
        """The withheld parts whose markers the chunk shows."""
        marked: list[tuple[Element, list[Cell]]] = [(each, []) for each in draft.headings if WITHHELD in each.text]
        marked += [(each.element, each.cells) for each in draft.passages if WITHHELD in each.text]
        parts: dict[str, Withheld] = {}
        for element, cells in marked:
            cells = [cell for cell in cells if WITHHELD in cell.text]
            pages = {place.page for place in cells or parts_of(element)}
            keys: list[str | int] = [*(cell.cell_id for cell in cells), element.element_id, *sorted(pages)]
            for key in keys:
                parts |= {part.withheld_id: part for part in self._withheld.get(key, ())}
        return [Gap(**part.model_dump(include=set(Gap.model_fields))) for part in parts.values()]


def _join(passages: list[Passage]) -> str:
    """A blank line parts two passages, but for the rows of one table."""
    texts = (passage for passage in passages if passage.text)
    runs = groupby(texts, lambda passage: passage.element.element_id if passage.cells else id(passage))
    return BREAK.join("\n".join(passage.text for passage in run) for _, run in runs)


def _locators(passages: list[Passage]) -> Iterator[Locator]:
    """Of a sheet, the range of the chunk's own rows."""
    for _, run in groupby(passages, lambda passage: passage.element.element_id):
        some = list(run)
        cells = [cell for passage in some if not passage.is_header for cell in passage.cells if cell.address]
        if (locator := some[0].element.locator) and cells:
            left, right = (edge(cells, key=lambda cell: cell.col).address or "" for edge in (min, max))
            top, bottom = (edge(cells, key=lambda cell: cell.row).address or "" for edge in (min, max))
            corners = (x.rstrip(digits) + y.lstrip(ascii_uppercase) for x, y in ((left, top), (right, bottom)))
            yield locator.model_copy(update={"range": ":".join(dict.fromkeys(corners))})
        elif locator:
            yield locator


def _regions(passages: list[Passage]) -> Iterator[Region]:
    for (name, role), run in groupby(passages, lambda passage: (passage.element.element_id, passage.role)):
        some = list(run)
        if some[0].element.locator:
            continue
        cells = [cell for passage in some if not passage.is_header for cell in passage.cells]
        for part in _row_parts(cells) if cells else parts_of(some[0].element):
            yield Region(page=part.page, bbox=part.bbox, element_id=name, role=role)


def _models(element: Element) -> list[str]:
    return [model for model in (element.generated_by, element.figure and element.figure.generated_by) if model]


def _provenance(element: Element) -> tuple[set[str], float]:
    """Where an element's text came from, and its lowest confidence. Engines' scores are never averaged."""
    sources = {str(span.source) for span in element.text_spans}
    known = [value for value in (element.confidence.text, element.confidence.layout) if value is not None]
    unscored = bool(_models(element)) or ("ocr" in sources and element.confidence.text is None)
    return sources, min([*known, DOUBTFUL if unscored else 1.0])


def _tier(document: Document, confidence: float) -> Tier:
    if document.status != "accepted" or confidence < DOUBTFUL:
        return "low"
    return "high" if confidence >= SURE else "medium"


def _row_parts(cells: list[Cell]) -> list[Part]:
    """One box around the rows on each page. A cell that spans rows has its own, since it may reach beyond them."""
    single = [cell for cell in cells if cell.row_span == 1]
    groups = [list(group) for _, group in groupby(single, lambda cell: cell.page)]
    groups += {cell.cell_id: [cell] for cell in cells if cell.row_span > 1}.values()
    return [Part(page=group[0].page, bbox=_around([cell.bbox for cell in group])) for group in groups]


def _around(boxes: list[BBox]) -> BBox:
    x, y, width, height = zip(*(box.normalized for box in boxes), strict=True)
    left, bottom, right, top = zip(*(box.pdf_points for box in boxes), strict=True)
    x1, y1 = max(map(sum, zip(x, width, strict=True))), max(map(sum, zip(y, height, strict=True)))
    return BBox(
        normalized=[min(x), min(y), round(x1 - min(x), 5), round(y1 - min(y), 5)],
        pdf_points=[min(left), min(bottom), max(right), max(top)],
    )

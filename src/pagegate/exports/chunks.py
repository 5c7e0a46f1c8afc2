"""Chunks for a retrieval index. None crosses a heading, and each table row is one, with its labels."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from textwrap import wrap

from pagegate.exports.binding import SEPARATOR, BoundRow, bind, squeeze
from pagegate.exports.context import HEADINGS, Attached, attachments, parts_of, readable
from pagegate.schemas.chunk import Chunk, Region, RegionRole, Tier
from pagegate.schemas.document import BBox, Cell, Document, Element, Part, Table

MAX_CHARACTERS = 1200
"""Of a chunk's body: about 300 tokens, which leaves room for its context in a 512-token embedding model."""
SURE, DOUBTFUL = 0.9, 0.5
"""Confidences that divide the tiers."""
SENTENCE_END = re.compile(r"(?<=[.!?。])(?=\s)|(?=\n)")


@dataclass
class _Draft:
    section: list[str]
    texts: list[str]
    elements: list[Element]
    cells: list[Cell] = field(default_factory=list)


def to_chunks(document: Document, *, max_characters: int = MAX_CHARACTERS) -> list[Chunk]:
    """In reading order. All searchable text is in some chunk; the same document gives the same chunks and IDs."""
    attached = attachments(document)
    drafts = _drafts(readable(document), attached, max_characters)
    traits = {element.element_id: _traits(element) for element in document.elements}
    chunks = [_finish(document, draft, number, attached, traits) for number, draft in enumerate(drafts)]
    for before, after in pairwise(chunks):
        before.next_chunk_id, after.previous_chunk_id = after.chunk_id, before.chunk_id
    return chunks


def row_text(row: BoundRow[Cell]) -> str:
    """Such as `Model: P-40; Flow > Max: 12`."""
    named = [f"{SEPARATOR.join(each.column)}: " if each.column else "" for each in (*row.labels, *row.values)]
    texts = [name + squeeze(each.cell.text) for name, each in zip(named, (*row.labels, *row.values), strict=True)]
    return "; ".join([squeeze(row.group.text), *texts] if row.group else texts)


def _drafts(elements: list[Element], attached: dict[str, Attached], limit: int) -> Iterator[_Draft]:
    carried = _carried(elements, attached)
    elements = [element for element in elements if element.element_id not in carried]
    draft = None
    for element, following in zip(elements, [*elements[1:], None], strict=False):
        rows = bind(element.table.cells) if element.table else []
        if draft and (rows or not _joins(draft, element, limit)):
            yield draft
            draft = None
        if element.type in HEADINGS and following and element.text in following.heading_path:
            continue
        if element.table and rows:
            yield from _row_drafts(element, element.table, rows)
        elif draft:
            draft.texts.append(element.text)
            draft.elements.append(element)
        else:
            *full, draft = (_Draft(element.heading_path, [text], [element]) for text in _pieces(element.text, limit))
            yield from full
    if draft:
        yield draft


def _carried(elements: list[Element], attached: dict[str, Attached]) -> set[str]:
    """The warnings and captions that another element's chunks will hold, and that need none of their own."""
    riders = {name: [*each.warnings, *each.captions] for name, each in attached.items()}
    riding = {rider.element_id for some in riders.values() for rider in some}
    carriers = (each for each in elements if each.type not in HEADINGS and each.element_id not in riding)
    carried = (rider for carrier in carriers for rider in riders[carrier.element_id])
    return {rider.element_id for rider in carried if not attached[rider.element_id].footnotes}


def _row_drafts(element: Element, table: Table, rows: list[BoundRow[Cell]]) -> Iterator[_Draft]:
    """What is in no row comes last: the header of an empty column, and text that fits no cell."""
    used = set()
    for row in rows:
        used |= {label for each in (*row.labels, *row.values) for label in each.column}
        yield _Draft(element.heading_path, [row_text(row)], [element], [b.cell for b in (*row.labels, *row.values)])
    headers = (squeeze(cell.text) for cell in table.cells if cell.role == "column_header")
    if rest := [*(text for text in headers if text and text not in used), *table.unplaced]:
        yield _Draft(element.heading_path, ["; ".join(rest)], [element])


def _joins(draft: _Draft, element: Element, limit: int) -> bool:
    length = sum(len(text) + 2 for text in draft.texts) + len(element.text)
    return element.type not in HEADINGS and element.heading_path == draft.section and length <= limit


def _pieces(text: str, limit: int) -> list[str]:
    """Text that is too long is cut between sentences, and a sentence that is too long between words."""
    pieces = [""]
    for sentence in SENTENCE_END.split(text):
        for part in [sentence] if len(sentence) <= limit else wrap(sentence, limit, drop_whitespace=False):
            if len(pieces[-1]) + len(part) > limit:
                pieces.append(part.lstrip())
            else:
                pieces[-1] += part
    return [piece for piece in pieces if piece.strip()]


def _traits(element: Element) -> tuple[set[str], float]:
    """Where an element's text came from, and its lowest confidence. Engines' scores are never averaged."""
    sources = {str(span.source) for span in element.text_spans}
    known = [value for value in (element.confidence.text, element.confidence.layout) if value is not None]
    unscored_ocr = "ocr" in sources and element.confidence.text is None
    return sources, min([*known, DOUBTFUL if unscored_ocr else 1.0])


def _finish(
    document: Document,
    draft: _Draft,
    number: int,
    attached: dict[str, Attached],
    traits: dict[str, tuple[set[str], float]],
) -> Chunk:
    cited: dict[str, tuple[RegionRole, Element]] = {each.element_id: ("body", each) for each in draft.elements}
    for element in draft.elements:
        each = attached[element.element_id]
        kinds: dict[RegionRole, list[Element]]
        kinds = {"warning": each.warnings, "caption": each.captions, "footnote": each.footnotes}
        for role, others in kinds.items():
            for other in others:
                cited.setdefault(other.element_id, (role, other))

    def texts(wanted: RegionRole) -> list[str]:
        return [element.text for role, element in cited.values() if role == wanted]

    body = "\n\n".join(draft.texts)
    whole = [SEPARATOR.join(draft.section), *texts("warning"), *texts("caption"), body, *texts("footnote")]
    boxes = [
        Region(page=part.page, bbox=part.bbox, element_id=element.element_id, role=role)
        for role, element in cited.values()
        for part in (_row_parts(draft.cells) if role == "body" and draft.cells else parts_of(element))
    ]
    sources = set().union(*(traits[name][0] for name in cited))
    return Chunk(
        chunk_id=hashlib.sha256(f"{document.document_version_id}\0{number}\0{body}".encode()).hexdigest()[:32],
        kind="table_row" if draft.cells else "text",
        text="\n\n".join(filter(None, whole)),
        body=body,
        warnings=texts("warning"),
        section_path=draft.section,
        document_id=document.document_id,
        document_version_id=document.document_version_id,
        source_name=document.source.name,
        checksum=document.source.sha256,
        pages=sorted({box.page for box in boxes if box.role == "body"}),
        element_ids=list(cited),
        element_types=[element.type for _, element in cited.values()],
        cell_ids=[cell.cell_id for cell in draft.cells],
        boxes=boxes,
        parser_mode="mixed" if len(sources) > 1 else "ocr" if "ocr" in sources else "native",
        parser_revision=document.revisions.parser,
        policy_revision=document.revisions.policy,
        language=document.language,
        status=document.status,
        confidence_tier=_tier(document, min(traits[name][1] for name in cited)),
        **document.metadata.model_dump(include={"owner", "access", "valid_from", "valid_until"}),
    )


def _tier(document: Document, confidence: float) -> Tier:
    if document.status != "accepted" or confidence < DOUBTFUL:
        return "low"
    return "high" if confidence >= SURE else "medium"


def _row_parts(cells: list[Cell]) -> list[Part]:
    """One box around the row. A cell that spans rows has its own, so that the row's box stays one row high."""
    single = [cell for cell in cells if cell.row_span == 1]
    groups = [list(group) for _, group in groupby(single, lambda cell: cell.page)]
    groups += [[cell] for cell in cells if cell.row_span > 1]
    return [Part(page=group[0].page, bbox=_around([cell.bbox for cell in group])) for group in groups]


def _around(boxes: list[BBox]) -> BBox:
    x, y, width, height = zip(*(box.normalized for box in boxes), strict=True)
    left, bottom, right, top = zip(*(box.pdf_points for box in boxes), strict=True)
    x1, y1 = max(map(sum, zip(x, width, strict=True))), max(map(sum, zip(y, height, strict=True)))
    return BBox(
        normalized=[min(x), min(y), round(x1 - min(x), 5), round(y1 - min(y), 5)],
        pdf_points=[min(left), min(bottom), max(right), max(top)],
    )

"""Metrics of boxes and citations: whether elements are where the gold says, and whether their IDs lead back there."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz

from pagegate.evaluation.gold import Gold, GoldElement, Place
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.sentences import SIMILAR, Sentence
from pagegate.evaluation.metrics.text import bucket
from pagegate.evaluation.output import plain
from pagegate.exports.cite import Index
from pagegate.exports.context import parts_of
from pagegate.schemas.chunk import Region
from pagegate.schemas.document import Document, Element, Part
from pagegate.schemas.geometry import Box

SAME_BOX = 0.5
"""The IoU at which an element is the gold's, and the share of a box that a citation must have in common with it."""
LEAST_INKED = 0.25
"""The share of a citation that must lie on keyed elements. A warning's frame may be much larger than its text."""

PageBox = tuple[int, Box]


def page_boxes(places: Iterable[Place | Part | Region]) -> list[PageBox]:
    return [(p.page, Box.of_region(p.box if isinstance(p, Place) else p.bbox.normalized)) for p in places]


def _common(these: list[PageBox], those: list[PageBox]) -> float:
    return sum(a.clipped(b).area for page, a in these for other, b in those if page == other)


def _area(some: list[PageBox]) -> float:
    return sum(box.area for _, box in some)


def iou(these: list[PageBox], those: list[PageBox]) -> float:
    common = _common(these, those)
    return min(1.0, common / (_area(these) + _area(those) - common)) if common else 0.0


def overlaps(these: list[PageBox], those: list[PageBox]) -> bool:
    """Whether most of the smaller area is in the larger, so that a split or joined paragraph still counts as cited."""
    common = _common(these, those)
    return common > 0 and common >= SAME_BOX * min(_area(these), _area(those))


def score_classes(scores: Scores, gold: Gold, document: Document) -> None:
    wanted = gold.content.elements
    found = [element for element in document.elements if element.page in gold.full_pages]
    matched = _match(wanted, found)
    for index, element in enumerate(wanted):
        overlap = matched[index][1] if index in matched else 0.0
        scores.check(f"recall.{element.type}", overlap >= SAME_BOX, gold.text(element), element.page)
        scores.add(f"iou.{element.type}", overlap)
    right = {index for index, overlap in matched.values() if overlap >= SAME_BOX}
    for index, other in enumerate(found):
        scores.check(f"precision.{other.type}", index in right, other.text, other.page)
        if other.confidence.layout is not None:
            scores.add(f"layout_accuracy.{bucket(other.confidence.layout)}", index in right)


def _match(wanted: list[GoldElement], found: list[Element]) -> dict[int, tuple[int, float]]:
    """Greedily pairs gold and found elements of one type by IoU. Maps each gold index to the found index and IoU."""
    alike = defaultdict(list)
    for index, element in enumerate(found):
        alike[element.type, element.page].append((index, page_boxes(parts_of(element))))
    pairs = [
        (iou(page_boxes(element.places), where), a, b)
        for a, element in enumerate(wanted)
        for page in {place.page for place in element.places}
        for b, where in alike[element.type, page]
    ]
    matched: dict[int, tuple[int, float]] = {}
    taken = set()
    for overlap, a, b in sorted(pairs, reverse=True):
        if overlap and a not in matched and b not in taken:
            matched[a] = b, overlap
            taken.add(b)
    return matched


def score_citations(scores: Scores, gold: Gold, document: Document, sentences: list[Sentence]) -> None:
    """Checks the round trip from each gold sentence to its element, its cited boxes and the gold's boxes."""
    index, keyed = Index(document), defaultdict(list)
    for page_box in page_boxes(place for element in gold.content.elements for place in element.places):
        keyed[page_box[0]].append(page_box)
    for sentence in sentences:
        element = sentence.passage and sentence.passage.element
        cited = (
            [page_box for page_box in page_boxes(index.regions(element.element_id)) if page_box[0] in keyed]
            if element
            else []
        )
        # A box around the whole page would overlap anything, so a citation must also be mostly on the gold's boxes.
        tight = sum(_common([page_box], keyed[page_box[0]]) for page_box in cited) >= LEAST_INKED * _area(cited)
        holds = tight and overlaps(cited, page_boxes(sentence.element.places))
        scores.check("citation_round_trip", holds, sentence.text, sentence.element.page)
    _score_cell_citations(scores, gold, document, index)


def _score_cell_citations(scores: Scores, gold: Gold, document: Document, index: Index) -> None:
    cells = [cell for element in document.elements if element.table for cell in element.table.cells]
    for table in [*gold.content.tables, *(element.table for element in gold.body if element.table)]:
        texts = {(cell.row, cell.col): cell.text for cell in gold.grids[table.csv].cells}
        for place in table.cells:
            text, others = texts.get((place.row, place.col), ""), page_boxes(c for c in table.cells if c is not place)
            alike = (c for c in cells if c.page == place.page and fuzz.ratio(plain(c.text), text) >= SIMILAR)
            cited = (page_boxes(index.regions(cell.cell_id)) for cell in alike)
            holds = any(overlaps(each, page_boxes([place])) and not _holds_any(each, others) for each in cited)
            scores.check("citation_round_trip", holds, f"cell {text!r}", place.page)


def _holds_any(cited: list[PageBox], others: list[PageBox]) -> bool:
    return any(page == other and box.holds_centre(inner) for page, box in cited for other, inner in others)

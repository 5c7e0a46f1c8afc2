"""Notes that a drawn line ties to a line of a listing. Each is read just before its line, as a comment would be."""

from itertools import pairwise

from pagegate.processors.boxes import clusters
from pagegate.processors.layout.model import Region
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

REACH = 1.5
"""How far a leader stops short of its note or its line."""
MOST_STROKES = 200

Placed = list[tuple[Region, str]]


def with_tied_notes(ordered: Placed, page: PageContent) -> Placed:
    listings = [each for each, _ in ordered if each.type is ElementType.CODE and len(each.lines) > 1]
    if not listings or len(page.rules) + len(page.shapes) > MOST_STROKES:
        return ordered
    strokes = page.rules + [shape.box for shape in page.shapes if shape.stroked and not shape.rectangular]
    texts = [each for each, _ in ordered if each.type in (ElementType.PARAGRAPH, ElementType.LIST_ITEM)]
    for listing in listings:
        if not (notes := _notes(listing, strokes, texts)):
            continue
        parts: list[Region] = []
        for start, end in pairwise(sorted({0, *notes, len(listing.lines)})):
            parts += [*notes.get(start, ()), piece := Region.of(listing.lines[start:end])]
            piece.box = piece.box._replace(x0=listing.box.x0)  # It keeps its indent.
            piece.type, piece.confidence, piece.proposals = listing.type, listing.confidence, listing.proposals
        texts = [each for each in texts if each not in parts]
        ordered = [each for each in ordered if each[0] not in parts]
        index = [region for region, _ in ordered].index(listing)
        ordered[index : index + 1] = [(part, f"{ordered[index][1]} > by the notes' leaders") for part in parts]
    return ordered


def _notes(listing: Region, strokes: list[Box], texts: list[Region]) -> dict[int, list[Region]]:
    """By the index of the first line that they point at."""
    box, size = listing.box, listing.style.size
    beside = [each for each in strokes if box.y0 < each.cy < box.y1 and each.x_overlap(box) < size]
    notes: dict[int, list[Region]] = {}
    for group in clusters(beside, 1, 1):
        leader = Box.around(beside[index] for index in group)
        ends = [each for each in texts if max(each.box.x_overlap(leader), each.box.x_overlap(box)) < size]
        ends = [each for each in ends if each.box.touches(leader.padded(REACH * size, 0))]
        if not ends or leader.width < size or not leader.touches(box, REACH * size):
            continue
        note = [min(ends, key=lambda each: each.box.y0)]
        for each in sorted(texts, key=lambda each: each.box.y0):  # A note may go on in a list.
            note += [each] * (each.bulleted and each not in note and each.box.touches(note[-1].box, size / 2))
        slopes_down = len(group) == 1 and note[0].box.y0 + size > leader.y0 > note[0].box.y0
        y = leader.y1 if slopes_down else leader.y0 + size / 4
        line = min(range(len(listing.lines)), key=lambda index: abs(listing.lines[index].box.cy - y))
        notes.setdefault(line, []).extend(note)
        texts = [each for each in texts if each not in note]
    return notes

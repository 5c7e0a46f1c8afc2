"""From doubts to withheld parts: the smallest token, cell, element or page that each is about."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pagegate.processors.gate.view import Doubt, Fragment, PageView, letters, whole_token
from pagegate.schemas.document import Cell, Document, Element, ElementType, Scope, Withheld
from pagegate.schemas.reasons import Reason


@dataclass
class Placement:
    parts: list[Withheld] = field(default_factory=list)
    """A page or a gap has an empty `element_id`: `gaps` gives it an element to hold its marker."""
    scraps: dict[str, list[str]] = field(default_factory=dict)
    """The doubtful lettering in each figure, which is dropped without asking a person."""
    reasons: list[Reason] = field(default_factory=list)
    """Those of all the doubts behind `parts`, for a document that is quarantined after all."""


def place(document: Document, doubts: list[Doubt], views: dict[int, PageView]) -> Placement:
    """Turns doubts into withheld parts. Each place is withheld once, for the first doubt about it."""
    found: dict[tuple[object, ...], Withheld] = {}
    placement = Placement()
    for doubt in doubts:
        view = views.get(doubt.reason.page or 0)
        if view and (figure := _figure_of(doubt, view)):
            placement.scraps.setdefault(figure.element_id, []).append(doubt.text)
            continue
        parts = list(_parts(doubt, view))
        placement.reasons += [doubt.reason] if parts else []
        for part in parts:
            spot = part.region if part.scope == "element" and not part.element_id else None
            key = part.page, part.scope, part.element_id, part.cell_id, part.start, str(spot)
            part.withheld_id = hashlib.sha256(f"{document.source.sha256}{key}{part.reading}".encode()).hexdigest()[:16]
            found.setdefault(key, part)
    placement.parts = list(_without_overlaps(sorted(found.values(), key=lambda part: part.page or 0)))
    return placement


def _figure_of(doubt: Doubt, view: PageView) -> Element | None:
    """The figure in which a doubtful token stands."""
    region = doubt.reason.region
    for fragment in view.fragments_at(region) if doubt.scope == "token" and region else ():
        if letters(doubt.text) in letters(fragment.printed):
            return fragment.element if fragment.element.type is ElementType.FIGURE else None
    return None


def withheld_share(parts: list[Withheld], views: dict[int, PageView]) -> float:
    """The share of letters that are withheld. A withheld page counts as an average one at least."""
    sizes = {number: view.size for number, view in views.items() if view.size}
    average = sum(sizes.values()) / len(sizes) if sizes else 1
    held: Counter[int] = Counter()
    for part in parts:
        page, (_, _, width, height) = part.page or 0, part.region or (0, 0, 1, 1)
        if part.scope == "page":
            held[page] = sizes[page] = max(sizes.get(page, 0), round(average))
        elif part.reading:
            held[page] += max(len(letters(part.reading)), 1)
        else:
            unread = round(width * height * average)
            held[page], sizes[page] = held[page] + unread, sizes.get(page, 0) + unread
    return sum(min(size, sizes.get(page, size)) for page, size in held.items()) / max(sum(sizes.values()), 1)


def _parts(doubt: Doubt, view: PageView | None) -> Iterator[Withheld]:
    def part(scope: Scope, reading: str, fragment: Fragment | None = None, cell: Cell | None = None) -> Withheld:
        return Withheld(
            **doubt.reason.model_dump(),
            withheld_id="",
            scope=scope,
            element_id=fragment.element.element_id if fragment else "",
            cell_id=cell.cell_id if cell else None,
            reading=reading,
        )

    region = doubt.reason.region
    if view is None or doubt.scope == "page" or (region is None and doubt.element is None):
        page = part(
            "page",
            "\n".join(fragment.text for fragment in view.fragments if fragment.element.searchable) if view else "",
        )
        page.region = [0.0, 0.0, 1.0, 1.0]
        yield page
        return
    if doubt.element or region is None:
        fragments = [fragment for fragment in view.fragments if fragment.element is doubt.element]
    else:
        fragments = [] if doubt.gap else view.fragments_at(region)
    if not fragments and doubt.scope == "element":
        yield part("element", doubt.text)
        return
    fragments = [fragment for fragment in fragments or view.fragments if fragment.element.searchable]
    for fragment in fragments if doubt.scope == "token" and region else ():
        assert region is not None
        cell = _cell_at(view, fragment, region)
        text = cell.text if cell else "" if fragment.cells else fragment.element.text
        if (start := _start_of(doubt.text, text, fragment, view, region)) is not None:
            whole_cell = cell is not None and text == doubt.text
            token = part("cell" if whole_cell else "token", doubt.text, fragment, cell)
            token.start, token.candidates = start, doubt.candidates
            yield token
            return
    for fragment in fragments if doubt.element or region is None else _covered(view, fragments, region):
        if doubt.scope == "token" and region and (cell := _cell_at(view, fragment, region)):
            whole = part("cell", cell.text, fragment, cell)
            whole.region = cell.bbox.normalized
        else:
            whole = part("element", fragment.text if fragment.cells else fragment.element.text, fragment)
            whole.region = next(iter(fragment.regions), region)
        yield whole


def _covered(view: PageView, fragments: list[Fragment], region: list[float]) -> list[Fragment]:
    """The elements inside a region, or else the one that fits best around it."""
    box, near = (
        view.box(region),
        [fragment for fragment in view.fragments_at(region) if any(fragment is each for each in fragments)],
    )
    inside = [fragment for fragment in near if any(view.box(each).share_in(box) > 0.5 for each in fragment.regions)]
    return inside or near[:1]


def _cell_at(view: PageView, fragment: Fragment, region: list[float]) -> Cell | None:
    box = view.box(region)
    return next((cell for cell in fragment.cells if view.box(cell.bbox.normalized).holds_centre(box)), None)


def _start_of(token: str, text: str, fragment: Fragment, view: PageView, region: list[float]) -> int | None:
    """Where the token under the region stands in a text that may hold the same token several times."""
    box = view.box(region)
    if not token or not any(view.box(each).touches(box) for each in fragment.regions):
        return None
    starts = [match.start() for match in re.finditer(whole_token(token), text)]
    starts = starts or [match.start() for match in re.finditer(re.escape(token), text)]
    if len(starts) < 2:
        return next(iter(starts), None)
    if fragment.cells:
        return None
    before = 0.0  # The letters that the element has before the region, going by its spans.
    for span in fragment.element.text_spans:
        line, size = view.box(span.bbox.normalized), len(letters(span.text))
        if span.page == view.number and line.holds_centre(box):
            before += size * (box.x0 - line.x0) / max(line.width, 1)
            return min(starts, key=lambda start: abs(len(letters(text[:start])) - before))
        before += size
    return None


def _without_overlaps(parts: list[Withheld]) -> Iterator[Withheld]:
    """Merges withheld tokens that overlap."""
    tokens: dict[tuple[str, str | None], list[Withheld]] = {}
    for part in parts:
        if part.scope == "token":
            tokens.setdefault((part.element_id, part.cell_id), []).append(part)
    merged: set[int] = set()
    for own in tokens.values():
        last: Withheld | None = None
        for part in sorted(own, key=lambda part: (part.start, -len(part.reading))):
            if last and part.start < (end := last.start + len(last.reading)):
                last.reading += part.reading[end - part.start :]
                merged.add(id(part))
            else:
                last = part
    return (part for part in parts if id(part) not in merged)

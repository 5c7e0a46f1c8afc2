"""One page as the rules see it: what was on it, and what the elements say is on it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pagegate.processors.extract.letters import SUBSCRIPTS, SUPERSCRIPTS
from pagegate.schemas.document import ANNOTATION, Cell, Document, Element, ElementType, Page, Scope, Table
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.reasons import Reason, ReasonCode

TOKEN = re.compile(r"[^\W_]+")
"""Letters and digits. Layout is free to change spaces, hyphens and bullets."""
ASCII_TOKENS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256))
"""A table that turns all else into spaces."""
LEVEL = {chr(shifted): chr(level) for level, shifted in (*SUPERSCRIPTS.items(), *SUBSCRIPTS.items())}
SHIFTED = re.compile(f"[{''.join(LEVEL)}]")
"""Layout may also find that a character is raised or lowered."""
QUOTED = 60


def tokens_of(text: str) -> list[str]:
    if text.isascii():  # Several times as quick as the pattern.
        return text.encode().translate(ASCII_TOKENS).decode().split()
    return TOKEN.findall(SHIFTED.sub(lambda found: LEVEL[found[0]], text))


def letters(text: str) -> str:
    return "".join(tokens_of(text))


def whole_token(text: str) -> str:
    """A pattern for the text where it is no part of a longer word or number."""
    return rf"(?<![0-9A-Za-z]){re.escape(text)}(?![0-9A-Za-z])"


def quote(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= QUOTED else text[: QUOTED - 1] + '…'}”"


def region_around(regions: Iterable[list[float]]) -> list[float]:
    box = Box.around(map(Box.of_region, regions))
    return [round(value, 4) for value in (box.x0, box.y0, box.width, box.height)]


@dataclass(slots=True)
class Run:
    text: str
    tokens: list[str]
    region: list[float]
    box: Box
    confidence: float | None


@dataclass(slots=True)
class Fragment:
    """The part of an element that lies on one page."""

    element: Element
    text: str
    regions: list[list[float]]
    cells: list[Cell] = field(default_factory=list)
    implied: str = ""
    """Text that may be on the page without being in the element again: the repeated header of a table that goes on."""

    @property
    def printed(self) -> str:
        """The text as the page has it. A chart's own text repeats its legend, and leaves out values with no name."""
        spans = self.element.text_spans
        return " ".join(span.text for span in spans) if spans and self.element.type is ElementType.FIGURE else self.text


@dataclass(slots=True)
class Doubt:
    """A reason that concerns one page, with what is known of the smallest part that it is about."""

    reason: Reason
    scope: Scope = "element"
    """`placing` looks for a part of this size under the reason's region, and takes a larger one if there is none."""
    text: str = ""
    """The words in doubt, or those that are in no element."""
    candidates: list[str] = field(default_factory=list)
    element: Element | None = None
    """Given where the region would not find it."""
    gap: bool = False
    """Something is missing in the region, and the elements there are not in doubt."""


@dataclass
class PageView:
    page: Page
    fragments: list[Fragment] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.page.page

    @cached_property
    def runs(self) -> list[Run]:
        found = ((run, tokens_of(run.text)) for run in self.page.trace.ink)
        return [Run(run.text, tokens, run.box, self.box(run.box), run.confidence) for run, tokens in found if tokens]

    @cached_property
    def size(self) -> int:
        """The letters and digits on the page."""
        return sum(len("".join(run.tokens)) for run in self.runs)

    def release_runs(self) -> None:
        """Frees the runs, which take more memory than the page's elements. They are made again if they are needed."""
        _ = self.size
        del self.runs

    @cached_property
    def _upright(self) -> Transform:
        width, height = self.page.width, self.page.height
        return Transform(a=width, d=height).then(Transform.turn(self.page.trace.turn, width, height))

    def box(self, region: list[float]) -> Box:
        """A normalized box in points, with the text upright."""
        if self.page.trace.turn:
            return self._upright.box(Box.of_region(region))
        return Box.of_region(region, self.page.width, self.page.height)

    def reason(self, code: ReasonCode, message: str, region: list[float] | None = None) -> Reason:
        return Reason(code=code, page=self.number, message=message, region=region)

    def doubt_page(self, code: ReasonCode, message: str) -> Doubt:
        return Doubt(self.reason(code, message, [0.0, 0.0, 1.0, 1.0]), "page")

    def doubt_element(self, code: ReasonCode, message: str, fragment: Fragment) -> Doubt:
        return Doubt(self.reason(code, message, next(iter(fragment.regions), None)), element=fragment.element)

    def fragments_at(self, region: list[float]) -> list[Fragment]:
        """The elements that lie over a region, or mostly inside it, the closest fit first."""
        box = self.box(region)
        fits = []
        for index, fragment in enumerate(self.fragments):
            boxes = [self.box(each) for each in fragment.regions]
            if over := [each for each in boxes if each.holds_centre(box) or each.share_in(box) > 0.5]:
                fits.append((-max(each.iou(box) for each in over), index))
        return [self.fragments[index] for _, index in sorted(fits)]


def page_views(document: Document) -> list[PageView]:
    """Comments are left out: they are laid over a page, so its ink is no evidence for or against them."""
    views = {page.page: PageView(page) for page in document.pages}
    for element in document.elements:
        for number, fragment in () if element.role == ANNOTATION else _fragments(element):
            if number in views:
                views[number].fragments.append(fragment)
    return list(views.values())


def _fragments(element: Element) -> Iterator[tuple[int, Fragment]]:
    fragments = {element.page: Fragment(element, "", [element.bbox.normalized])}
    for part in element.parts[1:]:
        fragments.setdefault(part.page, Fragment(element, "", [])).regions.append(part.bbox.normalized)
    if element.table:
        _distribute_cells(element, element.table, fragments)
    else:
        for number, (start, end) in page_ranges(element).items():
            fragments[number].text = element.text[start:end]
    yield from fragments.items()


def _distribute_cells(element: Element, table: Table, fragments: dict[int, Fragment]) -> None:
    for cell in table.cells:
        fragments.setdefault(cell.page, Fragment(element, "", [])).cells.append(cell)
    for fragment in fragments.values():
        fragment.text = "\n".join([cell.text for cell in fragment.cells])
    header = "\n".join(cell.text for cell in table.cells if cell.role == "column_header" or not cell.row)
    for join in table.joins:
        if join.page in fragments:
            fragments[join.page].implied += f"\n{header}"


def pages_of(element: Element) -> list[int]:
    return list(dict.fromkeys([element.page, *(part.page for part in element.parts)]))


def page_ranges(element: Element) -> dict[int, tuple[int, int]]:
    """For each page of an element, where its text on that page starts and ends, going by its spans."""
    *earlier, last = pages_of(element)
    ranges: dict[int, tuple[int, int]] = {}
    start = seen = 0
    if earlier:
        sizes: Counter[int] = Counter()
        for span in element.text_spans:
            sizes[span.page] += len(letters(span.text))
        places = [*(index for index, character in enumerate(element.text) if character.isalnum()), len(element.text)]
        for number in earlier:
            seen = min(seen + sizes[number], len(places) - 1)
            ranges[number], start = (start, places[seen]), places[seen]
    return ranges | {last: (start, len(element.text))}

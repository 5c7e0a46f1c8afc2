"""The few types that layout's steps share. Thresholds in this package are in font sizes unless they say otherwise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import inf
from operator import itemgetter
from typing import TypeVar

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex, group_rows
from pagegate.processors.lines import Line, Style, style_of
from pagegate.processors.proposals import PLAIN_TEXT, Classified
from pagegate.schemas.document import ElementType, Proposal
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block

LARGEST_TEXT = 15.0
"""Points. Only slides and posters set running text larger."""
DISPLAY = 1.4
"""In sizes of the running text. Type this large is a title's or a headline's."""
LISTING_WEIGHT = 0.05
"""Fixed-pitch type is the running text only of a page that has next to nothing else."""

T = TypeVar("T")


def in_rows(lines: list[Line], *, joined: bool = False) -> list[Line]:
    """From top to bottom, and from left to right where they are level; if `joined`, as one line for each row."""
    downwards = sorted(lines, key=lambda line: line.box.cy)
    rows = group_rows(downwards, lambda a, b: b.box.cy - a.box.cy <= 0.6 * max(a.size, b.size))
    rows = [sorted(row, key=lambda line: line.box.x0) for row in rows]
    if joined:
        return [Line([word for line in row for word in line.words]) for row in rows]
    return [line for row in rows for line in row]


def slices(items: Iterable[T], extent: Callable[[T], tuple[float, float]]) -> list[list[T]]:
    """The items, parted wherever white runs right through them. `extent` says where each begins and ends."""
    parts: list[list[T]] = []
    end = -inf
    for (low, high), item in sorted([(extent(item), item) for item in items], key=itemgetter(0)):
        if low >= end:
            parts.append([])
        parts[-1].append(item)
        end = max(end, high)
    return parts


@dataclass(eq=False)
class Region(Classified):
    """A block in the making. It is a paragraph until a proposal makes it something else."""

    box: Box
    lines: list[Line] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    """As in `Block`."""
    level: int | None = None
    block: Block | None = None
    """A table, which comes ready made."""
    type: ElementType = field(default=ElementType.PARAGRAPH, init=False)
    role: str | None = field(default=None, init=False)
    confidence: float = field(default=PLAIN_TEXT, init=False)
    proposals: list[Proposal] = field(default_factory=list, init=False)
    style: Style = field(init=False)
    text: str = field(init=False)
    word_count: int = field(init=False)

    def __post_init__(self) -> None:
        lines = self.lines
        self.text = " ".join([line.text for line in lines])
        styles = {line.style for line in lines}
        self.style = styles.pop() if len(styles) == 1 else style_of([word for line in lines for word in line.words])
        self.word_count = sum([len(line.words) for line in lines])

    @property
    def bulleted(self) -> bool:
        return bool(self.lines) and (self.lines[0].bulleted or bool(labels.BULLET.match(self.text)))

    @property
    def drawn(self) -> tuple[int, int] | None:
        """The first and the last of its runs, in the order in which the file draws them. OCR's words have none."""
        lines = self.block.lines if self.block else [line.words for line in self.lines]
        runs = [line[0].line for line in lines if line and line[0].source == "native"]
        return (min(runs), max(runs)) if runs else None

    def next_below(self, nearby: SpatialIndex["Region"], reach: float, slack: float = 0.0) -> "Region | None":
        """The nearest block that begins within `reach` under this one, or within `slack` to either side."""
        (x0, _, x1, y1), size = self.box, self.style.size
        under = nearby.within(x0 - slack * size, y1, x1 + slack * size, y1 + reach * size)
        return min(
            (each for each in under if each.box.y0 > max(self.box.cy, y1 - size)),
            key=lambda each: each.box.y0,
            default=None,
        )

    @staticmethod
    def of(lines: list[Line]) -> "Region":
        return Region(Box.around([line.box for line in lines]), lines)

    @staticmethod
    def joined(parts: Sequence["Region"]) -> "Region":
        """One region in which each part stays a paragraph of its own."""
        whole = Region.of([line for part in parts for line in part.lines])
        whole.breaks = list(accumulate(len(part.lines) for part in parts[:-1]))
        return whole


def body_style(regions: Sequence[Region], pictured: Sequence[Region], tables: Sequence[Block]) -> Style:
    """The style of the running text: that of most characters, with those in paragraphs counting for more."""
    weights: dict[Style, float] = {}
    cells = [Region.of([Line(line) for line in table.lines[:40] if line]) for table in tables if table.lines]
    counted = [(region, 3.0 if region.word_count > 20 else 2.0 if len(region.lines) > 1 else 1.0) for region in regions]
    counted += [(region, 1.0 if region.word_count > 20 else 0.1) for region in pictured]
    for region, weight in counted + [(region, 1.0) for region in cells]:
        for line in region.lines:
            counts = LISTING_WEIGHT if line.style.mono else 1.0
            weights[line.style] = weights.get(line.style, 0.0) + weight * counts * len(line.text)
    if not weights:
        return Style(10.0)
    style = max(weights, key=weights.__getitem__)
    if style.size > LARGEST_TEXT and sum(region.word_count for region in regions if region.style == style) < 15:
        return Style(LARGEST_TEXT, font=style.font, ocr=style.ocr)  # A title with next to nothing under it.
    half = sum(weights.values()) / 2
    # Footnotes can outweigh the text that they hang from.
    above = {
        region.style
        for region in regions
        if region.word_count > 40 and region.style.larger(style) and weights.get(region.style, 0.0) > half / 3
    }
    return max(sorted(above), key=weights.__getitem__, default=style)

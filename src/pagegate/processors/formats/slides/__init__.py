"""Reads PowerPoint files (PPTX). The shapes of each visible slide are ordered by their positions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pagegate.processors.formats.backend import Member
from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.drawings import GRAPHICS, A, graphic_blocks, is_black, plain_text
from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.package import (
    EMBEDDED,
    MC,
    NOTHING,
    TRUE,
    Package,
    R,
    Xml,
    child,
    descendant,
    integer,
    local_name,
    texts,
)
from pagegate.processors.formats.roles import LONGEST_HEADING, as_notice
from pagegate.processors.formats.slides.order import in_reading_order
from pagegate.processors.formats.slides.text import TextReader
from pagegate.processors.formats.tables import DeclaredCell, table_blocks
from pagegate.schemas.document import ANNOTATION, ElementType
from pagegate.schemas.geometry import IDENTITY, Box, Transform
from pagegate.schemas.locator import Locator

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
TITLES = ("title", "ctrTitle")
FURNITURE = {
    "sldNum": ElementType.PAGE_NUMBER,
    "ftr": ElementType.FOOTER,
    "dt": ElementType.FOOTER,
    "hdr": ElementType.HEADER,
}
LOWEST_BAR = 0.02
"""The share of the slide's height, about that of small type. A lower black bar is a rule."""
COVERED = 0.8
QUARTER_TURN = 90 * 60_000
HEAD_OF_SLIDE = 0.25
"""On a slide with no title placeholder, the title starts within this share of its height."""


class Presentation(Package):
    @cached_property
    def root(self) -> Xml:
        return self.xml(self.main_part)

    @cached_property
    def templates(self) -> dict[str, Xml]:
        """A cache of parsed slide layouts and masters, by part name."""
        return {}

    def _slide_parts(self) -> list[str]:
        return [self.target(self.main_part, each.get(R + "id")) for each in child(self.root, P + "sldIdLst")]

    def picture_names(self) -> list[str]:
        return [name for part in self._shown_with("image") for name in self.related(part, "image")]

    def members(self) -> Iterator[Member]:
        return self.embedded(self._shown_with(*EMBEDDED))

    def _shown_with(self, *kinds: str) -> Iterator[str]:
        """Yields the visible slides that have a relationship of one of these kinds."""
        having = (part for part in self._slide_parts() if any(any(self.related(part, kind)) for kind in kinds))
        return (part for part in having if self.xml(part).get("show", "1") in TRUE)

    def read(self) -> Content:
        content = Content()
        for number, part in enumerate(self._slide_parts(), 1):
            slide = self.xml(part)
            content.source_texts += (found := texts(slide, A + "t"))
            if slide.get("show", "1") in TRUE:
                content.blocks += SlideReader(self, content, part, number).read(slide)
            else:
                content.omit("".join(found), "hidden")
        return content


@dataclass(eq=False)
class Shape:
    box: Box
    blocks: list[Block]
    placeholder: str | None = None


class SlideReader:
    def __init__(self, package: Presentation, content: Content, part: str, number: int) -> None:
        self._package, self._content, self._part, self._locator = package, content, part, Locator(slide=number)
        layout = next(package.related(part, "slideLayout"), "")
        master = next(package.related(layout, "slideMaster"), "") if layout else ""
        for name in {layout, master} - package.templates.keys():
            package.templates[name] = package.xml(name)
        self._layout, self._master = package.templates[layout], package.templates[master]
        size = child(package.root, P + "sldSz")
        self._area = Box(0, 0, integer(size.get("cx"), 12_192_000), integer(size.get("cy"), 6_858_000))
        self._text = TextReader(content, lambda identifier: package.address(part, identifier), self._locator)

    def read(self, slide: Xml) -> list[Block]:
        shapes = list(self._shapes(child(slide, P + "cSld", P + "spTree"), IDENTITY))
        margins = [shape for shape in shapes if shape.placeholder in FURNITURE]
        for shape in margins:
            for block in shape.blocks:
                block.type, block.role, block.level = FURNITURE[shape.placeholder or ""], None, None
                block.searchable = False
        shapes = [shape for shape in shapes if shape not in margins]
        blocks = self._title(shapes) + self._ordered(shapes)
        return [*blocks, *self._notes(), *self._comments(), *(block for shape in margins for block in shape.blocks)]

    def _ordered(self, shapes: list[Shape]) -> list[Block]:
        placed = [(shape.box, shape) for shape in shapes if shape.blocks]
        return [block for shape in in_reading_order(placed, self._area) for block in shape.blocks]

    def _title(self, shapes: list[Shape]) -> list[Block]:
        """Removes the title from its shape and returns it.

        Without a title placeholder, the largest text at the top is used.
        """
        worded = [shape for shape in shapes if shape.blocks and shape.blocks[0].text and shape.blocks[0].searchable]
        title = next((shape for shape in worded if shape.placeholder in TITLES), None)
        if title is None:
            largest = max(worded, key=lambda shape: (shape.blocks[0].typography.size, -shape.box.y0), default=None)
            if largest is None or largest.box.y0 > HEAD_OF_SLIDE * self._area.height or len(largest.blocks) > 1:
                return []
            first = largest.blocks[0]
            if first.type is not ElementType.PARAGRAPH or len(first.text) > LONGEST_HEADING or first.text[-1] == ".":
                return []
            title = largest
        lines = [block for block in title.blocks if block.text and block.searchable]
        title.blocks = [block for block in title.blocks if block not in lines]
        opens = title.placeholder == "ctrTitle" and self._locator.slide == 1
        text = " ".join(" ".join(line.text for line in lines).split())
        return [Block(ElementType.TITLE if opens else ElementType.HEADING, text, self._locator, level=1)]

    def _shapes(self, group: Xml, to_slide: Transform) -> Iterator[Shape]:
        bars = [(index, to_slide.box(box)) for index, node in enumerate(group) if (box := self._black_bar(node))]
        for index, node in enumerate(group):
            kind = local_name(node)
            if node.tag == MC + "AlternateContent":
                self._content.omit("".join(text for other in list(node)[1:] for text in texts(other, A + "t")))
                yield from self._shapes(node[0] if len(node) else NOTHING, to_slide)
            elif kind in ("sp", "pic", "graphicFrame", "grpSp", "cxnSp") and len(node):
                marker = descendant(node[0], P + "ph")
                lineage = [node, *self._inherited(marker)]
                frame = next((each for each in map(_frame, lineage) if each is not NOTHING), NOTHING)
                box = self._area if frame is NOTHING else to_slide.box(_box(frame, "off", "ext"))
                if child(node[0], P + "cNvPr").get("hidden") in TRUE or (box.area and not box.touches(self._area)):
                    self._content.omit("".join(texts(node, A + "t")), "hidden")
                elif kind == "grpSp":
                    inner = list(self._shapes(node, _to_parent(frame).then(to_slide)))
                    if inner := [shape for shape in inner if shape.blocks]:
                        yield Shape(Box.around(shape.box for shape in inner), self._ordered(inner))
                else:
                    placeholder = None if marker is NOTHING else marker.get("type", "body")
                    over = (bar for above, bar in bars if above > index and frame is not NOTHING)
                    covered = any(max(bar.share_in(box), box.share_in(bar)) > COVERED for bar in over)
                    yield Shape(box, self._blocks(lineage, placeholder, covered), placeholder)

    def _black_bar(self, node: Xml) -> Box | None:
        """Returns the box of a black rectangle with no text of its own, if it is tall enough to hide a line."""
        look = child(node, P + "spPr")
        is_bar = is_black(child(look, A + "solidFill")) and child(look, A + "prstGeom").get("prst") == "rect"
        box = _box(_frame(node), "off", "ext")
        is_wide = box.width > box.height > LOWEST_BAR * self._area.height
        return box if is_bar and is_wide and not "".join(texts(node, A + "t")).strip() else None

    def _inherited(self, marker: Xml) -> list[Xml]:
        """Returns the layout's and the master's placeholders, from which a shape inherits position and format."""
        if marker is NOTHING:
            return []
        kind = marker.get("type", "body")
        general = "title" if kind in TITLES else kind if kind in FURNITURE else "body"
        in_layout = [each for each in self._layout.iter(P + "ph") if each.get("idx", "0") == marker.get("idx", "0")]
        in_layout = in_layout or [each for each in self._layout.iter(P + "ph") if each.get("type") == kind]
        in_master = [each for each in self._master.iter(P + "ph") if each.get("type") == general]
        owners = (each.iterancestors(P + "sp", P + "pic", P + "graphicFrame") for each in in_layout[:1] + in_master[:1])
        return [next(each, NOTHING) for each in owners]

    def _blocks(self, lineage: list[Xml], placeholder: str | None, covered: bool) -> list[Block]:
        node = lineage[0]
        if (table := descendant(node, A + "tbl")) is not NOTHING:
            return self._table(table, covered)
        styles = [child(each, P + "txBody", A + "lstStyle") for each in lineage]
        if placeholder and placeholder not in FURNITURE:
            styles.append(
                child(self._master, P + "txStyles", P + ("titleStyle" if placeholder in TITLES else "bodyStyle"))
            )
        blocks = self._text.blocks(child(node, P + "txBody"), styles, covered=covered)
        if blocks and placeholder is None and all(each.searchable for each in blocks) and (notice := as_notice(blocks)):
            blocks = [notice]
        alt_text, graphic = child(node[0], P + "cNvPr").get("descr"), descendant(node, *GRAPHICS)
        if graphic is not NOTHING and not (
            blocks and local_name(node) == "sp"
        ):  # Behind text, a picture is only a fill.
            blocks += graphic_blocks(self._package, self._part, graphic, self._locator, alt_text)
        return blocks

    def _table(self, table: Xml, covered: bool) -> list[Block]:
        cells, headed = [], child(table, A + "tblPr").get("firstRow") in TRUE
        for row, line in enumerate(table.iterchildren(A + "tr")):
            for col, cell in enumerate(line.iterchildren(A + "tc")):
                if cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE:
                    self._content.omit("".join(texts(cell, A + "t")), "hidden")
                else:
                    down, across = (max(1, integer(cell.get(name))) for name in ("rowSpan", "gridSpan"))
                    blocks = self._text.blocks(child(cell, A + "txBody"), [], covered=covered)
                    cells.append(DeclaredCell(row, col, blocks, down, across, headed and not row))
        return table_blocks(cells, self._locator, self._package.limits)

    def _notes(self) -> Iterator[Block]:
        for shape in self._package.related_xml(self._part, "notesSlide").iter(P + "sp"):
            if descendant(shape, P + "ph").get("type", "body") == "body" and (text := plain_text(shape)):
                yield Block(ElementType.CALLOUT, text, Locator(slide=self._locator.slide, story="notes"), "notes")

    def _comments(self) -> Iterator[Block]:
        for part in self._package.related(self._part, "comments"):
            for each in self._package.xml(part).iter(P + "text", "{*}txBody"):
                if text := plain_text(each) or clean(each.text or ""):
                    place = Locator(slide=self._locator.slide, story="comments")
                    yield Block(ElementType.PARAGRAPH, text, place, ANNOTATION)


def _frame(shape: Xml) -> Xml:
    holder = next(shape.iterchildren(P + "spPr", P + "grpSpPr"), shape)
    return child(holder, "{*}xfrm")


def _box(frame: Xml, offset: str, extent: str) -> Box:
    corner, size = child(frame, A + offset), child(frame, A + extent)
    x, y, width, height = map(integer, (corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy")))
    if round(integer(frame.get("rot")) / QUARTER_TURN) % 2 and child(frame, A + "chOff") is NOTHING:
        x, y, width, height = x + (width - height) // 2, y + (height - width) // 2, height, width
    return Box(x, y, x + width, y + height)


def _to_parent(frame: Xml) -> Transform:
    """Returns the transform from a group's own coordinates to its parent's."""
    outer, inner = _box(frame, "off", "ext"), _box(frame, "chOff", "chExt")
    if not inner.area:
        return IDENTITY
    across, down = outer.width / inner.width, outer.height / inner.height
    return Transform(across, 0, 0, down, outer.x0 - inner.x0 * across, outer.y0 - inner.y0 * down)

"""What a page draws besides text: rules, shapes, pictures, and letters that are drawn as outlines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pagegate.processors.boxes import SpatialIndex, clusters, join_level, join_rules
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.spans import read_pictures
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import IDENTITY, Box, Transform
from pagegate.schemas.page import Shape

RULE_THICKNESS = 3.0
"""Points. Anything thicker is a bar or a band."""
MAX_SHAPES = 1500
"""Beyond this the curved and the small ones are the marks of a plot or a map, and only their clusters matter."""
DASH_LENGTH, BAR_GAP = (1.5, 20.0), 1.0
GLYPH_HEIGHT = (2.5, 120.0)
FEWEST_STROKES = 30
"""The outlines of a short word have at least this many segments; a bullet or an arrowhead has a handful."""

Path = dict[str, Any]


@dataclass
class Graphics:
    rules: list[Box] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    outlines: list[Box] = field(default_factory=list)
    """Areas whose paths look like lettering."""
    dashes: list[Box] = field(default_factory=list)
    """Level strokes no longer than a letter or two, whether they show or not."""
    bars: list[Box] = field(default_factory=list)
    """Level strokes that are no side of a cell. Those of two fractions stay apart, though a rule's dashes lie wider."""


def read_graphics(source: SourcePage, to_frame: Transform, ink: PageInk) -> Graphics:
    graphics, glyphs = Graphics(), list[tuple[Box, int]]()
    if not ink.contrast(ink.frame):  # Listing the paths would interpret the page once more, to find none that shows.
        return graphics
    transform = Transform(*source.pdf.rotation_matrix).then(to_frame)  # Paths come as if the page were not turned.

    def place(box: Box, clip: Box) -> Box | None:
        box = box.clipped(clip)
        box = (box if transform == IDENTITY else transform.box(box)).clipped(ink.frame) if _exists(box) else box
        return box.rounded() if _exists(box) else None

    for path, clip in _clipped_paths(source):
        fill = _color(path.get("fill")) if path.get("fill_opacity") else None
        stroked = bool(path.get("stroke_opacity"))
        rectangles, edges, curved = _split_path(path, stroked)
        if curved and (box := place(Box(*path["rect"]), clip)):
            if _is_rule(box) and fill is not None:
                graphics.rules.append(box)
            else:
                graphics.shapes.append(Shape(box, fill, stroked, rectangular=False))
            if fill is not None and len(path["items"]) > 3 and box.height < GLYPH_HEIGHT[1]:
                glyphs.append((box, len(path["items"])))
        for rectangle in rectangles:
            if box := place(rectangle, clip):
                if min(box.width, box.height) <= RULE_THICKNESS:
                    graphics.rules.append(box)
                elif fill is not None or stroked:
                    graphics.shapes.append(Shape(box, fill, stroked))
        graphics.rules += [box for edge in edges if (box := place(edge, clip))]

    placed = (Box(*picture["bbox"]).clipped(ink.frame) for picture in read_pictures(source, to_frame))
    pictures = list(filter(_exists, placed))
    tiled = [Box.around(pictures[index] for index in group) for group in _tiles(pictures)]
    graphics.rules += [box for box in tiled if _is_rule(box)]
    graphics.pictures = [box for box in tiled if not _is_rule(box) and ink.contrast(box.padded(2)) >= VISIBLE]
    level = [box for box in graphics.rules if box.width > 2 * box.height]
    graphics.dashes = [box for box in join_level(level, DASH_LENGTH[0]) if box.width < DASH_LENGTH[1]]
    upright = SpatialIndex(Shape(box) for box in graphics.rules if box.height > 2 * box.width)
    bars = join_level(level, DASH_LENGTH[0], BAR_GAP)
    graphics.bars = [bar for bar in bars if not any(upright.within(*bar.padded(BAR_GAP)))]
    graphics.rules = [rule for rule in join_rules(graphics.rules) if ink.contrast(rule.padded(2)) >= VISIBLE]
    graphics.shapes = [
        shape for shape in _merge_plot_marks(graphics.shapes) if ink.contrast(shape.box.padded(2)) >= VISIBLE // 2
    ]
    graphics.outlines = _outlined_text(glyphs)
    return graphics


def _exists(box: Box) -> bool:
    return box.x0 <= box.x1 and box.y0 <= box.y1


def _is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= RULE_THICKNESS and max(box.width, box.height) > 4 * RULE_THICKNESS


def _color(components: tuple[float, ...] | None) -> int | None:
    if not components:
        return None
    red, green, blue = (round(255 * min(max(value, 0.0), 1.0)) for value in components)
    return red << 16 | green << 8 | blue


def _clipped_paths(source: SourcePage) -> Iterator[tuple[Path, Box]]:
    clips = [(-1, Box(-1e6, -1e6, 1e6, 1e6))]
    for path in source.pdf.get_cdrawings(extended=True):
        while clips[-1][0] >= path.get("level", 0):
            clips.pop()
        if path["type"] == "clip":
            clips.append((path["level"], Box(*path["scissor"]).clipped(clips[-1][1])))
        elif path["type"] != "group":
            yield path, clips[-1][1]


def _split_path(path: Path, stroked: bool) -> tuple[list[Box], list[Box], bool]:
    """A path's rectangles, its stroked level and upright edges, and whether anything else is left."""
    rectangles, segments, curved = list[Box](), list[Box](), False
    for kind, *points in path["items"]:
        if kind == "re":
            x0, y0, x1, y1 = points[0]
            rectangles.append(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
        elif kind == "c":
            curved = True
        else:
            xs, ys = zip(*(points[0] if kind == "qu" else points), strict=True)
            box = Box(min(xs), min(ys), max(xs), max(ys))
            if kind == "qu" and all(min(x - box.x0, box.x1 - x) < 0.5 for x in xs):
                rectangles.append(box)
            elif kind == "l" and min(box.width, box.height) <= 0.02 * max(box.width, box.height) + 0.1:
                segments.append(box)
            else:
                curved = True
    if "f" in path["type"] and len(segments) > 2 and not curved:
        if len(segments) <= 5:
            rectangles.append(Box.around(segments))
            segments = []
        else:  # Square letters, or a frame or a whole grid painted as one outline.
            curved, stroked = True, stroked or Box(*path["rect"]).height > 30
    if not stroked:
        return rectangles, [], curved
    for x0, y0, x1, y1 in rectangles:
        segments += [Box(x0, y0, x1, y0), Box(x0, y1, x1, y1), Box(x0, y0, x0, y1), Box(x1, y0, x1, y1)]
    half = min(path.get("width") or 0.5, RULE_THICKNESS) / 2
    shortest = 4 * RULE_THICKNESS if curved else 0.0
    edges = [
        Box(box.x0, box.cy - half, box.x1, box.cy + half)
        if box.width >= box.height
        else Box(box.cx - half, box.y0, box.cx + half, box.y1)
        for box in segments
        if max(box.width, box.height) > shortest
    ]
    return rectangles, edges, curved


def _tiles(pictures: list[Box]) -> list[list[int]]:
    """Printer drivers cut one picture into strips. Strips touch; a picture that lies on another is its own."""
    apart = [index for index, box in enumerate(pictures) if min(box.width, box.height) > 100]
    strips = [index for index, box in enumerate(pictures) if min(box.width, box.height) <= 100]
    groups = clusters([pictures[index] for index in strips], 0.5, 0.5)
    return [[index] for index in apart] + [[strips[index] for index in group] for group in groups]


def _merge_plot_marks(shapes: list[Shape]) -> list[Shape]:
    if len(shapes) <= MAX_SHAPES:
        return shapes
    large, marks = list[Shape](), list[Box]()
    for shape in shapes:
        if shape.rectangular and shape.box.width > 12 and shape.box.height > 6:
            large.append(shape)
        else:
            marks.append(shape.box)
    plots = (Box.around(marks[index] for index in group) for group in clusters(marks, 8, 8))
    return large + [Shape(box, stroked=True, rectangular=False) for box in plots]


def _outlined_text(glyphs: list[tuple[Box, int]]) -> list[Box]:
    glyphs = [(box, strokes) for box, strokes in glyphs if box.height >= GLYPH_HEIGHT[0]]
    areas = []
    for group in clusters([box for box, _ in glyphs], 10, 2):
        strokes = [glyphs[index][1] for index in group]
        area = Box.around(glyphs[index][0] for index in group)
        # The markers of a plot are all alike; letters are not.
        varied = len(set(strokes)) >= 3 or max(strokes) >= FEWEST_STROKES
        if sum(strokes) >= FEWEST_STROKES and varied and (len(group) > 1 or area.width > 1.5 * area.height):
            areas.append(area)
    return areas

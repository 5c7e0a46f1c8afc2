"""Renders and segments one OCR request, and maps what is found there back to the page."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pagegate.processors.boxes import join_rules
from pagegate.processors.extract.spans import read_pictures
from pagegate.processors.frame import render_frame
from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.artwork import find_rules
from pagegate.processors.ocr.image.keys import without_cut_marks, without_key_frames
from pagegate.processors.ocr.image.lettering import find_lettering
from pagegate.processors.ocr.image.perspective import find_perspective, paper_only
from pagegate.processors.ocr.image.pixels import cover
from pagegate.processors.ocr.image.raster import Raster, flatten, render, rotation
from pagegate.processors.ocr.image.segmentation import LINE_OR_TWO, Segmentation, segment
from pagegate.processors.ocr.text.pieces import OcrLine
from pagegate.processors.ocr.text.reading import Readers
from pagegate.processors.ocr.upright import set_upright
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import PageType, Render
from pagegate.schemas.geometry import IDENTITY, Box, Homography, Transform
from pagegate.schemas.page import OcrRequest, PageContent, Word

LEAST_PICTURE_SKEW, MAX_PICTURE_SKEW = 1, 6
"""Degrees. A picture's lines are short enough to bear less; and marks at a steeper angle are a curve of a chart."""
LEAST_TURNED_TEXT = 40
"""In ems. The title of a chart's axis is shorter."""
LEGIBLE_SAMPLES = 6
"""A line of print must be this many of its picture's own pixels high."""
TEXT_COVER = 0.12
"""A picture with this share of its area under words is a picture of text, and no figure."""


@dataclass
class Region:
    request: OcrRequest
    segments: Segmentation
    to_frame: Transform
    """From the raster's pixels to the page's reading frame."""
    lines: list[OcrLine] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    is_artwork: bool = False
    """It is a photograph, a logo, a chart or a screenshot, and no picture of text."""
    dropped_labels: bool = False
    """Unsure lettering was left out, so the picture must stay a figure to show it."""

    def place(self, box: Box) -> Box:
        return _moved(box, self.to_frame)

    @property
    def angle(self) -> int:
        """In the reading frame, that of a line which is level in the raster."""
        return 90 * round(math.atan2(self.to_frame.b, self.to_frame.a) / (math.pi / 2)) % 360

    @property
    def pixels(self) -> float:
        """The area of the request, with any margins that the raster lacks."""
        return self.request.box.area / self.scale**2

    @property
    def scale(self) -> float:
        return 72 / self.segments.raster.dpi


def shows_native_text(request: OcrRequest) -> bool:
    """Whether the raster includes native text. Leaving it out uncovers what a stamp hides, and saves time."""
    return request.cause in ("unhealthy_text", "forced")


def open_region(page: PageContent, request: OcrRequest, source: SourcePage, readers: Readers) -> Region:
    """Renders and segments a request. A whole page that is turned, skewed or in perspective gets a new frame."""

    def draw(to_pixels: Transform, area: Box) -> Gray:
        return render_frame(page, source, to_pixels, area, text=shows_native_text(request))

    dpi = _source_dpi(page, request.box, source) if request.cause in ("scan", "picture") else None
    raster, slant = render(draw, request.box, dpi, whole_page=request.cause == "scan")
    if request.cause == "scan" and not page.words + page.candidates and (found := find_perspective(raster)):
        to_frame, to_display = Homography.of(page.to_display.inverse()), Homography.of(page.to_display)
        page.perspective = to_frame.then(found[0]).then(to_display)
        raster, slant = render(paper_only(draw, found[1]), request.box, dpi, whole_page=True)
        raster = replace(raster, steps=("perspective", *raster.steps))
        page.trace.marks = []  # they are of the photograph, in which the table's grain looks like print
    if request.cause == "scan" or (request.cause == "outlines" and not page.words):
        if readers.asked.rotate is None:
            segments = set_upright(raster, slant, readers)
        else:
            segments = segment(raster.turned((slant + 45) % 90 - 45))
        return Region(request, segments, _reframe(page, request, segments.raster))
    if request.cause == "picture" and abs(slant) >= MAX_PICTURE_SKEW and _is_turned_text(raster, slant):
        segments = set_upright(raster, slant, readers)
    elif request.cause in ("picture", "outlines"):
        segments = _segment_drawing(page, request, raster, slant)
        _drop_illegible(segments, LEGIBLE_SAMPLES * raster.dpi / dpi if dpi else 0)
    elif request.cause == "unhealthy_text" and page.page_type is not PageType.CORRUPTED_TEXT:
        segments = segment(without_key_frames(without_cut_marks(raster)))
    else:
        segments = segment(raster)
    return Region(request, segments, segments.raster.to_frame)


def _segment_drawing(page: PageContent, request: OcrRequest, raster: Raster, slant: float) -> Segmentation:
    """Segments a picture, or text drawn as outlines, on a page that has native text."""
    picture = request.cause == "picture"
    if picture and LEAST_PICTURE_SKEW < abs(slant) < MAX_PICTURE_SKEW and not _has_level_rule(raster):
        raster = raster.turned(slant)
    if len(raster.gray) < LINE_OR_TWO * raster.em:
        raster = without_key_frames(raster)
    segments = segment(raster, picture=picture)
    # Native text may have an outline or a shadow that is drawn apart from it, and so shows in the raster.
    to_pixels = raster.to_frame.inverse()
    native = [to_pixels.box(word.box.padded(1)) for word in page.words if word.box.touches(request.box)]
    segments.lettering = [box for box in segments.lettering if cover(box, native) < 0.8]
    segments.strips = [replace(strip, pictured=True) for strip in segments.strips if cover(strip.box, native) < 0.8]
    return segments


def _drop_illegible(segments: Segmentation, least: float) -> None:
    """Leaves out lines that are too low to be read. Engines would only guess at them."""
    segments.lettering = [box for box in segments.lettering if min(box.width, box.height) >= least]
    segments.strips = [strip for strip in segments.strips if strip.height >= least]


def _is_turned_text(raster: Raster, slant: float) -> bool:
    """Whether a picture has far more print at this slant than level, as a page that was pasted in sideways has."""
    level, turned = (
        sum(box.width for box in find_lettering(each.gray, each.em)) for each in (raster, raster.turned(slant))
    )
    return turned > max(1.8 * level, LEAST_TURNED_TEXT * raster.em)


def _has_level_rule(raster: Raster) -> bool:
    """A screenshot's frame or a table's rule shows that the picture is level, whatever its few letters suggest."""
    rules = find_rules(flatten(raster.gray, raster.em), raster.em)
    return any(rule.width > raster.gray.shape[1] / 3 for rule in rules)


@lru_cache(maxsize=1)
def _images(source: SourcePage) -> list[dict[str, Any]]:
    return read_pictures(source, IDENTITY)


def _source_dpi(page: PageContent, box: Box, source: SourcePage) -> float | None:
    """The resolution of the one picture that fills the box, if one does."""
    area = page.to_display.box(box).area
    filling = [image for image in _images(source) if 0.8 * area < Box(*image["bbox"]).area < 1.25 * area]
    if len(filling) != 1:
        return None
    a, b, c, d, _, _ = filling[0]["transform"]
    return float(72 * max(filling[0]["width"] / abs(complex(a, b)), filling[0]["height"] / abs(complex(c, d))))


def _reframe(page: PageContent, request: OcrRequest, raster: Raster) -> Transform:
    """Turns the reading frame as the raster was turned. Returns the way from the raster's pixels into the new one."""
    height, width = raster.gray.shape
    shown = raster.to_frame.then(page.to_display)
    page.render = Render(dpi=round(raster.dpi, 2), width=width, height=height, transform=[round(v, 6) for v in shown])
    if not raster.degrees:
        return raster.to_frame
    old, quarter = page.frame, 90 * round(raster.degrees / 90)
    turn = rotation(raster.degrees, old[2:], (old.height, old.width) if quarter % 180 else old[2:])
    page.to_display = turn.inverse().then(page.to_display)
    for word in page.words + page.candidates:
        word.box, word.angle = _moved(word.box, turn), (word.angle + quarter) % 360
    page.rules = [_moved(rule, turn) for rule in page.rules]
    page.pictures = [_moved(box, turn) for box in page.pictures]
    page.hazard_signs = [_moved(box, turn) for box in page.hazard_signs]
    page.comments = [replace(comment, box=_moved(comment.box, turn)) for comment in page.comments]
    page.shapes = [replace(shape, box=_moved(shape.box, turn)) for shape in page.shapes]
    request.box = _moved(request.box, turn)
    return raster.to_frame.then(turn)


def _moved(box: Box, transform: Transform) -> Box:
    """Transforms a box's centre and keeps its size. The box around its corners would grow with each slight turn."""
    middle = transform.box(box)
    scale = abs(complex(transform.a, transform.b))
    width, height = (box.width, box.height) if abs(transform.a) >= abs(transform.b) else (box.height, box.width)
    return Box(middle.cx, middle.cy, middle.cx, middle.cy).padded(scale * width / 2, scale * height / 2).rounded()


def add_artwork(page: PageContent, region: Region) -> None:
    """Replaces a picture of text by the rules, boxes and smaller pictures that it shows."""
    request, segments = region.request, region.segments
    if request.cause not in ("scan", "picture") or not region.words:
        return
    figure = segments.pictures or region.dropped_labels or _cover(region.words, request.box) < TEXT_COVER
    if request.cause == "picture" and figure:
        return
    page.pictures = [box for box in page.pictures if box.share_in(request.box.padded(2)) < 0.9]
    page.pictures += [box for box in map(region.place, segments.pictures) if _cover(region.words, box) < TEXT_COVER]
    page.rules += join_rules([region.place(rule) for rule in segments.rules])
    page.shapes += [replace(shape, box=region.place(shape.box)) for shape in segments.shapes]


def _cover(words: list[Word], box: Box) -> float:
    return sum(word.box.area for word in words if box.holds_centre(word.box)) / box.area

"""What a raster shows besides text: rules, shaded boxes and pictures. All boxes are in its pixels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import Mask, above, find_components, grown, quantiles, transposed, window_of
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

RULE_CONTRAST = 13
"""The least that a rule is darker than the paper on both sides of it."""
RULE_STEP = 4
"""Rules are followed in steps of this many pixels."""
LONG_RULE, SHORT_RULE, THICK_RULE = 2.5, 1.15, 0.35
"""In ems. A short rule could be a dash or a letter's stem, so it counts only where it joins two long ones."""
WORD = 8
"""Few words are longer, in ems."""
RULE_ASPECT = 16
"""No stroke of a letter is this many times as long as it is thick."""
TINT = 8
"""The least that a shaded box is darker than the paper."""
DARK_GROUND = 0.8
"""On a ground under this share of the paper's brightness, text may be lighter than what is around it."""
MIN_PICTURE = 3.0
"""Each side, in ems."""


class Fill(NamedTuple):
    box: Box
    shades: Gray
    """A small picture of its ground, without the print."""
    inside: Mask
    """Of that picture, the pixels that are well within its outline."""


@dataclass
class Ground:
    shapes: list[Shape]
    pictures: list[Box]
    dark: Gray | None
    """Non-zero where text is not simply dark marks on paper, and only a detector can find it."""
    panels: list[Box] = field(default_factory=list)
    """Dark boxes of one shade, such as a banner or a table's header. They are not part of `dark`."""
    fills: list[Fill] = field(default_factory=list)
    """The parts of `dark` that are of flat shades, such as the slices of a pie."""
    papery: bool = True
    """A good part of it is of one light shade."""


def find_ground(gray: Gray, em: float) -> Ground:
    """Estimates the background at a lower resolution, and sorts its dark areas into panels, fills and pictures."""
    step = max(1, round(em / 7))
    # Letters cover under half of any patch, so the median is the ground, whether they are darker or lighter than it.
    small = np.ascontiguousarray(gray[::step, ::step])
    ground = small
    for _ in range(3):  # as good as one median of 9 by 9, and eight times as quick
        ground = np.asarray(cv2.medianBlur(ground, 5), np.uint8)
    [paper] = quantiles(ground[::4, ::4], 0.9)
    paper = paper if paper > 140 else 255
    if ground.min() > paper - TINT:
        return Ground([], [], None)
    cell = em / step
    even_ground = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < TINT
    shapes, flat = _shaded_boxes(ground, even_ground, small, paper, cell)
    dark = np.zeros_like(ground)
    pictures, panels, fills = [], [], []
    labels, boxes, areas = find_components(ground < round(DARK_GROUND * paper))
    for label in np.flatnonzero((boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 0.7 * cell):
        (x, y, right, bottom), area = boxes[label].tolist(), areas[label]
        width, height = right - x, bottom - y
        a_letter = max(width, height) < 4 * cell and not (width > 2 * cell and area > 0.8 * width * height)
        if a_letter:
            continue
        window = np.s_[y : y + height, x : x + width]
        own = labels[window] == label
        box = Box(x * step, y * step, (x + width) * step, (y + height) * step)
        shades = ground[window][own]
        plain = np.mean(np.abs(small[window][own] - np.median(shades)) < 3 * TINT)
        if plain < 0.5 and height < 2.5 * cell:  # heavy, blurred letters
            continue
        if plain > 0.8 and shades.min() > 0.55 * paper and _fades_out(own, even_ground[window]):
            continue
        panel = _trimmed(box.padded(step), gray, shade := float(np.median(shades)))
        even = np.mean(np.abs(gray[window_of(panel)][::step, ::step] - shade) < 3 * TINT)
        if even > 0.65 and 0.75 < panel.area / (area * step * step) < 1.25 and panel.height > 0.6 * em:
            panels.append(panel)
            continue
        dark[window][own] = 1
        if np.mean(cv2.absdiff(small[window], ground[window])[own] < TINT) > 0.7:
            fills.append(Fill(box, ground[window], ~grown(~np.pad(own, 1), 5, 5)[1:-1, 1:-1]))
        if min(width, height) > MIN_PICTURE * cell and area > 0.3 * width * height and flat[window][own].mean() < 0.5:
            pictures.append(box)
    for shape in shapes:
        shape.box = Box(*(value * step for value in shape.box))
    if not dark.any():
        return Ground(shapes, pictures, None, panels)
    papery = bool(np.mean(ground > paper - TINT) > 0.3)
    closed = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((7, 9), np.uint8))  # over the holes of large letters
    full = cv2.resize(grown(closed > 0).view(np.uint8), None, fx=step, fy=step, interpolation=cv2.INTER_NEAREST)
    return Ground(shapes, pictures, np.asarray(full[: gray.shape[0], : gray.shape[1]]), panels, fills, papery)


def _fades_out(area: Mask, even: Mask) -> bool:
    """Whether most of an area's outline is no edge, as that of a vignette's corner is not. Print on it is on paper."""
    outline = area & grown(~area)
    return bool(outline.any() and even[outline].mean() > 0.6)


def _trimmed(box: Box, gray: Gray, shade: float) -> Box:
    """A panel's rough box, cut back to the rows and columns that have its shade."""
    rows, columns = window_of(box)
    own = cv2.LUT(gray[rows, columns], (np.abs(np.arange(256) - shade) < 4 * TINT).view(np.uint8))
    counts = (cv2.reduce(own, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S) for axis in (1, 0))
    ys, xs = (np.flatnonzero(count >= 0.7 * count.max()).tolist() for count in counts)
    return Box(columns.start + xs[0], rows.start + ys[0], columns.start + xs[-1] + 1, rows.start + ys[-1] + 1)


def _shaded_boxes(ground: Gray, even: Mask, small: Gray, paper: float, em: float) -> tuple[list[Shape], Gray]:
    """Rectangles of one shade, and a mask of them."""
    labels, boxes, areas = find_components(even & (ground <= paper - TINT), connectivity=4)
    sides = boxes[:, 2:] - boxes[:, :2]
    filled = (sides.min(axis=1) >= 0.55 * em) & (areas >= np.maximum(2 * em * em, 0.6 * sides.prod(axis=1)))
    shapes, mask = [], np.zeros_like(ground)
    for label in np.flatnonzero(filled):
        box, area = Box(*boxes[label].tolist()), areas[label]
        window = window_of(box)
        shades = ground[window][labels[window] == label]
        # Dense, blurred print lowers the median too, but paper shows between its letters.
        faint = area < 6 * em * em and shades.mean() > paper - 2.5 * TINT
        if (
            not faint
            and shades.std() < 2 * TINT
            and quantiles(small[window], 0.7)[0] < min(paper - TINT / 2, shades.mean() + 3 * TINT)
        ):
            shade = min(255, int(np.median(shades) * 255 / paper))
            shapes.append(Shape(box.padded(1), fill=shade * 0x010101))
            mask[window] = 1
    return shapes, mask


def inverted(panel: Gray, em: float) -> Gray | None:
    """A panel's light text as dark marks on white. None if its text is the darker."""
    shade = float(np.median(panel[::2, ::2]))
    rim = max(2, round(em / 14))  # where the paper around it may show
    inner = panel[rim:-rim, rim:-rim]
    if np.count_nonzero(inner > shade + 40) <= np.count_nonzero(inner < shade - 40):
        return None
    marks = cv2.convertScaleAbs(above(inner, shade), alpha=255 / max(255 - shade, 80))
    return np.asarray(255 - np.pad(marks, rim), np.uint8)


def marks_on_fill(fill: Fill, gray: Gray, em: float) -> Gray:
    """The print on a fill, be it light or dark, as dark marks on white.

    A mark must differ from the ground, which the gaps between letters do not, and be thin, which an edge is not.
    """
    image = gray[window_of(fill.box)]
    ground, inside = (
        np.asarray(cv2.resize(each, image.shape[::-1], interpolation=cv2.INTER_NEAREST), np.uint8)
        for each in (fill.shades, fill.inside.view(np.uint8))
    )
    thin = np.ones((round(em / 2) | 1,) * 2, np.uint8)
    darker = cv2.min(cv2.subtract(ground, image), cv2.morphologyEx(image, cv2.MORPH_BLACKHAT, thin))
    lighter = cv2.min(cv2.subtract(image, ground), cv2.morphologyEx(image, cv2.MORPH_TOPHAT, thin))
    marks = (
        cv2.divide(each, np.maximum(room, 100), scale=255) for each, room in ((darker, ground), (lighter, ~ground))
    )
    return ~(np.asarray(cv2.max(*marks), np.uint8) * inside)


def find_rules(flat: Gray, em: float) -> list[Box]:
    """Level and upright lines on an image whose ground is white."""
    views = flat, np.asarray(cv2.transpose(flat), np.uint8)  # In the second, upright lines are level.
    strokes = [_level_strokes(turned, em) for turned in reversed(views)]
    # Text has many short strokes, so those are measured only where a long rule crosses their way.
    measured = [
        _ridges(view, [box for box in own if box.width + 2 >= LONG_RULE * em], em)
        for view, own in zip(views, strokes, strict=True)
    ]
    long = [[box for box in own if _is_long(box, em)] for own in measured]
    rules = []
    for view, own, ridges, across in zip(views, strokes, measured, reversed(long), strict=True):
        crossing = list(map(transposed, across))
        short = [box for box in own if box.width + 2 < LONG_RULE * em and _crossings(box.padded(2), crossing)]
        rules.append(
            [
                box
                for box in ridges + _ridges(view, short, em)
                if _is_long(box, em) or _crossings(box, crossing) + _is_hairline(box) > 1
            ]
        )
    return rules[0] + list(map(transposed, rules[1]))


def _crossings(box: Box, rules: list[Box]) -> int:
    return sum(box.touches(rule, RULE_STEP) for rule in rules)


def find_light_rules(gray: Gray, shapes: list[Shape], em: float) -> list[Box]:
    """The white lines between the cells of a shaded table."""
    rules = []
    for box in (shape.box for shape in shapes if shape.box.width > 2 * WORD * em):
        left, top = max(0, round(box.x0)), max(0, round(box.y0))
        patch = gray[top : round(box.y1), left : round(box.x1)]
        lighter = 255 - above(patch, float(np.median(patch[::4, ::4])))
        for x0, y0, x1, y1 in _strokes(lighter, em):
            rule = Box(left + x0, top + y0, left + x1, top + y1)
            if rule.width > WORD * em or (rule.height > rule.width and rule.height > min(0.8 * box.height, WORD * em)):
                rules.append(rule)
    return rules


def _strokes(flat: Gray, em: float) -> list[Box]:
    turned = np.asarray(cv2.transpose(flat), np.uint8)
    level, upright = _ridges(flat, _level_strokes(turned, em), em), _ridges(turned, _level_strokes(flat, em), em)
    return level + list(map(transposed, upright))


def _is_hairline(box: Box) -> bool:
    return max(box.width, box.height) > 0.6 * RULE_ASPECT * min(box.width, box.height)


def _is_long(box: Box, em: float) -> bool:
    thickness, length = sorted((box.width, box.height))
    return length >= max(LONG_RULE * em, RULE_ASPECT * (thickness - 2))


def _level_strokes(turned: Gray, em: float) -> list[Box]:
    """Those of an image that is given transposed, since rows are combined more quickly than columns."""
    if len(turned) < RULE_STEP:
        return []
    # A step is as light as its lightest pixel, so the gaps between letters break up rows of text. Pixels first take
    # the darkest of their neighbours, which mends a ragged or slightly slanting line.
    mended = cv2.erode(turned[: len(turned) - len(turned) % RULE_STEP], np.ones((2, 2), np.uint8))
    steps = cv2.transpose(mended.reshape(-1, RULE_STEP, turned.shape[1]).max(axis=1))
    run = np.ones((1, round(SHORT_RULE * em / RULE_STEP) | 1), np.uint8)
    ridges = cv2.morphologyEx(steps, cv2.MORPH_BLACKHAT, np.ones((round(THICK_RULE * em) + 3 | 1, 1), np.uint8))
    strokes = cv2.morphologyEx((ridges > RULE_CONTRAST).view(np.uint8), cv2.MORPH_OPEN, run)
    outlines = cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [Box(x * RULE_STEP, y, (x + w) * RULE_STEP, y + h) for x, y, w, h in map(cv2.boundingRect, outlines)]


def _ridges(flat: Gray, strokes: list[Box], em: float) -> list[Box]:
    return [ridge for stroke in strokes if (ridge := _ridge(flat, stroke, em))]


def _ridge(flat: Gray, stroke: Box, em: float) -> Box | None:
    """The rows of a stroke that are a line: thin, and far darker than a row close by on either side."""
    x0, y0, x1, y1 = map(int, stroke)
    reach = round(em / 7)
    top = max(0, y0 - reach)
    darkness = (255 - cv2.reduce(flat[top : y1 + reach, x0:x1], 1, cv2.REDUCE_AVG).ravel()).tolist()
    peak = max(darkness)
    first = last = darkness.index(peak)
    while first and darkness[first - 1] > 0.4 * peak:
        first -= 1
    while last + 1 < len(darkness) and darkness[last + 1] > 0.4 * peak:
        last += 1
    flanks = darkness[max(0, first - reach) : first], darkness[last + 1 : last + 1 + reach]
    # Serifs that touch can make a line as long as a word, but they have their stems on one side, and gaps.
    crowding = 0.12 if x1 - x0 < WORD * em else 0.25
    at_edges = top == 0, y1 + reach >= len(flat)  # elsewhere, a side without a flank is as dark as letters are
    clear = all(
        min(flank) < crowding * peak if flank else at_edge for flank, at_edge in zip(flanks, at_edges, strict=True)
    )
    if not clear or last - first >= THICK_RULE * em + (x1 - x0) / 200 or peak < 0.7 * RULE_CONTRAST:
        return None
    along = 255 - flat[max(0, top + first - 1) : top + last + 2, x0:x1].min(axis=0)
    gaps = np.count_nonzero(along < 0.45 * quantiles(along, 0.5)[0]) / len(along)
    return Box(x0 - 2, top + first, x1, top + last + 1) if gaps < (0.04 if x1 - x0 < WORD * em else 0.1) else None

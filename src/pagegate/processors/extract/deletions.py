"""Text that is struck out or blacked out. Either may cover part of a word, so both are judged letter by letter."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.art import Art
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.spans import RawLine, RawSpan, angle_of
from pagegate.processors.extract.words import Drawn
from pagegate.processors.marks.placement import Symbol
from pagegate.schemas.document import REDACTED
from pagegate.schemas.geometry import Box

STRIKE_BAND = (0.14, 0.5)
"""How far above the baseline a line strikes text out, in font sizes. An underline is lower, and an overline higher."""
OVERSHOOT = 1.2
"""In font sizes. A line that runs further past its text is a rule or a chart's grid."""
BLACK = 70
"""The lightest grey, out of 255, that blacks text out."""
PALE = 215
"""A patch that is lighter than this is a tint of the paper."""
THINNEST_BAR = 4.0
"""Points."""

Char = dict[str, Any]


class _Placed(NamedTuple):
    box: Box
    line: RawLine


def strike(lines: list[RawLine], art: Art, marked: list[Box], ink: PageInk) -> None:
    """Sets `struck` on the spans that a stroke crosses out or an annotation has `marked`, and drops those strokes."""
    strokes = [box for box in dict.fromkeys(art.rules + art.dashes) if box.width > 2 * box.height]
    strokes += [
        each.box for each in art.shapes if each.fill is None and max(12, 1.2 * each.box.height) < each.box.width
    ]
    if not strokes and not marked:
        return
    nearby = SpatialIndex(_Placed(Box(*line["bbox"]), line) for line in lines)
    struck: set[int] = set()
    used: set[Box] = set()
    for stroke in strokes:
        crossed = [each.line for each in nearby.within(stroke.x0, stroke.cy, stroke.x1, stroke.cy)]
        if crossed and (chars := _crossed_out(stroke, crossed, ink)):
            struck.update(map(id, chars))
            used.add(stroke)
    for box in marked:
        core = box.padded(0, -0.15 * box.height) if box.width > box.height else box
        chars = [char for each in nearby.within(*box) for _, char in _chars(each.line) if _is_in(char, core, box)]
        struck.update(map(id, chars))
    art.rules = [rule for rule in art.rules if rule not in used]
    art.shapes = [shape for shape in art.shapes if shape.box not in used]
    for line in lines if struck else ():
        line["spans"] = list(_split(line["spans"], lambda char: id(char) in struck))


def black_bars(art: Art, ink: PageInk) -> list[Box]:
    """Shapes and pictures that are black all over, with no text to be seen on them."""
    dark = [shape.box for shape in art.shapes if shape.fill is not None and max(shape.fill.to_bytes(3)) <= BLACK]
    bars = []
    for box in dict.fromkeys(dark + art.pictures):
        if min(box.width, box.height) >= THINNEST_BAR:
            window = ink.window(*box.padded(-1.5))
            ground = ink.ground[window]
            if ground.size and ground.max() <= min(BLACK, int(ground.min()) + VISIBLE) and not _shows_text(ink, window):
                bars.append(box)
    return bars


def redact(lines: list[RawLine], bars: list[Box]) -> dict[Box, list[Symbol]]:
    """Removes the characters under the bars. Returns, for each bar that hid some, their place on each line."""
    nearby = SpatialIndex(_Placed(Box(*line["bbox"]), line) for line in lines if bars)
    found: dict[Box, list[Symbol]] = {}
    for bar in bars:
        for _, line in nearby.within(*bar):
            hidden = [(span, char) for span, char in _chars(line) if _is_in(char, bar, bar)]
            if not any(char["c"].strip() for _, char in hidden):
                continue
            span, places = hidden[0][0], found.setdefault(bar, [])
            box = Box.around(Box(*char["bbox"]) for _, char in hidden)
            if not angle_of(line):
                box = box._replace(y0=span["origin"][1] - 0.8 * span["size"], y1=span["origin"][1] + 0.2 * span["size"])
            if places and places[-1].box.y_overlap(box) > span["size"] / 2:
                box = Box.around((places.pop().box, box))
            places.append(Symbol(box, REDACTED, round(span["size"], 2)))
            gone = {id(char) for _, char in hidden}
            for each in line["spans"]:
                each["chars"] = [char for char in each["chars"] if id(char) not in gone]
    return found


def painted_out(visible: list[Drawn], hidden: list[Drawn], ink: PageInk) -> dict[Box, list[Symbol]]:
    """Words under a patch of grey or of a colour, in the middle of a line whose other words show."""
    shown = {drawn.word.line for drawn in visible} if hidden else ()
    found = {}
    for _, run in groupby(hidden, lambda drawn: drawn.word.line):
        words = [drawn for drawn in run if drawn.painted and drawn.word.line in shown and not drawn.word.angle]
        if words and not any(each.word.box.touches(words[0].ink.padded(-1)) for each in visible):
            ground = ink.ground[ink.window(*Box.around(drawn.ink for drawn in words).padded(-1))]
            if ground.size and ground.max() < min(PALE, int(ground.min()) + VISIBLE):
                box = Box.around(drawn.word.box for drawn in words)
                found[box] = [Symbol(box, REDACTED, words[0].word.size)]
    return found


def _shows_text(ink: PageInk, window: tuple[slice, slice]) -> bool:
    """Black text on a bar that is not quite black changes its pixels, and still cannot be read."""
    return bool(ink.text[window].max() > BLACK / 2)


def _chars(line: RawLine) -> Iterator[tuple[RawSpan, Char]]:
    return ((span, char) for span in line["spans"] for char in span["chars"])


def _is_in(char: Char, core: Box, whole: Box) -> bool:
    """The middle of a letter must be in the core. A full stop or a comma lies low, and need only be in the whole."""
    return (core if char["c"].isalnum() else whole).holds_centre(Box(*char["bbox"]))


def _crossed_out(stroke: Box, lines: list[RawLine], ink: PageInk) -> list[Char]:
    """The characters that the stroke runs through, if it begins and ends with them."""
    crossed, size = list[Char](), 0.0
    for line in lines:
        for span in () if angle_of(line) else line["spans"]:
            if span["alpha"] and STRIKE_BAND[0] * span["size"] < span["origin"][1] - stroke.cy:
                own = [
                    char for char in span["chars"] if stroke.x0 < (char["bbox"][0] + char["bbox"][2]) / 2 < stroke.x1
                ]
                if own and span["origin"][1] - stroke.cy < STRIKE_BAND[1] * span["size"]:
                    crossed, size = crossed + own, max(size, span["size"])
    letters = [Box(*char["bbox"]) for char in crossed if char["c"].isalnum()]
    if not letters or stroke.height > 1.5 * size:
        return []
    text = Box.around(Box(*char["bbox"]) for char in crossed if char["c"].strip())
    reach = min(OVERSHOOT * size, 0.3 * size + 0.25 * text.width)
    fits = text.x0 - stroke.x0 < reach and stroke.x1 - text.x1 < reach and stroke.width > 0.9 * text.width
    through = sum(box.y0 < stroke.cy < box.y1 for box in letters) > len(letters) / 2
    # A label may be set on a patch that hides the line behind it, and a ring around a word leaves its middle clear.
    middle = Box(stroke.cx, stroke.cy, stroke.cx, stroke.cy).padded(1, 2 + min(stroke.height / 2, 0.1 * size))
    shown = fits and through and ink.contrast(middle) >= VISIBLE
    return crossed if shown else []


def _split(spans: list[RawSpan], is_struck: Callable[[Char], bool]) -> Iterator[RawSpan]:
    for span in spans:
        for struck, chars in groupby(span["chars"], is_struck):
            yield span | {"chars": list(chars), "struck": struck}

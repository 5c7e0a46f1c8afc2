"""Drawn strokes that are text: TeX's underscores, and the bar of a typed ≤. Lengths are in font sizes."""

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.words import DESCENT
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape, Word

PITCH = 0.36
"""TeX's underscore is a stroke of 0.3 after a gap of 0.06."""
TOUCH = 0.12
"""Less than the thinnest space between words."""
ON_BASELINE = 0.07
"""An underline lies lower, and a minus or a chart's tick higher."""
UNDERLINED = {"<": "≤", ">": "≥", "+": "±"}


def with_underscores(words: list[Word], dashes: list[Box], ink: PageInk) -> list[Word]:
    if not dashes:
        return words
    nearby = SpatialIndex(Shape(dash) for dash in dashes)
    _complete_signs(words, nearby, ink)
    joined: list[Word] = []
    after: Box | None = None
    for word in words:
        strokes = [] if word.angle else _strokes_beside(word, nearby, ink)
        before = next((stroke for stroke in strokes if stroke.cx < word.box.x0), None)
        if before and before == after:
            joined[-1].text += word.text
            joined[-1].box = Box.around((joined[-1].box, word.box))
        else:
            joined.append(word)
            if before:
                word.text, word.box = _typed(before, word.size) + word.text, word.box._replace(x0=before.x0)
        last = joined[-1]
        if after := next((stroke for stroke in strokes if stroke.cx > word.box.x1), None):
            last.text, last.box = last.text + _typed(after, word.size), last.box._replace(x1=after.x1)
    return joined


def _complete_signs(words: list[Word], dashes: SpatialIndex[Shape], ink: PageInk) -> None:
    """Typists make ≤, ≥ and ± by underlining <, > and +. The stroke is only as long as that sign."""
    for word in words:
        if word.text[0] not in UNDERLINED or word.angle:
            continue
        x0, _, _, y1 = word.box
        for box in (dash.box for dash in dashes.within(x0, y1 - (DESCENT + ON_BASELINE) * word.size, x0 + 2, y1)):
            fits = abs(box.x0 - x0) < TOUCH * word.size and 0.4 < box.width / word.size < 0.75
            if fits and ink.contrast(box.padded(0, 1)) >= VISIBLE:
                word.text = UNDERLINED[word.text[0]] + word.text[1:]
                break


def _strokes_beside(word: Word, dashes: SpatialIndex[Shape], ink: PageInk) -> list[Box]:
    x0, _, x1, y1 = word.box
    size = word.size
    base, touch = y1 - DESCENT * size, TOUCH * size
    return [
        box
        for dash in dashes.within(x0 - touch, base - size, x1 + touch, y1)
        if abs((box := dash.box).cy - base) < ON_BASELINE * size
        and box.x_overlap(word.box) < touch
        and _typed(box, size)
        and ink.contrast(box.padded(0, 1)) >= VISIBLE
    ]


def _typed(stroke: Box, size: float) -> str:
    """One underscore or two, where the stroke is just that long. Anything else is a blank to fill in, or a rule."""
    count = (stroke.width / size + 0.06) / PITCH
    return "_" * round(count) if 0.8 < count < 2.2 and abs(count - round(count)) < 0.2 else ""

"""Which words a reader can see.

There are too many ways to hide text to list them: render modes, colours, covers, clips, masks, blend modes, empty
glyphs. So the page is drawn with and without its text, and a word is visible if it makes a difference. Two rules
cover the case that this cannot see, where other text makes the difference in the same place.
"""

from itertools import chain, compress, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.art import Art
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.spans import RawLine
from pagegate.processors.extract.words import Drawn
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Box, Transform

SMALLEST_SIZE = 2.0
"""Points. Smaller type prints as a grey line."""
FINE_PRINT = 5.0
"""Pixels. Type under this size, and a lone full stop or dash, covers only part of each pixel that it touches."""
WIDEST_ROW = 64
"""Runs of text side by side that are compared with each other."""


def split_by_visibility(
    words: list[Drawn], ink: PageInk, source: SourcePage, to_frame: Transform
) -> tuple[list[Drawn], list[Drawn]]:
    """The visible words and the hidden ones."""
    painted = [drawn for drawn in words if drawn.painted and drawn.word.size >= SMALLEST_SIZE]
    unsure = compress(painted, ~_plainly_visible(painted, ink)) if painted else ()
    doubtful = [each for each in unsure if not (each.as_paths or (_changes_page(each, ink) and _stands_out(each, ink)))]
    gone = set(map(id, doubtful))
    if doubtful:  # Red on green of the same brightness vanishes in grey.
        in_color = PageInk(source, to_frame, ink.frame, color=True)
        plain = [drawn.ink.padded(1 / ink.scale) for drawn in painted if id(drawn) not in gone]
        for drawn in doubtful:
            # Letters in the colour of their ground may have an outline, unless the marks are a neighbour's.
            if _changes_page(drawn, in_color) and (
                _stands_out(drawn, in_color) or not any(drawn.ink.touches(box) for box in plain)
            ):
                gone.remove(id(drawn))
    shown = [drawn for drawn in painted if id(drawn) not in gone] if gone else painted
    covered = _painted_over(shown, source, to_frame)
    if len(shown) == len(words) and not covered:
        return words, []
    kept = set(map(id, shown)) - set(map(id, covered))
    return [drawn for drawn in words if id(drawn) in kept], [drawn for drawn in words if id(drawn) not in kept]


def reveal_type3(lines: list[RawLine], art: Art, source: SourcePage, ink: PageInk) -> None:
    """MuPDF draws some Type 3 glyphs as paths and reports their text as unpainted. Those paths become text again."""
    unpainted = [span for line in lines for span in line["spans"] if not span["alpha"]]
    fonts = {name for _, _, kind, *names in source.fonts if kind == "Type3" for name in names} if unpainted else ()
    for span in unpainted if fonts else ():
        box = Box(*span["bbox"])
        glyphs = [Box(*char["bbox"]) for char in span["chars"] if char["c"].strip()]
        is_type3 = span["font"] in fonts or span["font"].startswith("Type3")
        on_picture = any(box.share_in(picture) > 0.5 and picture.area > 2 * box.area for picture in art.pictures)
        if is_type3 and not on_picture and glyphs and all(ink.contrast(glyph) >= VISIBLE for glyph in glyphs):
            span["alpha"], span["as_paths"], area = 255, True, box.padded(1)
            art.shapes = [shape for shape in art.shapes if shape.box.share_in(area) < 0.9]
            art.rules, art.dashes, art.pictures = (
                [each for each in boxes if each.share_in(area) < 0.9] for boxes in (art.rules, art.dashes, art.pictures)
            )


def _plainly_visible(words: list[Drawn], ink: PageInk) -> NDArray[np.bool_]:
    """Clears most words at once, by the row of pixels through the middle of each. The rest need a closer look."""
    height, width = ink.ground.shape
    x0, y0, x1, y1 = (
        np.fromiter(chain.from_iterable([drawn.ink for drawn in words]), np.float64).reshape(-1, 4).T * ink.scale
    )
    inside = (x0 >= 0) & (y0 >= 0) & (x1 < width - 1) & (y1 < height - 1) & (np.minimum(x1 - x0, y1 - y0) > 2)
    row = np.where(inside, ((y0 + y1) / 2).astype(int), 0) * width
    starts, ends = (row + np.where(inside, x, 0).astype(int) for x in (x0 + 1, x1))
    order = starts.argsort()
    change = np.empty(len(words), np.uint8)
    change[order] = np.maximum.reduceat(ink.text.ravel(), np.column_stack((starts, ends))[order].ravel())[::2]
    grey = _grey(np.array([drawn.word.color for drawn in words]))
    return np.asarray(inside & (change >= VISIBLE) & (np.abs(ink.ground.ravel()[starts] - grey) >= VISIBLE))


def _grey(color: Any) -> Any:
    """Of one 0xRRGGBB, or of an array of them."""
    return (77 * (color >> 16) + 150 * (color >> 8 & 255) + 28 * (color & 255)) // 255


def _changes_page(drawn: Drawn, ink: PageInk) -> bool:
    word, (x0, y0, x1, y1) = drawn.word, drawn.ink
    # A large box keeps clear of its neighbours' pixels. A thin glyph may be snapped to a pixel beside its box.
    pixel = 1 / ink.scale
    thinnest = min(x1 - x0, y1 - y0) / pixel
    inset = pixel if thinnest > 4 else 0.0 if thinnest > 2 else -pixel
    change = ink.text[ink.window(x0 + inset, y0 + inset, x1 - inset, y1 - inset)]
    fine = word.size * ink.scale < FINE_PRINT or not (len(word.text) > 1 or word.text.isalnum())
    return change.size > 0 and bool(np.maximum.reduce(change, axis=None) >= (2 if fine else VISIBLE))


def _stands_out(drawn: Drawn, ink: PageInk) -> bool:
    """Whether the word's colour differs from some of its ground."""
    ground, color = ink.ground[ink.window(*drawn.ink)], drawn.word.color
    if not ground.size:
        return False
    if ink.color:
        return bool(np.abs(ground.astype(np.int16) - tuple(color.to_bytes(3))).max() >= VISIBLE)
    return int(np.abs(ground.astype(np.int16) - _grey(color)).max()) >= VISIBLE


def _painted_over(words: list[Drawn], source: SourcePage, to_frame: Transform) -> list[Drawn]:
    """Words under a patch on which other words were then written, as when a figure is corrected."""
    buried = _overlaid(words)
    if not buried:
        return []
    to_upright = Transform(*source.pdf.rotation_matrix).then(to_frame)
    log = [(kind, to_upright.box(Box(*box))) for kind, box in source.pdf.get_bboxlog()]

    def is_patched(drawn: Drawn) -> bool:
        written = patched = False
        for kind, box in log:
            if kind.endswith("text") and box.touches(drawn.ink):
                if patched:
                    return True
                written = written or drawn.ink.share_in(box) > 0.8
            elif written and kind in ("fill-path", "fill-image") and drawn.ink.share_in(box) > 0.8:
                patched = True
        return False

    return [drawn for drawn in buried if is_patched(drawn)]


def _overlaid(words: list[Drawn]) -> list[Drawn]:
    """Level words on which a later, different word is printed."""
    level = (drawn for drawn in words if not drawn.word.angle and not drawn.word.faint)
    runs = [list(run) for _, run in groupby(level, lambda drawn: drawn.word.line)]
    boxes = [Box.around([drawn.ink for drawn in run]) for run in runs]
    # Only the middle half of a line counts, since descenders may reach into the next line.
    cores = sorted((box.y0 + box.height / 4, box.y1 - box.height / 4, index) for index, box in enumerate(boxes))
    found: list[Drawn] = []
    for position, (_, bottom, one) in enumerate(cores):
        for top, _, other in cores[position + 1 : position + WIDEST_ROW]:
            if top > bottom:
                break
            if boxes[one].x_overlap(boxes[other]) > 0:
                earlier, later = runs[min(one, other)], runs[max(one, other)]
                found += [drawn for drawn in earlier if any(_lies_on(cover, drawn) for cover in later)]
    return found


def _lies_on(later: Drawn, earlier: Drawn) -> bool:
    same = later.word.text == earlier.word.text and abs(later.ink.x0 - earlier.ink.x0) <= 0.2 * later.word.size
    return not same and later.ink.x_overlap(earlier.ink) > 0 and later.ink.y_overlap(earlier.ink) > 0

"""Which words a reader can see.

There are too many ways to hide text to list them: render modes, colours, covers, clips, masks, blend modes, empty
glyphs. So the page is drawn with and without its text, and a word is visible if it makes a difference. Two rules
cover the case that this cannot see, where other text makes the difference in the same place.
"""

import numpy as np

from pagegate.processors.extract.arrays import (
    Flags,
    Indexes,
    box_around,
    group_boxes,
    group_slices,
    group_starts,
    to_boxes,
    touching,
)
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.graphics import Graphics
from pagegate.processors.extract.ink import VISIBLE, PageInk, difference
from pagegate.processors.extract.words import DrawnWords
from pagegate.processors.source import Pixels, SourcePage
from pagegate.schemas.geometry import Box, Transform

SMALLEST_SIZE = 2.0
"""Points. Smaller type prints as a grey line."""
FINE_PRINT = 5.0
"""Pixels. Type under this size, and a lone full stop or dash, covers only part of each pixel that it touches."""
LUMINANCE = np.array([77, 150, 28])
"""The weights of red, green and blue in MuPDF's grey, out of 255."""
WIDEST_ROW = 64
"""Runs of text side by side that are compared with each other."""


def find_visible(drawn: DrawnWords, ink: PageInk) -> Flags:
    """For each word, whether it shows."""
    painted = drawn.painted & (drawn.sizes >= SMALLEST_SIZE)
    if not painted.any():
        return painted
    visible = painted & (drawn.as_paths | (_change_page(drawn, ink) & _stand_out(drawn, ink)))
    if (rows := np.flatnonzero(painted & ~visible)).size:  # Red on green of the same brightness vanishes in grey.
        doubtful, in_color = drawn.only(rows), PageInk(ink.source, ink.to_frame, ink.frame, color=True)
        changed, clear = _change_page(doubtful, in_color), _stand_out(doubtful, in_color)
        # Letters in the colour of their background may have an outline, unless the marks are a neighbour's.
        outlined, neighbours = changed & ~clear, drawn.inks[visible]
        boxes = to_boxes(doubtful.inks[outlined])
        clear[outlined] = [not touching(neighbours, box.padded(1 / ink.scale)).any() for box in boxes]
        visible[rows] = changed & clear
    visible[_painted_over(drawn, np.flatnonzero(visible & (drawn.angles == 0) & ~drawn.faint), ink)] = False
    return visible


def mark_camouflaged(glyphs: Glyphs, ink: PageInk) -> None:
    """Marks the spans that are tiny, nearly transparent or in their background's grey. Words are judged whole."""
    glyphs.camouflaged = (glyphs.sizes < SMALLEST_SIZE) | glyphs.styled(lambda style: style.faint)
    if len(colors := {style.color for style in glyphs.styles}) > 1:
        grey = {color: np.dot(list(color.to_bytes(3)), LUMINANCE) // 255 for color in colors}
        own = np.array([grey[style.color] for style in glyphs.styles])[glyphs.style]
        x, y = ((glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]) * (ink.scale / 2)).astype(np.intp).T
        under = ink.background.take(y * ink.background.shape[1] + x, mode="clip")
        glyphs.camouflaged |= (np.bincount(glyphs.span, np.abs(own - under) >= VISIBLE) == 0)[glyphs.span]
    glyphs.camouflaged &= ~glyphs.as_paths


def reveal_type3(glyphs: Glyphs, graphics: Graphics, source: SourcePage, ink: PageInk) -> None:
    """MuPDF draws some Type 3 glyphs as paths and reports their text as unpainted. Those paths become text again."""
    if glyphs.painted.all():
        return
    fonts = {name for _, _, kind, *names in source.fonts if kind == "Type3" for name in names}
    is_type3 = glyphs.styled(lambda style: fonts and (style.font in fonts or style.font.startswith("Type3")))
    rows, spaces = np.flatnonzero(is_type3 & ~glyphs.painted), glyphs.spaces
    for group in group_slices(group_starts(glyphs.span[rows]), len(rows)):
        span = rows[group]
        box, inked = box_around(glyphs.boxes[span]), to_boxes(glyphs.boxes[span[~spaces[span]]])
        on_picture = any(box.share_in(picture) > 0.5 and picture.area > 2 * box.area for picture in graphics.pictures)
        if not on_picture and inked and all(ink.contrast(glyph) >= VISIBLE for glyph in inked):
            glyphs.painted[span] = glyphs.as_paths[span] = True
            area = box.padded(1)
            graphics.shapes = [shape for shape in graphics.shapes if shape.box.share_in(area) < 0.9]
            graphics.rules, graphics.dashes, graphics.pictures = (
                [each for each in boxes if each.share_in(area) < 0.9]
                for boxes in (graphics.rules, graphics.dashes, graphics.pictures)
            )


def _change_page(drawn: DrawnWords, ink: PageInk) -> Flags:
    """For each word, whether drawing the text changes the pixels in its place."""
    # A large box keeps clear of its neighbours' pixels. A thin glyph may be snapped to a pixel beside its box.
    x0, y0, x1, y1 = drawn.inks.T
    thinnest = np.minimum(x1 - x0, y1 - y0) * ink.scale
    inset = np.where(thinnest > 4, 1, np.where(thinnest > 2, 0, -1)) / ink.scale
    boxes = drawn.inks + inset[:, None] * (1, 1, -1, -1)
    rows, columns, on_page = ink.samples(boxes)
    changed = on_page & _differ(ink.printed[rows, columns], ink.background[rows, columns])
    for row in np.flatnonzero(~changed).tolist():  # A few pixels settle nearly every word. The others need all.
        word = drawn.words[row]
        is_fine = word.size * ink.scale < FINE_PRINT or not (len(word.text) > 1 or word.text.isalnum())
        changed[row] = ink.text_change(Box(*boxes[row].tolist())) >= (2 if is_fine else VISIBLE)
    return changed


def _stand_out(drawn: DrawnWords, ink: PageInk) -> Flags:
    """For each word, whether its colour differs from some of its background."""
    channels = drawn.colors[:, None] >> (16, 8, 0) & 255
    colors = (channels if ink.color else channels @ LUMINANCE // 255).astype(np.uint8)
    rows, columns, on_page = ink.samples(drawn.inks)
    differs = on_page & _differ(ink.background[rows, columns], colors)
    for row in np.flatnonzero(~differs).tolist():
        background = ink.background[ink.window(*drawn.inks[row].tolist())]
        differs[row] = difference(background, colors[row]).max(initial=0) >= VISIBLE
    return differs


def _differ(samples: Pixels, others: Pixels) -> Flags:
    """For each word, whether any of its samples differs visibly, in any channel."""
    return np.asarray(np.atleast_3d(difference(samples, others)).max(axis=(0, 2)) >= VISIBLE)


def _painted_over(drawn: DrawnWords, rows: Indexes, ink: PageInk) -> list[int]:
    """The rows that lie under a patch on which other words were then written, as when a figure is corrected."""
    if not (buried := _overlaid(drawn, rows)):
        return []
    to_upright = Transform(*ink.source.pdf.rotation_matrix).then(ink.to_frame)
    log = [(kind, to_upright.box(Box(*box))) for kind, box in ink.source.pdf.get_bboxlog()]

    def is_patched(word: Box) -> bool:
        written = patched = False
        for kind, box in log:
            if kind.endswith("text") and box.touches(word):
                if patched:
                    return True
                written = written or word.share_in(box) > 0.8
            elif written and kind in ("fill-path", "fill-image") and word.share_in(box) > 0.8:
                patched = True
        return False

    return [row for row, word in zip(buried, to_boxes(drawn.inks[buried]), strict=True) if is_patched(word)]


def _overlaid(drawn: DrawnWords, rows: Indexes) -> list[int]:
    """Those of the rows on which a later, different word among them is printed."""
    starts = group_starts(drawn.line[rows])
    runs, boxes = list(group_slices(starts, len(rows))), group_boxes(drawn.inks[rows], starts).tolist()
    # Only the middle half of a line counts, since descenders may reach into the next line.
    cores = sorted((y0 + (y1 - y0) / 4, y1 - (y1 - y0) / 4, run, x0, x1) for run, (x0, y0, x1, y1) in enumerate(boxes))
    found: list[int] = []
    for position, (_, bottom, one, left, right) in enumerate(cores):
        for top, _, other, x0, x1 in cores[position + 1 : position + WIDEST_ROW]:
            if top > bottom:
                break
            if x0 < right and left < x1:
                found += _under(drawn, rows[runs[min(one, other)]], rows[runs[max(one, other)]])
    return found


def _under(drawn: DrawnWords, earlier: Indexes, later: Indexes) -> list[int]:
    """The earlier words that a later one overlaps, unless that is the same word again."""
    below, above = drawn.inks[earlier, None], drawn.inks[later]
    overlaps = (np.minimum(below[..., 2:], above[:, 2:]) > np.maximum(below[..., :2], above[:, :2])).all(axis=2)
    lows, highs = np.nonzero(overlaps)
    return [
        low
        for low, high in zip(earlier[lows].tolist(), later[highs].tolist(), strict=True)
        if drawn.words[low].text != drawn.words[high].text
        or abs(drawn.inks[low, 0] - drawn.inks[high, 0]) > 0.2 * drawn.sizes[high]
    ]

"""Which words a reader can see.

There are too many ways to hide text to list them: render modes, colours, covers, clips, masks, blend modes, empty
glyphs. So the page is drawn with and without its text, and a word is visible if it makes a difference. Two rules
cover the case that this cannot see, where other text makes the difference in the same place.
"""

import numpy as np

from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.words import Drawn
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Box, Transform

SMALLEST_SIZE = 2.0
"""Points. Smaller type prints as a grey line."""
FINE_PRINT = 5.0
"""Pixels. Type under this size, and a lone full stop or dash, covers only part of each pixel that it touches."""


def split_by_visibility(
    words: list[Drawn], ink: PageInk, source: SourcePage, to_frame: Transform
) -> tuple[list[Drawn], list[Drawn]]:
    """The visible words and the hidden ones."""
    painted = [drawn for drawn in words if drawn.painted and drawn.word.size >= SMALLEST_SIZE]
    unseen = [drawn for drawn in painted if not _shows(drawn, ink)]
    if unseen:  # Red on green of the same brightness vanishes in grey.
        in_color = PageInk(source, to_frame, ink.frame, color=True)
        unseen = [drawn for drawn in unseen if not _shows(drawn, in_color)]
    gone = set(map(id, unseen))
    shown = [drawn for drawn in painted if id(drawn) not in gone]
    gone |= set(map(id, _painted_over(shown, source, to_frame)))
    kept = {id(drawn) for drawn in shown} - gone
    return [drawn for drawn in words if id(drawn) in kept], [drawn for drawn in words if id(drawn) not in kept]


def _shows(drawn: Drawn, ink: PageInk) -> bool:
    word, box = drawn.word, drawn.ink
    if box.x1 - box.x0 > 4 and box.y1 - box.y0 > 4:  # Keep clear of the neighbours' pixels.
        box = box.padded(-1.0)
    change = ink.cut(ink.text, box)
    fine = word.size * ink.scale < FINE_PRINT or not (len(word.text) > 1 or word.text.isalnum())
    if not change.size or change.max() < (2 if fine else VISIBLE):
        return False
    ground = ink.cut(ink.ground, box)
    red, green, blue = word.color >> 16, word.color >> 8 & 255, word.color & 255
    if ink.color:
        return bool(np.abs(ground.astype(np.int16) - (red, green, blue)).max() >= VISIBLE)
    grey = (77 * red + 150 * green + 28 * blue) // 255
    return abs(int(ground[0, 0]) - grey) >= VISIBLE or int(np.abs(ground.astype(np.int16) - grey).max()) >= VISIBLE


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
    """Level words on which a later, different word of about their size is printed."""
    found: dict[int, Drawn] = {}
    cells: dict[tuple[int, int], list[Drawn]] = {}
    for drawn in words:
        word, box = drawn.word, drawn.ink
        if word.angle or word.faint:
            continue
        for column in range(int(box.x0 // 64), int(box.x1 // 64) + 1):
            for row in range(int(box.y0 // 16), int(box.y1 // 16) + 1):
                earlier = cells.setdefault((column, row), [])
                for other in earlier[-64:]:
                    if (
                        other.word.line != word.line
                        and other.ink.x0 < box.x1
                        and box.x0 < other.ink.x1
                        and other.ink.y_overlap(box) > 0.3 * other.ink.height
                        and (other.word.text != word.text or abs(other.ink.x0 - box.x0) > 0.2 * word.size)
                    ):
                        found[id(other)] = other
                earlier.append(drawn)
    return list(found.values())

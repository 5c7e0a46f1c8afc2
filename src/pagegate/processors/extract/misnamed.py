"""Single glyphs of a sound font whose ink shows that they are not the character reported. Lengths are in font sizes.

A font has several glyphs for one character, and a careless map gives them all the plain one, or a wrong one.
"""

from collections.abc import Collection

import numpy as np

from pagegate.processors.extract import letters
from pagegate.processors.extract.font_files import PLAIN, Extents
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.symbol_fonts import sets_text

LOWEST_LETTER = 0.25
"""Every letter and digit reaches higher than this."""
RAISED = 0.2
"""A digit whose ink starts this far above the baseline is a superior figure."""
LOWERED = (0.38, -0.06)
"""The top and the bottom below which a digit is an inferior figure. An old-style figure is taller."""
LIGATURE_PARTS = b"filth"
"""The letters that "fi", "fl", "ft" and "Th" are reported as."""
LIGATURE_RATIO = 1.65
"""A ligature is this many times as wide as the one letter that it is reported as."""
SMALLEST_LIGATURE = (0.45, 0.55)
"""Its width and its top. Small capitals and stretched type are wide too, but lower."""
TEX_PUNCTUATION = {":": ".", ";": ","}
"""TeX's italic for formulas has a full stop, a comma and a slash at the codes of these two and of the equals sign."""
JUDGED = np.array([chr(code) in PLAIN or chr(code) in TEX_PUNCTUATION for code in range(129)])


def correct_misnamed(glyphs: Glyphs, extents: Extents, skipped: Collection[str]) -> None:
    """Gives such glyphs their true code, or none, so that OCR reads their words. Fonts in `skipped` are left alone."""
    codes, size = glyphs.codes, glyphs.sizes
    x0, y0, x1, y1 = glyphs.boxes.T
    top, bottom, width = (glyphs.origins[:, 1] - y0) / size, (glyphs.origins[:, 1] - y1) / size, (x1 - x0) / size
    judged = JUDGED[np.minimum(codes, 128)] & glyphs.painted & (glyphs.angles == 0) & (top > bottom) & (width > 0)
    judged &= glyphs.styled(lambda style: style.font not in skipped and not letters.dingbats(style.font))
    unusual = (top < LOWERED[0]) | (bottom > RAISED)
    rows = np.flatnonzero(judged & unusual)
    if rows.size:  # A line whose every glyph is odd has an odd font, with another origin or scale.
        line = glyphs.line - glyphs.line.min()
        rows = rows[np.bincount(line, judged & ~unusual)[line[rows]] > 0]
    if (in_formula := glyphs.styled(lambda style: letters.TEX_ITALIC.search(style.font))).any():
        codes[in_formula & (codes == ord("=")) & (top - bottom > 2 * LOWEST_LETTER)] = ord("/")
    text_fonts = {font for font, own in extents.items() if sets_text(own)}
    for row in rows.tolist():
        codes[row] = ord(_shown(chr(codes[row]), top[row], bottom[row], glyphs.font_at(row) in text_fonts))
    # Of a ligature that is spelt out, the first letter is as wide, but the next has no width.
    judged[:-1] &= width[1:] > 0
    large = judged & (width > SMALLEST_LIGATURE[0]) & (top > SMALLEST_LIGATURE[1])
    for code in LIGATURE_PARTS:
        for style in set(glyphs.style[large & (codes == code)].tolist()):
            alike = judged & (codes == code) & (glyphs.style == style)
            for row in np.flatnonzero(alike & large & (width > LIGATURE_RATIO * width[alike].min())).tolist():
                if np.ptp(width[judged & (glyphs.span == glyphs.span[row])]) > 0.02:  # else a fixed-pitch alphabet
                    codes[row] = ord(letters.DOUBTED)


def _shown(reported: str, top: float, bottom: float, in_text_font: bool) -> str:
    if reported in TEX_PUNCTUATION:
        return TEX_PUNCTUATION[reported] if top < LOWEST_LETTER else reported
    if reported.isdigit() and bottom > RAISED:
        return letters.raised(reported)
    if reported.isdigit() and bottom < LOWERED[1] and top - bottom > LOWEST_LETTER:
        return letters.lowered(reported)
    return letters.DOUBTED if in_text_font and top < LOWEST_LETTER else reported

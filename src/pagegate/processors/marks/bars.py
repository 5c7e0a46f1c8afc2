"""Tells the black bars that hide text from those of a chart, by the words round them. Lengths are in font sizes."""

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.marks.insertion import (
    NUMBER,
    Symbol,
    clear,
    insert_words,
    neighbours,
    row_of,
)
from pagegate.schemas.document import REDACTED, TextSource
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word

WORD_GAP = 0.9
"""The widest gap between a black bar and the next word of its sentence."""


def place_bars(page: PageContent, bars: list[Box], source: TextSource = "native") -> None:
    """Black bars with nothing under them stand for removed text if they lie in the run of a sentence or a paragraph."""
    for _ in range(len(bars)):  # A bar may have only other bars for neighbours.
        words = SpatialIndex(word for word in page.words if not word.angle)
        if not (redacted := [bar for bar in bars if _interrupts_text(bar, bars, words, page.frame)]):
            return
        bars = [bar for bar in bars if bar not in redacted]
        clear(page, redacted)
        insert_words(page, [Symbol(bar, REDACTED) for bar in redacted], source)


def _interrupts_text(bar: Box, bars: list[Box], words: SpatialIndex[Word], frame: Box) -> bool:
    row = [word for word in row_of(bar, words, frame) if abs(word.box.cy - bar.cy) < 0.35 * word.size]
    before, after = neighbours(bar, row, WORD_GAP)
    if beside := before or after:
        if not 0.65 < bar.height / beside.size < 1.9 or any(word.box.x_overlap(bar) > 0.5 * word.size for word in row):
            return False
        # A chart's bars rise from one axis, and end at their values.
        on_axis = any(other is not bar and abs(other.x0 - bar.x0) < 0.5 for other in bars)
        labelled = before is not None and before.text.endswith(":")
        if not labelled and (on_axis or not before) and after and NUMBER.fullmatch(after.text) and len(after.text) > 1:
            return False
        running = sum(any(map(str.isalpha, word.text)) for word in row) > 3
        swatch = not before and bar.width < 3 * bar.height
        if labelled or (not swatch and (running or (before and after and not NUMBER.fullmatch(after.text)))):
            return True
    # A whole line, or the value in a row of fields, is flush with the text just above or below it.
    stacked = [
        word
        for word in words.within(*bar.padded(0, 0.8 * bar.height))
        if 0.65 < bar.height / word.size < 1.9 and abs(word.box.cy - bar.cy) > 0.7 * word.size
    ]
    flush = any(abs(word.box.x0 - bar.x0) < 0.4 * word.size for word in stacked)
    worded = len(stacked) > 3 or any(word.text.startswith(REDACTED) for word in stacked)
    return (
        flush
        and bar.width > 3 * bar.height
        and (worded or any(word.box.x1 < bar.x0 and len(word.text) > 3 for word in row))
    )

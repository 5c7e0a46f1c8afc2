"""Records the page's text and its positions before layout, as the evidence that the gate checks elements against."""

import math
import re

from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import InkRun

WORD_GAP = 0.7
"""In font sizes. A wider gap may be a gutter or the border of a cell, so a run ends there."""
NUMBER = re.compile("[0-9][.,]?[0-9]")


def record_ink(page: PageContent) -> None:
    runs: list[list[Word]] = []
    for word in page.words:
        last = runs[-1][-1] if runs else None
        same_run = last and (last.line, last.struck) == (word.line, word.struck)
        beside = last and same_run and last.box.touches(word.box, WORD_GAP * word.size)
        if last and beside and last.source == word.source and not (_is_read_number(last) or _is_read_number(word)):
            runs[-1].append(word)
        else:
            runs.append([word])
    page.trace.ink = [_ink(run, page) for run in runs]
    page.trace.turn = -90 * round(math.degrees(math.atan2(page.to_display.b, page.to_display.a)) / 90) % 360


def _is_read_number(word: Word) -> bool:
    """Whether the word is a number read by OCR. It gets a run of its own, so that it keeps its own confidence."""
    return word.confidence is not None and NUMBER.search(word.text) is not None


def _ink(run: list[Word], page: PageContent) -> InkRun:
    box = Box.around([word.box for word in run])
    shown = page.shown(box).clipped(Box(0, 0, page.width, page.height))
    normalized = shown.x0 / page.width, shown.y0 / page.height, shown.width / page.width, shown.height / page.height
    scores = sorted([word.confidence for word in run if word.confidence is not None])
    return InkRun(
        text=" ".join([word.text for word in run]),
        box=[round(value, 4) for value in normalized],
        confidence=scores[(len(scores) - 1) // 2] if scores else None,
    )

"""Records the page's text and its positions before layout, as the evidence that the gate checks elements against."""

import math
import re

from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import InkRun

WORD_GAP = 0.7
"""In font sizes. A wider gap may be a gutter or the border of a cell, so a run ends there."""
STEPS = 10_000
"""The boxes of runs have four decimals."""
NUMBER = re.compile("[0-9][.,]?[0-9]")


def record_ink(page: PageContent) -> None:
    runs: list[list[Word]] = []
    last_kind = None
    left = top = right = bottom = 0.0
    for word in page.words:
        # A number that OCR read gets a run of its own, so that it keeps its own confidence.
        alone = word.confidence is not None and NUMBER.search(word.text)
        kind = None if alone else (word.line, word.struck, word.source)
        (x0, y0, x1, y1), gap = word.box, WORD_GAP * word.size
        if (
            kind
            and kind == last_kind
            and x0 - gap <= right
            and left <= x1 + gap
            and y0 - gap <= bottom
            and top <= y1 + gap
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
        last_kind, (left, top, right, bottom) = kind, word.box
    sheet = Box(0, 0, page.width, page.height)
    page.trace.ink = [_ink(run, page.shown(Box.around([word.box for word in run])), sheet) for run in runs]
    page.trace.turn = -90 * round(math.degrees(math.atan2(page.to_display.b, page.to_display.a)) / 90) % 360


def _ink(run: list[Word], shown: Box, sheet: Box) -> InkRun:
    (x0, y0, x1, y1), (_, _, width, height) = shown.clipped(sheet), sheet
    normalized = x0 / width, y0 / height, (x1 - x0) / width, (y1 - y0) / height
    scores = sorted([word.confidence for word in run if word.confidence is not None])
    return InkRun(
        text=" ".join([word.text for word in run]),
        box=[round(value * STEPS) / STEPS for value in normalized],
        confidence=scores[(len(scores) - 1) // 2] if scores else None,
    )

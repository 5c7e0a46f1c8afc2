"""Where a scan looks like print, noted before OCR so that the gate can tell what OCR left unread."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.ink import difference
from pagegate.processors.source import Pixels

CELLS = 48
"""Along the page's longer side, which makes a cell about a line and a half tall."""
STEP, BUSY = 40, 0.06
"""Print has steps of this height between this share of neighbouring pixels, both across and down.

A rule has them one way only, and shading, specks and the back of the sheet have too few.
"""
SMUDGE = 6
"""Blurred print has no steps, but its tone changes by this much from one cell to the next below."""


def mark_map(pixels: Pixels, turn: int) -> list[str]:
    """A row of text for each row of cells of the displayed page, with # for print and ~ for soft marks.

    `pixels` is that page, turned.
    """
    shown = np.rot90(pixels, turn // 90)
    height, width = shown.shape
    if (size := max(height, width) / CELLS) < 2 or min(height, width) < 2 * size:
        return []
    rows, columns = (np.linspace(0, side - 1, round(side / size), endpoint=False).astype(int) for side in shown.shape)

    def per_cell(values: NDArray[Any]) -> NDArray[np.float64]:
        bands = np.array([band.sum(axis=0, dtype=np.int32) for band in np.split(values, rows[1:])])
        sums = np.add.reduceat(bands, columns, axis=1)
        return np.asarray(sums / np.outer(np.diff(rows, append=height - 1), np.diff(columns, append=width - 1)))

    here = shown[:-1, :-1]
    down, across = (per_cell(difference(other, here) >= STEP) >= BUSY for other in (shown[1:, :-1], shown[:-1, 1:]))
    tones = per_cell(here)
    soft = np.abs(np.diff(tones, axis=0, prepend=tones[:1])) >= SMUDGE
    return ["".join(row) for row in np.where(down & across, "#", np.where(soft, "~", ".")).tolist()]

"""Where a scan looks like print, noted before OCR so that the gate can tell what OCR left unread."""

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.source import Pixels

CELLS = 48
"""Along the page's longer side, which makes a cell about a line and a half tall."""
STEP, BUSY = 40, 0.06
"""Print has steps of this height between this share of neighbouring pixels, both across and down.

A rule has them one way only, and shading, specks and the back of the sheet have too few.
"""


def mark_map(pixels: Pixels, turn: int) -> list[str]:
    """A row of text for each row of cells of the displayed page, with # for print. `pixels` is that page, turned."""
    shown = np.rot90(pixels, turn // 90).astype(np.int16)
    height, width = shown.shape
    if (size := max(height, width) / CELLS) < 2 or min(height, width) < 2 * size:
        return []
    rows, columns = (np.linspace(0, side - 1, round(side / size), endpoint=False).astype(int) for side in shown.shape)

    def busy(neighbours: NDArray[np.int16]) -> NDArray[np.bool_]:
        steps = np.abs(neighbours - shown[:-1, :-1]) >= STEP
        counts: NDArray[np.int32] = np.add.reduceat(np.add.reduceat(steps, rows, dtype=np.int32), columns, axis=1)
        return np.asarray(counts >= BUSY * size * size)

    return ["".join(row) for row in np.where(busy(shown[1:, :-1]) & busy(shown[:-1, 1:]), "#", ".").tolist()]

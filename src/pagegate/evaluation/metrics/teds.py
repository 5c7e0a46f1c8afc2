"""TEDS (Zhong, ShafieiBavani and Jimeno Yepes, 2020): one minus the edit distance between two tables as trees.

A table is a root, its rows, and their cells. Adding or removing a node costs 1. Changing a cell costs 1 if the spans
differ, and the normalized edit distance of the texts otherwise. This is Zhang and Shasha's algorithm for trees of that
one shape, a line of its matrix at a time: a general implementation in Python takes minutes over a long table.
"""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from pagegate.evaluation.grid import Cell, Grid

Floats = NDArray[np.float64]


def teds(gold: Grid, found: Grid) -> float:
    size = max(len(grid.cells) + grid.shape[0] for grid in (gold, found))
    return max(0.0, 1 - distance(gold.rows, found.rows) / (size + 1)) if found.cells else 0.0


def distance(rows: list[list[Cell]], others: list[list[Cell]]) -> float:
    """Returns the tree edit distance.

    The other table's nodes are taken in post-order: each row's cells, then the row.
    """
    cells = [cell for row in others for cell in row]
    sizes = np.array([len(row) for row in others])
    row_nodes = np.cumsum(sizes + 1) - 1
    row_starts = row_nodes - sizes
    cell_nodes = np.setdiff1d(np.arange(row_nodes[-1] + 1), row_nodes)
    first_cells = np.cumsum(sizes) - sizes
    by_row = np.minimum(first_cells[:, None] + np.arange(sizes.max()), len(cells) - 1)

    line = np.arange(row_nodes[-1] + 2, dtype=np.float64)
    for row in rows:
        before_row = line
        within = np.tile(np.arange(sizes.max() + 1, dtype=np.float64), (len(others), 1))
        for costs in _change_costs(row, cells):
            within = _advance(within, within[:, :-1] + costs[by_row])
            matched = np.empty(len(line) - 1)
            matched[cell_nodes] = line[cell_nodes] + costs
            matched[row_nodes] = line[row_starts] + sizes + 1
            line = _advance(line, matched)
        matched = before_row[:-1] + len(row) + 1
        matched[row_nodes] = before_row[row_starts] + within[np.arange(len(others)), sizes]
        line = _advance(line, matched)
    return float(line[-1])


def _change_costs(row: list[Cell], cells: list[Cell]) -> Floats:
    texts = [[cell.text for cell in each] for each in (row, cells)]
    costs: Floats = cdist(*texts, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    for line, cell in zip(costs, row, strict=True):
        line[[(other.row_span, other.col_span) != (cell.row_span, cell.col_span) for other in cells]] = 1
    return costs


def _advance(line: Floats, matched: Floats) -> Floats:
    """Returns the next line of an edit distance matrix: the least of removing, matching, and adding along the line."""
    best = line + 1
    best[..., 1:] = np.minimum(best[..., 1:], matched)
    steps = np.arange(line.shape[-1])
    return np.minimum.accumulate(best - steps, axis=-1) + steps

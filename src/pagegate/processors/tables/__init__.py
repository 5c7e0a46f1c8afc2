"""The grid and the content of each table that layout placed."""

from itertools import groupby, product

from pagegate.processors.contract import Context
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, Grid, GridCell, PageContent


def tables(page: PageContent, job: Job, context: Context) -> None:
    """Gives each table block its grid."""
    for block in page.blocks:
        if block.type is ElementType.TABLE:
            block.grid, block.lines = _grid(block, [r for r in page.rules if r.touches(block.box)]), []


def _grid(block: Block, rules: list[Box]) -> Grid:
    xs = sorted({round(rule.cx) for rule in rules if rule.height > rule.width})
    ys = sorted({round(rule.cy) for rule in rules if rule.height < rule.width})
    words, cells, taken = [word for line in block.lines for word in line], [], set[tuple[int, int]]()

    def open_at(x: float, y: float) -> bool:
        return not any(rule.touches(Box(x, y, x, y), 1) for rule in rules)

    for row, col in product(range(len(ys) - 1), range(len(xs) - 1)):
        if (row, col) in taken:
            continue
        below, right = row + 1, col + 1
        while right < len(xs) - 1 and (row, right) not in taken and open_at(xs[right], (ys[row] + ys[row + 1]) / 2):
            right += 1
        while below < len(ys) - 1 and open_at((xs[col] + xs[col + 1]) / 2, ys[below]):
            below += 1
        taken.update(product(range(row, below), range(col, right)))
        box = Box(xs[col], ys[row], xs[right], ys[below])
        inside = (word for word in words if box.holds_centre(word.box))
        lines = [list(run) for _, run in groupby(inside, lambda word: word.line)]
        cells.append(GridCell(row, col, box, lines, below - row, right - col, "data" if row else "column_header"))
    return Grid(len(ys) - 1, len(xs) - 1, cells)

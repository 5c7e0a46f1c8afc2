"""Splits a sheet's cells into tables, the titles above them and the notes below."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, pairwise

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Grid
from pagegate.processors.formats.tables import VALUE, check_cells, find_header, span
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.policy import Limits

LONGEST_TITLE = 100
SHORTEST_NOTE = 30
"""Characters. A shorter lone cell at the foot of a table is one of its rows."""
MAX_DEPTH = 8
"""The XY-cut's limit of recursion."""

Row = tuple[int, dict[int, str]]
"""A row's index, and the text of its filled cells by column. Both count from 0."""


@cache
def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index > 25 else "") + chr(ord("A") + index % 26)


@dataclass
class Sheet:
    """A sparse grid of the visible, non-empty cells of one sheet."""

    name: str | None
    limits: Limits
    rows: list[Row] = field(default_factory=list)
    merged: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """The last row and column of each merged range, by its first."""
    bold: set[tuple[int, int]] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)
    """These leave no gap between their neighbours."""
    cells: int = 0
    """The number of table cells made so far in the workbook, for the `max_cells` limit."""

    def blocks(self) -> list[Block]:
        return [block for region in self._regions(self.rows, 0) for block in self._region_blocks(region)]

    def _regions(self, rows: list[Row], depth: int) -> Iterator[list[Row]]:
        """Yields blocks of cells by recursive XY-cut at empty rows and columns."""
        for band in self._bands(rows):
            parts = self._side_by_side(band) if depth < MAX_DEPTH else [band]
            if len(parts) == 1:
                yield band
            else:
                for part in parts:
                    yield from self._regions(part, depth + 1)

    def _bands(self, rows: list[Row]) -> list[list[Row]]:
        runs: list[list[Row]] = []
        reach = -1
        for row in rows:
            index = row[0]
            hidden = bisect_left(self.hidden_rows, index) - bisect_right(self.hidden_rows, reach)
            if not runs or index - reach - 1 > hidden:
                runs.append([])
            runs[-1].append(row)
            reach = max(reach, index)
            if self.merged:
                reach = max(reach, *(self.merged.get((index, col), (0, 0))[0] for col in row[1]))
        bands: list[list[Row]] = []
        columns: set[int] = set()
        for run in runs:
            if bands and self._continues(bands[-1], columns, run):
                bands[-1] += run
            else:
                bands.append(run)
                columns = _columns(run)
        return bands

    def _continues(self, table: list[Row], columns: set[int], run: list[Row]) -> bool:
        """Whether rows after a blank row continue the table above: they fit its columns and have no header."""
        first = next((row for row in run[:2] if len(row[1]) > 1), None)
        if first is None or len(columns) < 2 or run[0][0] - table[-1][0] > 3 or not _columns(run) <= columns:
            return False
        if len(table) == 1 and not _has_values(table[0]):
            return _has_values(first) or (self._is_bold(table[0]) and not self._is_bold(first))
        if self._is_bold(first) and len(run) > 1 and not _has_values(first):
            return False
        if first is run[0] and first[1].keys() == columns and first[0] - table[-1][0] == 2 and first[1] != table[0][1]:
            # Among rows of words alone, only a change of weight or a first value would show a new header.
            return _has_values(first) or not any(map(_has_values, [*table[-1:], *run[1:2]]))
        return _has_values(first) and first[1] != table[0][1] and len(first[1]) * 2 > len(columns)

    def _is_bold(self, row: Row) -> bool:
        return all((row[0], col) in self.bold for col in row[1])

    def _side_by_side(self, band: list[Row]) -> list[list[Row]]:
        """Splits a band of rows at empty columns, except where the gap only separates labels from values."""
        covered = _columns(band)
        if len(covered) == max(covered) - min(covered) + 1:
            return [band]
        for index, cells in band if self.merged else ():
            for col in cells:
                if len(cells) > 1 and (index, col) in self.merged:
                    covered.update(range(col, self.merged[index, col][1] + 1))
        used = sorted(covered)
        cuts = [b for a, b in pairwise(used) if not self.hidden_columns.issuperset(range(a + 1, b))]
        parts: list[dict[int, dict[int, str]]] = [{} for _ in range(len(cuts) + 1)]
        for index, cells in band:
            for col, text in cells.items():
                parts[bisect_right(cuts, col)].setdefault(index, {})[col] = text
        joined = parts[:1]
        for part in parts[1:]:
            if _belongs_to(joined[-1], part):
                for index, cells in part.items():
                    joined[-1].setdefault(index, {}).update(cells)
            else:
                joined.append(part)
        return [sorted(part.items()) for part in joined] if len(joined) > 1 else [band]

    def _region_blocks(self, rows: list[Row]) -> Iterator[Block]:
        wide = [position for position, (_, cells) in enumerate(rows) if len(cells) > 1]
        if not wide:
            yield from self._single_column(rows)
            return
        start, end, left = wide[0], len(rows), min(_columns(rows))
        # A lone cell over some of the columns is the top of the header, and no title.
        while start and self._heads_columns(rows[start - 1], left):
            start -= 1
        while end - 1 > wide[-1] and _is_note(*rows[end - 1][1].values()):
            end -= 1
        yield from self._texts(rows[:start], titled=True)
        yield self._table(rows[start:end])
        yield from self._texts(rows[end:], titled=False)

    def _heads_columns(self, row: Row, left: int) -> bool:
        [col] = row[1]
        return col > left and (row[0], col) in self.merged

    def _single_column(self, rows: list[Row]) -> Iterator[Block]:
        texts = [text for _, cells in rows for text in cells.values()]
        if len(rows) > 3 and len(_columns(rows)) == 1 and sum(map(len, texts)) < SHORTEST_NOTE * len(rows):
            yield self._table(rows)
        else:
            yield from self._texts(rows, titled=self._is_bold(rows[0]) or len(rows) == 1)

    def _texts(self, rows: list[Row], titled: bool) -> Iterator[Block]:
        for position, (index, cells) in enumerate(rows):
            [(col, text)] = cells.items()
            block = Block(
                ElementType.PARAGRAPH, text, Locator(sheet=self.name, range=f"{column_letters(col)}{index + 1}")
            )
            short = len(text) <= LONGEST_TITLE and "\n" not in text and not text.endswith((".", "。"))
            named = any(map(str.isalpha, text)) and not (labels.is_caption(text) or labels.is_signal(text))
            if titled and not position and short and named:
                block.role = "sheet_title"
            yield block

    def _table(self, rows: list[Row]) -> Block:
        indexes, columns = [index for index, _ in rows], sorted(_columns(rows))
        self.cells += len(indexes) * len(columns)
        check_cells(self.cells, self.limits)
        grid = Grid([[cells.get(col, "") for col in columns] for _, cells in rows])
        grid.row_numbers, grid.column_letters = [index + 1 for index in indexes], list(map(column_letters, columns))
        bold, place = set(), {col: position for position, col in enumerate(columns)}
        for row, (index, cells) in enumerate(rows if self.merged or self.bold else ()):
            for col in cells:
                if (index, col) in self.bold:
                    bold.add((row, place[col]))
                if last := self.merged.get((index, col)):
                    down, across = bisect_right(indexes, last[0]) - row, bisect_right(columns, last[1]) - place[col]
                    span(grid, row, place[col], max(down, 1), max(across, 1), set())
        find_header(grid, bold, set())
        extent = f"{grid.column_letters[0]}{indexes[0] + 1}:{grid.column_letters[-1]}{indexes[-1] + 1}"
        return Block(ElementType.TABLE, "", Locator(sheet=self.name, range=extent), grid=grid)


def mark_titles(blocks: list[Block], level: int) -> None:
    """Makes a title candidate a heading if a table follows within four blocks."""
    for index, block in enumerate(blocks):
        if block.role == "sheet_title":
            block.role = None
            if any(each.grid for each in blocks[index + 1 : index + 5]):
                below_title = index > 0 and blocks[index - 1].type is ElementType.HEADING
                block.type, block.level = ElementType.HEADING, level + below_title


def _columns(rows: list[Row]) -> set[int]:
    return set[int]().union(*(cells for _, cells in rows))


def _has_values(row: Row) -> bool:
    """Whether the row has a number other than a year. Years may be column names."""
    return any(VALUE.fullmatch(text) and not (len(text) == 4 and "1900" < text < "2100") for text in row[1].values())


def _is_note(text: str) -> bool:
    return len(text) >= SHORTEST_NOTE or bool(labels.TABLE_NOTE.match(text) or labels.SOURCE_NOTE.match(text))


def _belongs_to(left: dict[int, dict[int, str]], right: dict[int, dict[int, str]]) -> bool:
    """Whether the right part continues the left table: it shares its rows and has no row labels of its own."""
    shared = len(left.keys() & right.keys())
    if shared < 0.8 * len(right) - 1 or not shared:
        return False
    first = min(col for cells in right.values() for col in cells)
    texts = [cells[first] for cells in right.values() if first in cells][1:]
    alone = all(len(cells) == 1 for cells in left.values()) or all(len(cells) == 1 for cells in right.values())
    valued = sum(bool(VALUE.fullmatch(text)) for text in texts[:50]) > len(texts[:50]) / 2
    labels_left = (not VALUE.fullmatch(next(iter(cells.values()))) for cells in islice(left.values(), 1, 50))
    return shared >= 0.5 * len(left) and (alone or (valued and any(labels_left)))

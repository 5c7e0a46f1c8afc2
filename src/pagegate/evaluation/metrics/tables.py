"""Table metrics: structure, and whether each value has its row and column labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pagegate.evaluation.gold import Gold
from pagegate.evaluation.grid import Grid
from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.teds import teds
from pagegate.evaluation.metrics.text import words
from pagegate.evaluation.output import Output, plain
from pagegate.exports.binding import SEPARATOR, bind

SAME_TABLE = 0.25
"""The least overlap of words, by Dice's measure, at which a table counts as the gold's."""


def score_tables(scores: Scores, gold: Gold, output: Output) -> None:
    wanted = list(gold.grids.values())
    matched = _match(wanted, output.grids)
    for index, grid in enumerate(wanted):
        found = output.grids[matched[index]] if index in matched else Grid([])
        scores.check("table_recall", index in matched, grid.text, grid.page)
        scores.check("table_shape", found.shape == grid.shape, f"{found.shape} for {grid.shape}", grid.page)
        scores.add("teds", teds(grid, found))
        _score_cells(scores, grid, found)
    for index, grid in enumerate(output.grids):
        if gold.complete or grid.page in gold.full_pages:
            scores.check("table_precision", index in matched.values(), grid.text, grid.page)
    score_binding(scores, "binding", wanted, output.grids)


def _match(wanted: list[Grid], found: list[Grid]) -> dict[int, int]:
    """Greedily pairs gold and found tables by their shared words. Maps each gold index to the found index."""
    bags = [words([grid.text]) for grid in found]
    pairs = [
        (2 * (bag & other).total() / max(bag.total() + other.total(), 1), a, b)
        for a, bag in enumerate(words([grid.text]) for grid in wanted)
        for b, other in enumerate(bags)
    ]
    matched: dict[int, int] = {}
    for likeness, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= SAME_TABLE and a not in matched and b not in matched.values():
            matched[a] = b
    return matched


def _score_cells(scores: Scores, gold: Grid, found: Grid) -> None:
    def headers(grid: Grid) -> Counter[tuple[object, ...]]:
        return Counter((_bare(c.text), c.col, c.col_span) for c in grid.cells if c.role == "column_header" and c.text)

    def spans(grid: Grid) -> Counter[tuple[object, ...]]:
        return Counter((_bare(c.text), c.row_span, c.col_span) for c in grid.cells if c.row_span * c.col_span > 1)

    def texts(grid: Grid) -> Counter[tuple[object, ...]]:
        return Counter((plain(cell.text),) for cell in grid.cells if cell.text)

    for metric, facts in (("table_headers", headers), ("table_spans", spans), ("cell_text", texts)):
        wanted, got = facts(gold), facts(found)
        total = max(wanted.total(), got.total()) if facts is spans else wanted.total()
        scores.add(metric, right := (wanted & got).total(), total)
        if right < total:
            scores.miss(metric, "; ".join(repr(fact[0]) for fact in (wanted - got) or (got - wanted)), gold.page)


def score_binding(scores: Scores, metric: str, wanted: Iterable[Grid], found: Iterable[Grid]) -> None:
    """Scores binding: a value counts if some table has it with both its row label and its column label."""
    rows: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for row in (row for grid in found for row in bind(grid.cells)):
        cells = [*row.labels, *row.values]
        leading = [_bare(cell.text) for cell in [*([row.group] if row.group else []), *(each.cell for each in cells)]]
        for place, each in enumerate(cells, start=len(leading) - len(cells)):
            rows[_bare(each.cell.text), _bare("".join(each.column))].append(leading[:place])
    for grid in wanted:
        for row in bind(grid.cells):
            label = [_bare(text) for text in row.label]
            for value in row.values:
                candidates = rows[_bare(value.cell.text), _bare("".join(value.column))]
                match = next((before for before in candidates if before[: len(label)] == label), None)
                if match is not None:
                    candidates.remove(match)
                what = f"{SEPARATOR.join(row.label)} | {SEPARATOR.join(value.column)} | {value.cell.text}"
                scores.check(metric, match is not None, what, grid.page)


def _bare(text: str) -> str:
    """Returns the text without spaces, which depend on where the lines of a cell happened to break."""
    return plain(text).replace(" ", "")

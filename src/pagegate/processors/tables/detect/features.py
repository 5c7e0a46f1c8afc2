"""What the table model knows of a candidate. Shares run from 0 to 1, and lengths are in font sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from pagegate.processors import labels
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.wording import is_mark
from pagegate.processors.trees import Features
from pagegate.schemas.geometry import Box

ALIGNED = 0.5
"""Edges this close are in line."""

_MATH_FONT = re.compile(r"math|cmmi|cmsy|cmex|cmbsy|msbm|mtmi|mtsy|[tp]x(mi|sy|ex)|symbol", re.IGNORECASE)
_RELATION = re.compile("[=≈≡≤≥∝⇒←]")


def features_of(candidate: Candidate) -> Features:
    return signs_for(candidate) | signs_against(candidate)


def signs_for(candidate: Candidate) -> Features:
    """Features that can only raise the odds of a table."""
    table, header, columns = candidate.table, candidate.header, [column for column in candidate.columns if column]
    per_row = Counter(row for cell in candidate.filled for row in range(cell.top, cell.bottom + 1))
    body = [count for row, count in per_row.items() if row >= table.header_rows]
    figures = [_share(cell.phrases[0].figure for cell in column) > 0.6 for column in columns]
    body_bold = _share(cell.phrases[0].bold for column in columns[1:] for cell in column)
    return {
        "size_rows": min(12, sum(count > 1 for count in body)),
        "size_wide_rows": min(12, sum(count > 2 for count in body)),
        "size_columns": min(5, sum(not all(is_mark(cell.text) for cell in column) for column in columns)),
        "filled": candidate.share,
        "rules": candidate.ruled,
        "rules_upright": table.walled * candidate.ruled,
        "rules_level": min(4, table.ruled_rows * candidate.ruled),
        "caption": candidate.captioned,
        "header": candidate.labelled,
        "header_bold": candidate.has_bold_header and body_bold < 0.5,
        "header_short": candidate.labelled and all(len(cell.text) < 30 for cell in header),
        "place_at_top": candidate.may_go_on,
        "aligned_rows": _level_share(table),
        "figures_columns": min(3, sum(figures[1:])),
        "figures_labelled": min(8, candidate.valued_rows),
    }


def signs_against(candidate: Candidate) -> Features:
    """Features that can only lower the odds. Each is the mark of something that looks like a table."""
    table, filled, words = candidate.table, candidate.filled, candidate.words
    texts, columns = [cell.text for cell in filled], [column for column in candidate.columns if column] or [filled]
    listed = [cell for cell in filled if any(p.text[0] in labels.BULLETS and p.words[1:] for p in cell.phrases)]
    shortest = min(_share(len(cell.text) for cell in column) for column in columns)
    name, beside = filled[0].phrases[0], filled[1].phrases[0]
    return {
        "type_side_head": name.bold and not beside.bold and len(beside.words) > 4,
        "type_cards": candidate.card_share,
        "type_code": candidate.code_share,
        "type_code_names": _share(c.phrases[0].words[0].mono for c in columns[0]) * (not candidate.labelled),
        "type_mathematics": _share(bool(_MATH_FONT.search(word.font)) for word in words),
        "prose_everywhere": min(80, shortest) * (1 - candidate.ruled_share),
        "prose_flows": candidate.flowing_share,
        "list_bullets": len(listed) / len(filled) * any(cell.first == 0 for cell in listed),
        "equations": min(1, sum(bool(_RELATION.search(text)) for text in texts) / table.rows),
    }


def _share(facts: Iterable[float]) -> float:
    found = list(facts)
    return sum(found) / len(found) if found else 0.0


def _level_share(table: Structure) -> float:
    """The share of rows whose cells align at top, middle or bottom. Unrelated texts side by side seldom do."""
    rows = defaultdict[int, list[Box]](list)
    for cell in table.cells:
        if cell.phrases and cell.top == cell.bottom >= table.header_rows:
            rows[cell.top].append(cell.ink)
    edges = (zip(*((box.y0, box.cy, box.y1) for box in row), strict=True) for row in rows.values() if len(row) > 1)
    return _share(any(max(ys) - min(ys) < ALIGNED * table.em for ys in row) for row in edges)

"""Examples for the table model. The search runs on a page, and the text of the true tables answers its questions."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from unittest.mock import patch

import lxml.etree

from pagegate.processors.lines import split_runs
from pagegate.processors.tables.detect import find_tables
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.features import features_of, signs_against, signs_for
from pagegate.processors.tables.detect.vetoes import is_vetoed
from pagegate.processors.tables.grid import Structure
from pagegate.schemas.document import ElementType, Proposal
from pagegate.schemas.page import PageContent
from training.trees import fit

Source = Literal["typeset", "gold", "teacher"]
Labelled = tuple[Candidate, bool, float]
"""A candidate, whether it is a table, and its weight."""

REAL_WEIGHT = 2.0
UNCLEAR = 0.3, 0.7
"""A candidate with this share of its letters in true tables is no example."""
TABLE = Proposal(source="grid", type=ElementType.TABLE, confidence=1.0, reason="its text is that of a true table")


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).casefold()


def gold_text(pdf: Path) -> str | None:
    """The text of the tables in the gold file beside the PDF: ICDAR's XML, Markdown, or JSON blocks."""
    if (xml := pdf.with_name(f"{pdf.stem}-str.xml")).exists():
        return "".join(cell.text or "" for cell in lxml.etree.parse(xml).iter("content"))
    if (markdown := pdf.with_suffix(".md")).exists():
        tables = re.findall(r"(?s:<table.*?</table>)|(?m:^\|.*)", markdown.read_text(encoding="utf-8"))
        return re.sub(r"<.*?>", "", "".join(tables))
    if (blocks := pdf.with_suffix(".gold.json")).exists():
        return "".join(block["text"] for block in json.loads(blocks.read_bytes()) if block["type"] == "table")
    return None


def examples_of(page: PageContent, truth: str, source: Source) -> list[Labelled]:
    found = labelled_candidates(page, truth)
    if source == "typeset":
        return [(candidate, is_table, 1.0) for candidate, is_table in found]
    examples = [(each, is_table, REAL_WEIGHT) for each, is_table in found if is_table or not _is_missed(each, source)]
    boxed = [each.table for each, is_table in found if is_table and each.table.walled > 0.9 and each.table.rows > 2]
    for variant in with_fewer_rules(page, boxed):
        examples += [(each, True, 1.0) for each, is_table in labelled_candidates(variant, truth) if is_table]
    return examples


def _is_missed(candidate: Candidate, source: Source) -> bool:
    """Whether a boxed grid is more likely a table that the teacher missed, or that the gold spells differently."""
    return candidate.boxed and (candidate.table.ruled_rows > 2 if source == "teacher" else candidate.full)


def fitted(examples: list[Labelled]) -> dict[str, Any]:
    rows = [(features_of(candidate), is_table) for candidate, is_table, _ in examples]
    weights = [weight for _, _, weight in examples]
    first = examples[0][0]
    return fit(rows, weights, rising=signs_for(first), falling=signs_against(first), trees=150, depth=3, rate=0.12)


def labelled_candidates(page: PageContent, truth: str) -> list[tuple[Candidate, bool]]:
    """Each candidate that the model would be asked about, and whether it is a table.

    `truth` is the letters of the true tables. Texts of one or two letters are in it by chance, so they have no say.
    """
    asked = []

    def judge(candidate: Candidate) -> Proposal | None:
        if is_vetoed(candidate):
            return None
        texts = [text for cell in candidate.filled for each in cell.phrases if len(text := letters(each.text)) > 2]
        share = sum(len(text) for text in texts if text in truth) / sum(map(len, texts)) if texts else 0.5
        if not UNCLEAR[0] < share < UNCLEAR[1]:
            asked.append((candidate, share > 0.5))
        return TABLE if share >= 0.5 else None

    with patch("pagegate.processors.tables.detect.judge", judge):
        find_tables(replace(page), split_runs(page.words))
    return asked


def with_fewer_rules(page: PageContent, tables: list[Structure]) -> Iterator[PageContent]:
    """The page with these boxed tables ruled in three other ways: level rules only, three of those, and none."""

    def ruled(keeps: Callable[[Structure, float], bool]) -> PageContent:
        rules, shapes = page.rules, page.shapes
        for table in tables:
            area = table.box.padded(4)
            rules = [r for r in rules if r.share_in(area) < 0.5 or (r.width > r.height and keeps(table, r.cy))]
            shapes = [shape for shape in shapes if not area.holds_centre(shape.box)]
        return replace(page, rules=rules, shapes=shapes)

    if tables:
        yield ruled(lambda table, y: True)
        yield ruled(lambda table, y: any(abs(y - table.ys[row]) < 3 for row in (0, table.header_rows, -1)))
        yield ruled(lambda table, y: False)

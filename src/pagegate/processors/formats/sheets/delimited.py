"""Reads CSV and other delimited text, as spreadsheets save it in any locale."""

import csv
import io
import re
import sys
from collections import Counter
from itertools import chain, islice

from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.sheets.regions import Sheet, mark_titles
from pagegate.processors.formats.tables import check_cells
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.reasons import ReasonCode

DELIMITERS = "\t;|,"
"""The earlier wins a tie, since a comma is the likeliest to be part of a value, as in 3,5."""
DECLARED = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
GUARDED = re.compile(r'="([^"]*)"')
"""The formula by which an export keeps a spreadsheet from dropping leading zeros."""
SAMPLE_ROWS = 200


class Delimited(Declarative):
    def estimated_memory_mb(self) -> int:
        return len(self.data) * 400 >> 20

    def read(self) -> Content:
        text, content, sheet = decode_text(self.data), Content(), Sheet(None, self.limits)
        csv.field_size_limit(sys.maxsize)
        if declared := DECLARED.match(text):
            text = text[declared.end() :]
        delimiter = declared[1] if declared else max(DELIMITERS, key=lambda each: _delimiter_score(text, each))
        content.source_texts.append(text)
        count = 0
        # A quotation mark that is never closed takes in all that follows, and so the last, empty line too.
        lines = chain(io.StringIO(text, newline=""), [""])
        for index, row in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")):
            if cells := {col: shown for col, value in enumerate(row) if value and (shown := _shown(value))}:
                sheet.rows.append((index, cells))
                check_cells(count := count + len(cells), self.limits)
        if row:
            message = f"A quotation mark in row {index + 1} is never closed. Mend it, or send the whole file again."
            raise RefusedError(ReasonCode.DAMAGED_FILE, message)
        content.blocks = sheet.blocks()
        mark_titles(content.blocks, 1)
        return content


def _shown(value: str) -> str:
    return clean(guarded[1] if value[0] == "=" and (guarded := GUARDED.fullmatch(value)) else value)


def _delimiter_score(text: str, delimiter: str) -> tuple[float, bool]:
    """Scores a delimiter by the share of the first rows that it splits into the same number of fields."""
    reader = csv.reader(io.StringIO(text[:200_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in islice(reader, SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    share = max(widths.values(), default=0) / max(len(rows), 1)
    # One column of numbers with decimal commas has a comma in every row but its header.
    if (
        delimiter == ","
        and rows
        and len(rows[0]) == 1
        and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(r)) for r in rows[1:])
    ):
        share = 0.0
    return round(share, 1), bool(widths)

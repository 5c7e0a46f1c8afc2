"""Table rows in which every value is bound to its row label and its full column label."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from pydantic import Field

from pagegate.exports.binding import SEPARATOR, bind, squeeze, value_text
from pagegate.exports.context import attachments, readable
from pagegate.schemas.base import Model, is_absent
from pagegate.schemas.document import BBox, Cell, Document, Status
from pagegate.schemas.locator import Locator

CSV_COLUMNS = (
    *("source_name", "document_id", "document_version_id", "status", "table_id", "section", "caption", "warnings"),
    *("row", "row_header", "row_label", "column_label", "value", "page", "cell_id"),
)
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
SIGNED_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)*%?")


class Value(Model):
    column_label: list[str]
    """The header cells above the value, from the top down. Empty if the table has no header."""
    value: str
    cell_id: str
    page: int
    bbox: BBox
    address: str | None = Field(default=None, exclude_if=is_absent)


class Row(Model):
    source_name: str
    document_id: str
    document_version_id: str
    status: Status
    access: list[str]
    table_id: str
    section_path: list[str]
    caption: str | None
    warnings: list[str]
    locator: Locator | None = Field(default=None, exclude_if=is_absent)
    row: int
    row_label: list[str]
    """The band that the row is under, if any, then the cells that name it."""
    row_header: list[str]
    """What the header calls those cells, such as `Step`."""
    values: list[Value]


def to_rows(document: Document) -> Iterator[Row]:
    attached = attachments(document)
    for element in readable(document):
        context = attached[element.element_id]
        for row in bind(element.table.cells) if element.table else []:
            yield Row(
                source_name=document.source.name,
                document_id=document.document_id,
                document_version_id=document.document_version_id,
                status=document.status,
                access=document.metadata.access,
                table_id=element.element_id,
                section_path=element.heading_path,
                caption=" ".join(caption.text for caption in context.captions) or None,
                warnings=[warning.text for warning in context.warnings],
                locator=element.locator,
                row=row.row,
                row_label=row.label,
                row_header=list(dict.fromkeys(text for each in row.labels for text in each.column)),
                values=[_value(each.cell, each.column) for each in row.values],
            )


def _value(cell: Cell, column_label: list[str]) -> Value:
    return Value(
        column_label=column_label,
        value=value_text(cell.text),
        cell_id=cell.cell_id,
        page=cell.page,
        bbox=cell.bbox,
        address=cell.address,
    )


def to_csv(rows: Iterable[Row], *, header: bool = True) -> str:
    """One line for each value, so that tables of any shape share one set of columns."""
    out = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at semicolons could find a formula in the middle of a field.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    if header:
        writer.writerow(CSV_COLUMNS)
    for row in rows:
        table = [row.source_name, row.document_id, row.document_version_id, row.status, row.table_id]
        context = [SEPARATOR.join(row.section_path), row.caption or "", " ".join(row.warnings)]
        for value in row.values:
            labels = [SEPARATOR.join(label) for label in (row.row_header, row.row_label, value.column_label)]
            fields = [*table, *context, row.row, *labels, value.value, value.page or "", value.cell_id]
            writer.writerow(escape_formula(field) if isinstance(field, str) else field for field in fields)
    return out.getvalue()


def escape_formula(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A signed number needs none."""
    text = squeeze(text)
    return f"'{text}" if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text

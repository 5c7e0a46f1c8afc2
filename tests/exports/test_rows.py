import csv
import io

import pytest
from canonical import document, element, table

from pagegate.exports.rows import to_csv, to_rows


def bound(rows, header_rows=1, label_columns=0):
    made = to_rows(document(table("t", rows, header_rows, label_columns)))
    return [(row.row_label, value.column_label, value.value) for row in made for value in row.values]


def test_a_value_has_every_level_of_its_column_label():
    assert bound([["Pump", "Flow", "<"], ["^", "Min", "Max"], ["P-1", "2", "9"]], header_rows=2) == [
        (["P-1"], ["Flow", "Min"], "2"),
        (["P-1"], ["Flow", "Max"], "9"),
    ]


@pytest.mark.parametrize("label_columns", [0, 1, 2])
def test_a_label_that_spans_rows_is_part_of_each(label_columns):
    rows = [["Hall", "Pump", "Limit"], ["North", "P-1", "5"], ["^", "P-2", "7"]]
    assert bound(rows, 1, label_columns) == [(["North", "P-1"], ["Limit"], "5"), (["North", "P-2"], ["Limit"], "7")]


def test_a_band_names_the_rows_under_it_and_a_closing_note_names_none():
    rows = [["Pump", "Limit"], ["North", "<"], ["P-1", "5"], ["South", "<"], ["P-1", "7"], ["All in bar.", "<"]]
    assert bound(rows) == [
        (["North", "P-1"], ["Limit"], "5"),
        (["South", "P-1"], ["Limit"], "7"),
        ([], ["Pump", "Limit"], "All in bar."),
    ]


def test_an_empty_cell_does_not_shift_the_values_after_it():
    assert bound([["Pump", "Min", "Max"], ["P-1", "", "9"], ["", "3", "4"]]) == [
        (["P-1"], ["Max"], "9"),
        ([], ["Min"], "3"),
        ([], ["Max"], "4"),
    ]


@pytest.mark.parametrize(
    ("printed", "written"),
    [
        ("=SUM(A1:A9)", "'=SUM(A1:A9)"),
        ("\t@name", "'@name"),
        ("+1+1", "'+1+1"),
        ("-2+3", "'-2+3"),
        ("＝1", "'＝1"),
        ("-12.5", "-12.5"),
        ('a;=1,"b"\nc', 'a;=1,"b" c'),
        ("압력", "압력"),
    ],
)
def test_no_field_of_the_csv_is_a_formula(printed, written):
    parts = (
        element("c", "caption", printed, caption_of="t"),
        table("t", [["", printed], [printed] * 2], under=[printed]),
    )
    (line,) = csv.DictReader(io.StringIO(to_csv(to_rows(document(*parts)))))
    assert [line[name] for name in ("section", "caption", "row_label", "column_label", "value")] == [written] * 5


def test_a_row_header_alone_is_a_band_only_in_a_table_that_is_laid_out_in_bands():
    header, blank = ["", "2030", "2031"], ["", ""]
    banded = [header, ["Assets", *blank], ["Cash", "1", ""], ["Debts", *blank], ["Loans", "2", ""]]
    assert [label for label, *_ in bound(banded, 1, 1)] == [["Assets", "Cash"], ["Debts", "Loans"]]
    with_gap = [header, ["Cash", "1", ""], ["Stock", *blank], ["Loans", "2", ""]]
    assert bound(with_gap, 1, 1)[-1] == (["Loans"], ["2030"], "2")

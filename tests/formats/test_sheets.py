import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from office import SHEET, archive, outline, read, texts, worksheet, xlsx

from pagegate.processors.formats.sheets.number_formats import formatter


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        ("General", "0.30000000000000004", "0.3"),
        ("General", "4006381333931", "4006381333931"),
        ("General", "-1.5E-5", "-0.000015"),
        ("0.00", "2.675", "2.68"),
        ('[$-411]ggge"年"m"月"', "45000", "2023年3月"),
        ("0.0", "-0.04", "0.0"),
        ("0.0%", "0.375", "37.5%"),
        ("00000", "43", "00043"),
        ("#,##0.00", "-1234567.891", "-1,234,567.89"),
        ('#,##0.0,,"M"', "12500000", "12.5M"),
        ("#,##0;[Red](#,##0)", "-1200", "(1,200)"),
        ('_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "0", "$ -"),
        ("#,##0.00\\ [$€-407]", "3.5", "3.50 €"),
        ('0.0 "m/s"', "3", "3.0 m/s"),
        ("[<=9999999]###-####;(###) ###-####", "2125550100", "(212) 555-0100"),
        ("0.00E+00", "99999", "1.00E+05"),
        ("##0.0E+0", "0.0047", "4.7E-3"),
        ("# ?/?", "1.75", "1 3/4"),
        ("# ??/16", "0.3125", "5/16"),
        (";;;", "7", ""),
        ("dd.mm.yyyy", "46085", "04.03.2026"),
        ('yyyy"년" m"월" d"일"', "46085", "2026년 3월 4일"),
        ("[$-409]ddd d mmm yy h:mm AM/PM;@", "46085.5625", "Wed 4 Mar 26 1:30 PM"),
        ("[h]:mm", "1.5", "36:00"),
        ("mm:ss.0", "0.000711805555", "01:01.5"),
        ("yyyy-mm-dd", "1", "1900-01-01"),
    ],
)
def test_a_number_is_shown_as_formatted(code, stored, shown):
    assert formatter(code).number(stored) == shown


def test_dates_may_count_from_1904():
    assert formatter("yyyy-mm-dd", True).number("1") == "1904-01-02"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from([*'0#?.,;%/ -"\\_*@[]ymdhs1', "E+", "[h]", "[<0]", "AM/PM", "General"]), max_size=9),
    st.floats(),
)
def test_any_format_shows_any_number(tokens, value):
    assert len(formatter("".join(tokens)).number(repr(value))) < 600


def test_a_formula_gives_its_value_and_hidden_cells_are_out(pipeline):
    rows = [
        ["Part", "Cost", "Share"],
        ["Seal", 99, '<c s="1"><f>B2/264</f><v>0.375</v></c>'],
        '<row r="3" hidden="1"><c t="inlineStr"><is><t>Secret row</t></is></c></row>',
        ["Shaft", 98, '<c t="b"><v>1</v></c>'],
    ]
    sheets = {
        "Parts": worksheet(rows, '<cols><col min="2" max="2" hidden="1"/></cols>'),
        "Margins": worksheet([["Secret sheet"]]),
    }
    document = read(pipeline, "a.xlsx", xlsx(sheets, ["0.0%"], hidden=["Margins"]))
    assert texts(document) == ["Parts", "Part\tShare\nSeal\t37.5%\nShaft\tTRUE"]
    assert [cell.address for cell in document.elements[1].table.cells] == ["A1", "C1", "A2", "C2", "A4", "C4"]
    assert "Secret" not in document.model_dump_json()


def test_several_tables_with_titles_notes_and_merged_headers(pipeline):
    rows = [
        ["Flow rates"],
        ["Model", "Flow", None, None, "Code", "Meaning"],
        ["left over", "Min", "Max", None, "E1", "Dry"],
        ["P-40", 3, 12, None, "E2", "Hot"],
        [],
        [],
        ["Spare parts"],
        [],
        ["Part", "Count"],
        ["Seal", 2],
        [],
        ["Shaft", 1],
        ["Source: the maker"],
    ]
    merged = '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="B2:C2"/></mergeCells>'
    document = read(pipeline, "a.xlsx", xlsx({"Sheet1": worksheet(rows, after=merged)}))
    assert [(each.type, each.locator.range) for each in document.elements] == [
        ("heading", "A1"), ("table", "A2:C4"), ("table", "E2:F4"), ("heading", "A7"), ("table", "A9:B12"),
        ("paragraph", "A13"),
    ]  # fmt: skip
    header = [cell for cell in document.elements[1].table.cells if cell.role == "column_header"]
    assert [(c.text, c.row_span, c.col_span) for c in header] == [
        ("Model", 2, 1),
        ("Flow", 1, 2),
        ("Min", 1, 1),
        ("Max", 1, 1),
    ]
    assert document.elements[4].heading_path == ["Spare parts"]


def test_a_spacer_makes_no_row_a_header_and_a_merged_label_is_no_title(pipeline):
    assert texts(read(pipeline, "a.csv", "Name,Role\nAnn,Fitter\n,\nBob,Welder\nCy,Driver\n")) == [
        "Name\tRole\nAnn\tFitter\nBob\tWelder\nCy\tDriver"
    ]
    rows, merged = (
        [[None, "Year"], [None, 2025, 2026], ["Cash", 10, 12]],
        '<mergeCells><mergeCell ref="B1:C1"/></mergeCells>',
    )
    [element] = read(pipeline, "a.xlsx", xlsx({"Sheet1": worksheet(rows, after=merged)})).elements
    assert [cell.text for cell in element.table.cells if cell.role == "column_header" and cell.text] == [
        "Year",
        "2025",
        "2026",
    ]


def test_a_printed_footer_gives_the_classification(pipeline):
    text = '&L&"Arial"&9&K000000Confidential&R&P'.replace("&", "&amp;")
    footer = f"<headerFooter><oddFooter>{text}</oddFooter></headerFooter>"
    document = read(pipeline, "a.xlsx", xlsx({"Sheet1": worksheet([["Closed on Monday."]], after=footer)}))
    assert texts(document) == ["Closed on Monday."] and document.printed_labels == {"classification": "Confidential"}


def test_an_empty_column_between_labels_and_values_splits_no_table(pipeline):
    rows = [["Item", None, "2025", None, "2026"], ["Sales", None, 10, None, 12], ["Costs", None, 7, None, 8]]
    assert texts(read(pipeline, "a.xlsx", xlsx({"Sheet1": worksheet(rows)}))) == [
        "Item\t2025\t2026\nSales\t10\t12\nCosts\t7\t8"
    ]


def test_a_sheet_that_only_claims_a_million_rows_is_ordinary(pipeline):
    rows = [["Part", "Count"], ["Seal", 2], '<row r="1048576"><c r="XFD1048576" s="0"/></row>']
    sheet = worksheet(
        rows, '<dimension ref="A1:XFD1048576"/>', '<mergeCells><mergeCell ref="C3:XFD1048576"/></mergeCells>'
    )
    assert texts(read(pipeline, "a.xlsx", xlsx({"Sheet1": sheet}))) == ["Part\tCount\nSeal\t2"]


TABLES = {
    "cp1252": [["Teil", "Größe", "Preis"], ["Kühler, groß", "3,5", "12,00 €"], ['Rohr 2"\nverzinkt', "1,25", "007"]],
    "cp1251": [["Деталь", "Давление"], ["Насос; большой", "3,5"], ["Кран", "1,2"]],
    "cp949": [["부품", "수량"], ["펌프", "3"], ["밸브", "4"]],
}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("page", "encoding"), [(page, each) for page in TABLES for each in (page, "utf-8-sig", "utf-16")]
)
def test_csv_as_spreadsheets_save_it(pipeline, page, encoding, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([*TABLES[page], [""] * len(TABLES[page][0])])
    [element] = read(pipeline, "a.CSV", text.getvalue().encode(encoding)).elements
    assert [cell.text for cell in element.table.cells] == [text for row in TABLES[page] for text in row]


@pytest.mark.parametrize(
    ("value", "encoding"), [("£5", "cp1252"), ("Peña", "cp1252"), ("펌프", "cp949"), ("Dvořák Černý", "cp1250")]
)
def test_one_value_outside_ascii(pipeline, value, encoding):
    assert texts(read(pipeline, "a.csv", f"id,name\n1,{value}\n".encode(encoding))) == [f"id\tname\n1\t{value}"]


def test_csv_with_a_declared_delimiter_a_title_and_guarded_zeros(pipeline):
    document = read(pipeline, "a.csv", 'sep=|\r\nStock list\r\n\r\nPart|Code\r\nSeal, red|="0043"\r\n')
    assert outline(document) == [("heading", 1, "Stock list"), ("table", None, "Part\tCode\nSeal, red\t0043")]


def test_a_merged_label_shows_although_its_first_row_is_hidden(pipeline):
    cells = '<c r="A2" t="inlineStr"><is><t>Pump</t></is></c><c r="B2"><v>1</v></c>'
    rows = [["Part", "Bar"], f'<row r="2" hidden="1">{cells}</row>', [None, 2], [None, 3]]
    sheet = worksheet(rows, after='<mergeCells><mergeCell ref="A2:A4"/></mergeCells>')
    [element] = read(pipeline, "a.xlsx", xlsx({"Sheet1": sheet})).elements
    assert [(cell.text, cell.row_span) for cell in element.table.cells[2:]] == [("Pump", 2), ("2", 1), ("3", 1)]


@pytest.mark.parametrize(
    ("text", "header_rows"),
    [("Pump,Flow,\n,Min,Max\nP-40,2,12\n", {0, 1}), ("Pump,Min,Max\nP-30,none,none\nP-40,2,12\n", {0})],
)
def test_a_merged_header_that_was_saved_as_csv_keeps_both_its_rows(pipeline, text, header_rows):
    [element] = read(pipeline, "a.csv", text).elements
    assert {cell.row for cell in element.table.cells if cell.role == "column_header"} == header_rows


def test_a_quoted_value_may_follow_a_space(pipeline):
    assert texts(read(pipeline, "a.csv", 'Part, Note\nSeal, "red, small"\n')) == ["Part\tNote\nSeal\tred, small"]


def test_a_cell_that_is_filled_black_over_black_text_is_redacted(pipeline):
    parts = zipfile.ZipFile(
        io.BytesIO(xlsx({"Sheet1": worksheet([["Part", "Cost"], ["Seal", '<c s="1"><v>17</v></c>']])}))
    )
    styles = (
        f'<styleSheet {SHEET}><fonts><font><color theme="1"/></font></fonts><fills><fill/><fill>'
        '<patternFill patternType="solid"><fgColor theme="1"/></patternFill></fill></fills>'
        '<cellXfs><xf/><xf fillId="1"/></cellXfs></styleSheet>'
    )
    data = archive({name: parts.read(name) for name in parts.namelist()} | {"xl/styles.xml": styles})
    assert texts(read(pipeline, "a.xlsx", data)) == ["Part\tCost\nSeal\t[redacted]"]

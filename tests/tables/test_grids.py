import pytest
from grids import RULES, STOCK, draw, flat, header_rows, put, rows_of, tables_of
from pdfs import PROSE, Sheet

WIDTHS = [110, 110, 70, 80]
FAULTS = [
    ["Code", "Cause", "Remedy"],
    ["E201", "The level in the tank has fallen\nbelow the lower mark.", "Open the supply valve."],
    ["E202", "The cover is open.", "Close the cover, then press the\nreset button for at least\nthree seconds."],
    ["E203", "The filter is blocked.", "Replace the filter."],
    ["E204", "The motor draws more current\nthan it is rated for.", "Let it cool and check the\nbearings."],
]


@pytest.fixture
def only(pipeline):
    def parse(sheet):
        document = pipeline.parse(sheet)
        assert document.reasons == []
        (table,) = tables_of(document)
        return table

    return parse


@pytest.mark.parametrize("rules", RULES)
def test_a_table_between_paragraphs_is_the_same_however_it_is_ruled(pipeline, rules):
    sheet = Sheet().paragraph(72, 100, PROSE)
    foot = draw(sheet, 72, 150, STOCK, WIDTHS, rules, right=(2, 3))
    document = pipeline.parse(sheet.paragraph(72, foot + 24, PROSE))
    assert [element.type for element in document.elements] == ["paragraph", "table", "paragraph"]
    table = document.elements[1].table
    assert rows_of(table) == STOCK
    assert [cell.role for cell in table.cells[3:6]] == ["column_header", "row_header", "data"]
    assert document.elements[1].confidence.layout >= 0.5


@pytest.mark.parametrize("pad", [0, 4])
@pytest.mark.parametrize("rules", RULES)
def test_cells_of_several_lines_stay_whole(only, rules, pad):
    sheet = Sheet()
    draw(sheet, 72, 150, FAULTS, [60, 170, 170], rules, pad=pad)
    assert rows_of(only(sheet)) == flat(FAULTS)


def test_rules_give_more_confidence_than_alignment(pipeline):
    def confidence(rules):
        sheet = Sheet()
        draw(sheet, 72, 150, FAULTS, [60, 170, 170], rules)
        return pipeline.parse(sheet).elements[0].confidence.layout

    assert confidence("boxed") > confidence("none")


@pytest.mark.parametrize("upright", [True, False])
@pytest.mark.parametrize("baseline", [134, 154, 164, 194])
def test_a_rule_that_stops_short_makes_a_row_span_wherever_its_label_sits(only, baseline, upright):
    sheet = Sheet()
    rows = [
        ["Zone", "Device", "Limit"],
        *(["", name, str(n)] for n, name in enumerate(["Pump", "Fan", "Heater", "Valve"])),
    ]
    draw(sheet, 72, 100, [*rows, ["South", "Mixer", "9"]], [100, 100, 100], "none")
    sheet.text(77, baseline - 1, "North", 10)
    for y in range(100, 221, 20):
        sheet.rule(172 if 120 < y < 200 else 72, y, 372, y)
    for x in (72, 172, 272, 372) if upright else ():
        sheet.rule(x, 100, x, 220)
    assert [row[0] for row in rows_of(only(sheet))] == ["Zone", "North", "^", "^", "^", "South"]


@pytest.mark.parametrize("marks", ["walls", "short rules", "nothing"])
def test_a_label_over_several_columns_spans_them(only, marks):
    body = [["Pump", "1.5", "2.5", "10", "20", "15"], ["Fan", "0.5", "0.9", "30", "44", "38"], ["Mixer", *"12345"]]
    sheet = Sheet()
    draw(sheet, 72, 120, [["Device", "Low", "High", "Min", "Max", "Mean"], *body], [90, *[60] * 5], "none")
    put(put(sheet, 215, 113, "Power", "centre", font="hebo"), 365, 113, "Speed", "centre", font="hebo")
    if marks != "nothing":
        sheet.rule(72, 100, 462, 100).rule(72, 140, 462, 140).rule(72, 200, 462, 200)
    if marks == "short rules":
        sheet.rule(165, 120, 275, 120).rule(285, 120, 460, 120)
    if marks == "walls":
        sheet.rule(162, 120, 462, 120)
        for x in (72, 162, 222, 282, 342, 402, 462):
            sheet.rule(x, 120 if x in (222, 342, 402) else 100, x, 200)
    table = only(sheet)
    assert rows_of(table) == [
        ["Device", "Power", "<", "Speed", "<", "<"],
        ["^", "Low", "High", "Min", "Max", "Mean"],
        *body,
    ]
    assert header_rows(table) == 2


def test_a_group_label_that_wraps_keeps_to_its_own_columns(only):
    body = [
        ["Device", "Low", "High", "Min", "Max"],
        ["Pump", "1.5", "2.5", "10", "20"],
        ["Fan", "0.5", "0.9", "30", "44"],
    ]
    sheet = Sheet().rule(72, 88, 402, 88)
    draw(sheet, 72, 120, body, [90, *[60] * 4], "none")
    for x, y, text in ((215, 101, "Power"), (335, 101, "Rated"), (335, 113, "speed")):
        put(sheet, x, y, text, "centre", font="hebo")
    sheet.rule(162, 120, 402, 120).rule(72, 140, 402, 140).rule(72, 180, 402, 180)
    assert rows_of(only(sheet))[0] == ["Device", "Power", "<", "Rated speed", "<"]


def test_units_that_look_like_figures_are_header_under_their_group(only):
    sheet = Sheet()
    draw(
        sheet,
        72,
        120,
        [["Loan", "$000", "%"], ["Housing", "410", "25.0"], ["Trade", "36", "2.2"]],
        [80, 60, 60],
        "none",
    )
    put(sheet, 212, 113, "Year end", "centre", font="hebo").rule(152, 120, 272, 120).rule(212, 120, 212, 180)
    for y in (100, 140, 160, 180):
        sheet.rule(72, y, 272, y)
    for x in (72, 152, 272):
        sheet.rule(x, 100, x, 180)
    assert header_rows(only(sheet)) == 2


def test_several_rows_between_two_rules_of_a_boxed_table(only):
    sheet = Sheet()
    stacked = ["\n".join(column) for column in zip(*STOCK[1:], strict=True)]
    draw(sheet, 72, 100, [STOCK[0], stacked], WIDTHS)
    assert rows_of(only(sheet)) == STOCK


def test_a_value_with_its_error_under_it_is_one_boxed_cell(only):
    rows = [
        ["Model", "Slope", "Offset"],
        ["Linear", "1.20\n(0.03)", "4.1\n(0.2)"],
        ["Robust", "1.10\n(0.05)", "3.9\n(0.4)"],
    ]
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [90, 70, 70])
    assert rows_of(only(sheet)) == flat(rows)


@pytest.mark.parametrize("dots", ["", " . . . . . . . . . . . .", "..................."])
@pytest.mark.parametrize("sum_rules", [[(305, 372), (385, 452)], [(305, 452)]])
def test_a_statement_with_signs_leaders_sections_and_rules_under_its_sums(only, dots, sum_rules):
    rows = [
        ["", "2024", "2023"],
        ["Assets", "", ""],
        ["Cash", "$ 1,200", "$ 980"],
        ["Receivables", "310", "(45)"],
        ["Total assets", "1,510", "935"],
        ["Liabilities", "", ""],
        ["Loans", "400", "–"],
        ["Equity", "$ 1,110", "$ 935"],
    ]
    sheet = Sheet()
    for r, (label, *values) in enumerate(rows):
        y = 120 + 15 * r
        put(sheet, 82 if values[0] else 72, y, label + (dots if label and values[0] else ""))
        for right, value in zip((370, 450), values, strict=True):
            sign, _, number = value.rpartition(" ")
            put(put(sheet, right - 62, y, sign), right, y, number.replace("–", "-"), "right")
        for x0, x1 in sum_rules if r in (0, 3, 6, 7) else ():
            sheet.rule(x0, y + 4, x1, y + 4)
    table = only(sheet)
    assert rows_of(table) == [[text.replace("–", "-") for text in row] for row in rows]
    assert header_rows(table) == 1


def test_a_name_for_a_group_of_rows_spans_them_without_any_rule(only):
    rows = [
        ["Site", "Part", "Count"],
        ["North", "Pump", "4"],
        ["", "Fan", "2"],
        ["", "Hose", "9"],
        ["South", "Relay", "1"],
    ]
    sheet = Sheet()
    draw(sheet, 72, 100, [*rows, ["", "Fuse", "30"]], [80, 80, 60], "none")
    table = only(sheet)
    assert [row[0] for row in rows_of(table)] == ["Site", "North", "^", "^", "South", "^"]
    assert {cell.text for cell in table.cells if cell.role == "row_header"} >= {"North", "Fan"}


def test_a_table_of_figures_with_no_header_gets_none(only):
    sheet = Sheet()
    draw(sheet, 72, 300, STOCK[1:], WIDTHS, header=0)
    assert header_rows(only(sheet)) == 0


def test_a_data_sheet_with_bold_names_down_the_side_has_no_header(only):
    sheet = Sheet()
    draw(sheet, 72, 300, [["", "Rotary vane"], ["", "230 V"], ["", "Steel"]], [90, 110], header=0)
    for n, name in enumerate(["Type", "Supply", "Housing"]):
        sheet.text(77, 313 + 20 * n, name, 10, "hebo")
    assert [cell.role for cell in only(sheet).cells] == ["row_header", "data"] * 3


def test_a_group_name_that_wraps_onto_its_second_row_is_one_cell(only):
    rows = [["Site", "Shift", "Count"], ["North", "Day", "4"], ["", "Night", "2"], ["Packing and", "Day", "9"]]
    rows += [["dispatch", "Night", "1"], ["Yard", "Day", "7"], ["", "Night", "3"]]
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [80, 80, 60], "outer", pad=0.5)
    assert [row[0] for row in rows_of(only(sheet))] == ["Site", "North", "^", "Packing and dispatch", "^", "Yard", "^"]


def test_values_centred_beside_labels_of_several_lines(only):
    labels = ["Part", "Pressure sensor\nWith gland", "Hose", "Spare gasket\nSet for the\nHousing", "Relay"]
    sheet, y = Sheet(), 100
    for label, values in zip(labels, [["Count", "Price"], *(row[2:] for row in STOCK[1:])], strict=True):
        foot = draw(sheet, 72, y, [[label]], [110], "none", header=0, pad=2)
        put(put(sheet, 240, (y + foot) / 2 + 3, values[0], "right"), 320, (y + foot) / 2 + 3, values[1], "right")
        y = foot
    assert [row[0] for row in rows_of(only(sheet))] == flat([labels])[0]


def test_a_sheet_to_fill_in_keeps_its_empty_cells(only):
    rows = [["Sample", "Mass", "Volume"], ["A", "", ""], ["B", "", ""], ["", "", ""]]
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [80, 80, 80])
    assert rows_of(only(sheet)) == rows


def test_a_title_and_a_note_inside_the_frame_are_not_rows(pipeline):
    sheet = Sheet().text(77, 114, "Table 3. Parts in stock", 10).text(77, 234, "Source: the March count.", 9)
    draw(sheet.box(72, 100, 442, 240, stroke=(0, 0, 0)), 72, 120, STOCK, WIDTHS)
    document = pipeline.parse(sheet)
    assert [rows_of(table) for table in tables_of(document)] == [STOCK]
    assert document.elements[0].type == "caption"


def test_an_underlined_link_and_a_list_do_not_split_their_cell(only):
    rows = [["Topic", "Where"], ["Seals", "See the parts list\nand the drawing"], ["Tools", "-  a spanner\n-  a torch"]]
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [80, 90])
    sheet.rule(157, 134.5, 230, 134.5)
    assert rows_of(only(sheet))[1:] == [
        ["Seals", "See the parts list and the drawing"],
        ["Tools", "- a spanner - a torch"],
    ]


def test_figures_set_only_a_wide_space_apart_are_separate_cells(only):
    rows = [
        ["Size", "Jan", "Feb", "Mar"],
        *([name, "10,400", "11,200", "12,800"] for name in ("Small", "Mid", "Large")),
    ]
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [50, 36, 36, 36], "outer", right=(1, 2, 3))
    assert rows_of(only(sheet)) == rows


def test_upright_labels_in_a_header(only):
    sheet = Sheet()
    draw(sheet, 72, 100, [["Part\n\n\n", "", ""], ["Pump", "1", "2"], ["Fan", "3", "4"]], [80, 30, 30])
    sheet.text(170, 152, "Monday", 10, rotate=90).text(200, 152, "Friday", 10, rotate=90)
    assert rows_of(only(sheet))[0] == ["Part", "Monday", "Friday"]


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["Узел", "Число", "Цена"],
            ["Насос", "12", "1 250,00"],
            ["Впускной\nклапан", "3", "980,50"],
            ["Реле", "7", "45,00"],
        ],
        [["품명", "수량", "가격"], ["펌프", "12", "1,250"], ["흡입 밸브", "3", "980"], ["릴레이", "7", "45"]],
    ],
)
def test_russian_and_korean(only, rows):
    sheet = Sheet()
    draw(sheet, 72, 100, rows, [110, 70, 80], "outer")
    assert rows_of(only(sheet)) == flat(rows)


@pytest.mark.parametrize("rules", ["boxed", "outer", "none"])
def test_a_scan_gives_the_same_table(pipeline, models, rules):
    sheet = Sheet().paragraph(72, 100, PROSE)
    draw(sheet, 72, 160, STOCK, WIDTHS, rules, right=(2, 3))
    (table,) = tables_of(pipeline.parse(sheet.scanned()))
    assert rows_of(table) == STOCK

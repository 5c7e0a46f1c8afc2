"""Tables as manuals, statements and papers really set them."""

from itertools import product

import pymupdf
import pytest
from grids import STOCK, draw, flat, header_rows, put, rows_of, tables_of
from pdfs import PROSE, Sheet

from pagegate.exports.markdown import table_markdown


def only_table(pipeline, sheet):
    document = pipeline.parse(sheet)
    assert document.reasons == []
    [table] = tables_of(document)
    return table


def test_a_boxed_table_with_few_values_is_a_table(pipeline):
    rows = [[name, "", ""] for name in ("Cash flow hedges", "Currency gains", "Other", "Pensions", "Tax", "Per share")]
    rows[3][1:] = ["2,434.51", "-7,061.01"]
    sheet = Sheet()
    draw(sheet, 72, 300, rows, [160, 120, 120], header=0)
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_a_table_in_a_cell_subdivides_that_cell(pipeline):
    sheet = Sheet()
    rows = [["Feature", "Values"], ["Weight", "1.5 kg"], ["Supply", "\n\n\n\n\n"], ["Colour", "Grey"]]
    draw(sheet, 72, 200, rows, [120, 260])
    draw(sheet, 202, 248, [["Model", "Current"], ["E5-65", "3.3 A"], ["E5-90", "4.6 A"]], [120, 120])
    found = rows_of(only_table(pipeline, sheet))
    assert [row[1:] for row in found if row[1] in ("E5-65", "E5-90")] == [["E5-65", "3.3 A"], ["E5-90", "4.6 A"]]
    assert [row[0] for row in found if row[0] != "^"] == ["Feature", "Weight", "Supply", "Colour"]


def touching_header(labels):
    sheet = Sheet()
    draw(sheet, 72, 200, [["Month", "", "", ""], *[[n, "1056.6", "1013.6", "1029.0"] for n in "ABCD"]],
         [100, 40, 40, 40], "outer")  # fmt: skip
    text = "".join(labels)
    return sheet.text(175, 213, text, 120 / pymupdf.get_text_length(text, "hebo", 1) * 0.97, "hebo")


def test_labels_that_touch_are_cut_apart(pipeline):
    labels = ["21.12m", "22.12m", "23.12m"]
    assert rows_of(only_table(pipeline, touching_header(labels)))[0] == ["Month", *labels]


def test_touching_text_that_cannot_be_cut_is_unplaced_and_stops_the_table(pipeline):
    document = pipeline.parse(touching_header(["20219", "2022117", "202345"]))
    assert tables_of(document)[0].unplaced == ["202192022117202345"]
    assert "unplaced_cell" in {reason.code for reason in document.reasons}


def test_close_values_between_two_rules_are_columns(pipeline):
    sheet = Sheet()
    rows = [["Quarter", "Q1  Q2", "Total"], ["Growth", "2.2 3.8", "6.0"], ["Output", "0.2 1.3", "1.5"]]
    draw(sheet, 72, 200, [*rows, ["Orders", "4.1 4.7", "8.8"]], [100, 60, 60])
    assert rows_of(only_table(pipeline, sheet))[1] == ["Growth", "2.2", "3.8", "6.0"]


def test_slanted_labels_head_the_columns_where_they_start(pipeline):
    sheet, labels = Sheet(), ["Procedure", "Completion", "Knowledge"]
    rows = [[name, "0.87", "0.20", "0.40"] for name in ("Easy", "Normal", "Hard", "Mixed")]
    draw(sheet, 72, 200, rows, [100, 40, 40, 40], "level", header=0)
    put(sheet, 77, 195, "Task", font="hebo")
    for index, label in enumerate(labels):
        at = pymupdf.Point(184 + 40 * index, 195)
        sheet.text(*at, label, 10, morph=(at, pymupdf.Matrix(45)))
    table = only_table(pipeline, sheet)
    assert (rows_of(table), header_rows(table)) == ([["Task", *labels], *rows], 1)


def test_a_word_that_runs_over_a_rule_stays_in_its_cell(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, [STOCK[0], ["libreoffice-impress\n", "\nYard", "3", "1.10"], *STOCK[1:]], [70, 90, 60, 60])
    assert rows_of(only_table(pipeline, sheet))[1] == ["libreoffice-impress", "Yard", "3", "1.10"]


def test_a_centred_name_spans_its_section(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, [*STOCK[:3], ["", "", "", ""], *STOCK[3:]], [100, 100, 100, 100], "outer")
    put(sheet, 272, 273, "Parts kept off site", "centre", font="hebo")
    assert rows_of(only_table(pipeline, sheet))[3] == ["Parts kept off site", "<", "<", "<"]


def test_a_note_of_the_unit_labels_no_single_column(pipeline):
    sheet = Sheet().rule(72, 186, 472, 186)
    draw(sheet, 72, 200, STOCK, [100, 100, 100, 100], "outer")
    put(sheet, 470, 196, "(in euros)", "right", 9)
    assert rows_of(only_table(pipeline, sheet)) == STOCK


def test_a_first_row_of_prose_is_no_header(pipeline):
    sheet, lines = Sheet(), "\n".join(PROSE[start : start + 48].strip() for start in range(0, len(PROSE), 48))
    draw(sheet, 72, 200, [["Night", lines], ["Day", "Nobody checks."], ["Weekend", "On call."]], [100, 300], header=0)
    assert header_rows(only_table(pipeline, sheet)) == 0


def test_a_row_that_tells_columns_apart_joins_the_header(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 700, [["Feature", "Specifications"]], [140, 240])
    draw(sheet, 72, 720, [["Type", "E5 small", "E5 large"]], [140, 120, 120], header=0)
    body = [["Input current", "1.5 A", "1.6 A"], ["Weight", "0.23 kg", "0.32 kg"], ["Barrel", "7.4 mm", "7.4 mm"]]
    draw(sheet.next_page(), 72, 80, body, [140, 120, 120], header=0)
    table = only_table(pipeline, sheet)
    assert (header_rows(table), rows_of(table)[2:]) == (2, body)


def authors():
    sheet = Sheet()
    for index, name in enumerate(["Ann Lee", "Bo Park", "Cy Diaz", "Di Wolf", "Ed Roth", "Flo Kim"]):
        x, y = 150 + 150 * (index % 3), 200 + 52 * (index // 3)
        put(sheet, x, y, name, "centre", font="hebo")
        put(put(sheet, x, y + 13, "Pump Institute", "centre"), x, y + 26, "Leeds, England", "centre")
    return sheet


def hollow_bullets():
    sheet = Sheet().next_page()
    for index in range(12):
        sheet.text(90, 80 + 36 * index, "o", font="cour").paragraph(115, 80 + 36 * index, PROSE[:130], width=380)
    return sheet


@pytest.mark.parametrize("make", [authors, hollow_bullets])
def test_what_only_lines_up_is_no_table(pipeline, make):
    assert tables_of(pipeline.parse(make())) == []


def test_totals_that_stand_off_are_the_last_row(pipeline):
    sheet, totals = Sheet(), ["Total", "", "182", "1,266.65"]
    draw(sheet, 72, draw(sheet, 72, 200, STOCK, [100, 100, 100, 100]) + 16, [totals], [100, 100, 100, 100], header=0)
    assert [row for row in rows_of(only_table(pipeline, sheet)) if any(row)] == [*STOCK, totals]


def test_a_pasted_picture_of_accounts_is_a_table(pipeline):
    names = ["Donations", "Sales", "Grants", "Outreach", "Facilities", "Partners", "Events", "Support"]
    rows, picture = [[name, f"{1150 + 730 * index:,}"] for index, name in enumerate(names)], Sheet((220, 180))
    draw(picture, 10, 10, rows, [130, 70], "none", header=0, right=(1,))
    sheet = Sheet().picture(40, 200, 260, 380, picture.png(250)).paragraph(300, 220, f"{PROSE} {PROSE}", width=240)
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_notes_in_columns_under_a_table_are_no_row_of_it(pipeline):
    rows = [["Site", *"ABCDEFG"], *([name, *(f"{n}.5" for n in range(7))] for name in ("North", "South", "East"))]
    sheet = Sheet()
    foot = draw(sheet, 60, 100, rows, [60] * 8, "level")
    sheet.paragraph(65, foot + 14, PROSE, 220, 8).paragraph(305, foot + 14, PROSE, 220, 8)
    assert rows_of(only_table(pipeline, sheet.rule(60, foot + 52, 540, foot + 52))) == rows


def test_the_frame_and_the_title_block_of_a_drawing_sheet_are_not_the_tables(pipeline):
    sheet = Sheet().box(56, 12, 580, 830, stroke=(0, 0, 0)).rule(56, 786, 580, 786).rule(56, 808, 580, 808)
    sheet.rule(120, 786, 120, 830).rule(240, 786, 240, 830).text(300, 800, "AB 436430 002").text(66, 800, "Rev.")
    draw(sheet, 72, 676, STOCK, [140, 140, 100, 100])
    assert rows_of(only_table(pipeline, sheet)) == STOCK


def test_words_that_overflow_a_cell_do_not_join_the_next(pipeline):
    sheet, row = Sheet(), ["libreoffice-impress", "Back yard", "3", "1.10"]
    draw(sheet, 72, 200, [STOCK[0], row, *STOCK[1:]], [70, 90, 60, 60])
    assert rows_of(only_table(pipeline, sheet))[1] == row


def test_the_colours_of_a_heat_map_merge_no_labels(pipeline):
    levels = ["Easy", "Normal", "Hard", "Mixed", "Blind"]
    rows = [["Task", "First", "Second"], *([name, f"0.{n + 1}5", f"0.{9 - n}0"] for n, name in enumerate(levels))]
    sheet = Sheet()
    for row, column in product(range(5), range(2)):
        x, y = 172 + 60 * column, 213 + 13 * row
        sheet.box(x, y, x + 60, y + 13, fill=(0.5 + 0.1 * column, 0.5 + 0.08 * row, 0.8))
    draw(sheet, 72, 200, rows, [100, 60, 60], "outer", pad=0.5)
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_values_centred_beside_cells_of_two_lines(pipeline):
    sheet = Sheet()
    rows = [["", f"2022-0{n}-25\n2022-1{n}-01", ""] for n in (1, 2, 3)]
    draw(sheet, 72, 200, [["Station", "Dates", "Hours"], *rows], [80, 100, 60], "outer", pad=1)
    for n in range(3):
        put(put(sheet, 77, 230 + 26 * n, f"{13 + n}"), 257, 230 + 26 * n, f"{1410 + n}")
    assert rows_of(only_table(pipeline, sheet))[1:] == [
        [f"{12 + n}", f"2022-0{n}-25 2022-1{n}-01", f"{1409 + n}"] for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["1.", "Kind of works", "A new main"], ["2.", "Stage", "Design"], ["3.", "Purpose", "Supply"]],
        [["Reserves", "", ""], ["Retained profit", "2,038.11", "2,034.59"], ["Total", "2,986.04", "3,062.04"]],
        [["Opening balance", "26,633"], ["Donations", "400"], ["Sales", "435"], ["Closing balance", "27,468"]],
    ],
)
def test_a_first_row_that_is_like_the_rest_is_no_header(pipeline, rows):
    sheet = Sheet()
    draw(sheet, 72, 200, rows, [120] * len(rows[0]), header=len(rows[0]) == 2)
    assert header_rows(only_table(pipeline, sheet)) == 0


def test_two_statements_side_by_side_keep_their_own_rows(pipeline):
    names = ["Donations", "Sales", "Grants", "Outreach", "Facilities", "Partners", "Events", "Support"]
    left = [["Item", "Amount"], *([name, f"{1150 + 730 * n:,}"] for n, name in enumerate(names))]
    right = [["Item", "Amount"], *([name, f"{9040 - 610 * n:,}"] for n, name in enumerate(names))]
    sheet = Sheet()
    draw(sheet, 60, 200, left, [110, 70], "none", pad=2)
    draw(sheet, 320, 203, right, [110, 70], "none", pad=2)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [left, right]


def test_a_hyphen_at_the_end_of_a_cells_line_follows_the_documents_spelling(pipeline):
    sheet = Sheet().paragraph(72, 100, "Each pump has a non-return valve, which the night shift checks.")
    draw(sheet, 72, 200, [STOCK[0], ["Spare non-\nreturn valve", "Work-\nshop", "3", "1.10"], *STOCK[1:]], [100] * 4)
    assert rows_of(only_table(pipeline, sheet))[1][:2] == ["Spare non-return valve", "Workshop"]


def test_the_order_of_drawing_keeps_wrapped_names_and_paragraphs_in_their_rows(pipeline):
    rows = [
        ["Option", "Description"],
        ["Primary\nBattery Charge\nMode", "Selects how it is charged.\n\nDefault: Adaptive"],
        ["Block Sleep", "Keeps the machine awake.\n\nDefault: Off"],
        ["USB Wake\nSupport", "Lets a device wake it.\nWorks on mains only."],
        ["Peak Shift", "Spares the mains by day."],
    ]
    sheet = Sheet()
    draw(sheet, 72, 200, rows, [110, 220], "outer", pad=0)
    assert rows_of(only_table(pipeline, sheet)) == [[" ".join(text.split()) for text in row] for row in rows]


def test_a_picture_that_shares_a_frame_with_a_table_is_no_column_of_it(pipeline):
    sheet = Sheet()
    foot = draw(sheet.box(72, 200, 540, 300, stroke=(0, 0, 0)), 72, 200, STOCK, [70, 70, 50, 60])
    photo = Sheet((200, 70)).box(20, 10, 180, 60, fill=(0.3, 0.5, 0.7)).png()
    assert rows_of(only_table(pipeline, sheet.picture(330, 204, 536, foot - 4, photo))) == STOCK


def test_fixed_pitch_names_under_bold_headings_are_a_table(pipeline):
    rows = [["binomial", "logit, probit, log"], ["gaussian", "identity, log"], ["Gamma", "identity, inverse"]]
    sheet, rows = Sheet().paragraph(72, 100, PROSE), [["Family name", "Link functions"], *rows]
    for (n, row), column in product(enumerate(rows), (0, 1)):
        sheet.text(77 + 120 * column, 200 + 13 * n, row[column], 10, "cour" if n else "hebo")
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_a_first_row_that_ends_in_a_sentence_is_no_header(pipeline):
    rows = [["Menu", "Opens the list of settings that are stored."], ["Scan", "Turns the scan on."], ["Add", "Adds."]]
    sheet = Sheet()
    draw(sheet, 72, 300, rows, [80, 260], header=0)
    assert header_rows(only_table(pipeline, sheet)) == 0


def test_a_name_in_italics_spans_its_section(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, [STOCK[0], [""] * 4, *STOCK[1:]], [110, 110, 70, 80], "outer")
    assert rows_of(only_table(pipeline, sheet.text(77, 233, "Spare parts", 10, "heit")))[1] == ["Spare parts", *"<<<"]


def test_figures_beside_a_shaded_column_are_a_column_of_their_own(pipeline):
    rows = [["", "2023", "2024"], *([row[0], *row[2:]] for row in STOCK[1:])]
    sheet = Sheet().box(252, 200, 312, 300, fill=(0.85, 0.9, 0.95))
    draw(sheet, 72, 200, rows, [120, 60, 60], "level", right=(1, 2))
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_two_lists_side_by_side_are_one_row(pipeline):
    lists = ["- Higher taxes\n- More reports\n- Land set aside", "- Talks with the\nNational Board\n- Research"]
    rows = [["Risks", "Management"], lists, ["Drought", "Irrigation"]]
    sheet = Sheet()
    draw(sheet, 72, 200, rows, [150, 150], "level")
    assert rows_of(only_table(pipeline, sheet)) == flat(rows)


def test_a_word_that_is_too_long_for_its_cell_is_made_whole(pipeline):
    sheet = Sheet().paragraph(72, 100, "The work at commissioning is listed here, with the rest of the schedule.")
    draw(
        sheet, 72, 200, [["Work", "commissi\noning", "each\nyear"], ["Oil", "1", "2"], ["Belt", "3", "4"]], [80, 52, 52]
    )
    assert rows_of(only_table(pipeline, sheet))[0] == ["Work", "commissioning", "each year"]


def test_a_header_that_comes_again_starts_another_table(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, STOCK + STOCK, [110, 110, 70, 80])
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [STOCK, STOCK]


def test_labels_outside_the_rules_are_a_column_if_they_are_drawn_with_their_rows(pipeline):
    rows = [["Group", "Contact", "Channel"], *([f"{name}\nand agents", "Sales team", "By post"] for name in "ABC")]
    sheet = Sheet()
    foot = draw(sheet, 72, 200, rows, [110, 110, 110], "none")
    for y in (200, 220, 252, 284, foot):
        sheet.rule(182, y, 402, y)
    assert rows_of(only_table(pipeline, sheet)) == flat(rows)


def test_the_lines_of_a_list_in_a_cell_stay_apart(pipeline):
    items = ["Disk Encryption", "Backup", "Endpoint Security and Management Suite", "Firmware Check"]
    wrapped = "Keeps the settings of the\nService Console and of the\nRemote Panel in one place"
    sheet = Sheet()
    draw(sheet, 72, 200, [["Kind", "Software"], ["Optional", "\n".join(items)], ["Basic", wrapped]], [100, 300])
    table = only_table(pipeline, sheet)
    assert [row[1] for row in rows_of(table)[1:]] == ["\n".join(items), wrapped.replace("\n", " ")]
    assert "; ".join(items) in table_markdown(table)


def test_a_description_keeps_its_further_paragraphs(pipeline):
    sheet = Sheet()
    rows = [["Command", "Description"], ["Input", "Asks for an expression."], ["", "Text in quotes is a string."]]
    rows += [["&", "Joins two strings."], ["char", "Returns a character."], ["Prompt", "Asks for several values."]]
    draw(sheet, 72, 200, rows, [100, 300], "outer")
    found = rows_of(only_table(pipeline, sheet))
    assert found[1:] == [["Input", "Asks for an expression. Text in quotes is a string."], *rows[3:]]


def test_one_header_and_one_row_are_a_table_without_rules(pipeline):
    rows = [["Selection", "Function"], ["23", "Work with page segments"]]
    sheet = Sheet()
    draw(sheet, 72, 80, rows, [120, 300], "none")
    draw(sheet, 72, 400, STOCK, [120, 120, 80, 80])
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [rows, STOCK]


def test_two_columns_in_one_box_are_parted_by_their_gutter(pipeline):
    parts = ["Engine oil", "Gear oil", "Air filter", "Spark plug", "Fuel line", "Valves", "Fuel tank", "Muffler"]
    sheet = Sheet()
    draw(sheet, 72, 200, [["Task", "Interval"], *([part, "Every month"] for part in parts)], [220, 120])
    for index in range(len(parts)):
        put(sheet, 190, 233 + 20 * index, "Clean")
    assert rows_of(only_table(pipeline, sheet))[1:] == [[part, "Clean", "Every month"] for part in parts]


def test_the_titles_of_charts_under_a_table_are_no_row(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, [*STOCK, ["", "", "", ""]], [120, 120, 80, 80])
    put(sheet, 197, 313, "Share index", font="hebo")
    put(sheet, 397, 313, "Volatility", font="hebo")
    assert rows_of(only_table(pipeline, sheet)) == STOCK


def test_notes_beside_a_statement_are_no_column(pipeline):
    names = ["Donations", "Sales", "Grants", "Events", "Rent", "Books", "Travel", "Repairs", "Fees", "Other"]
    rows = [[name, f"{2 + index * 7 % 5},{120 + 9 * index * index}"] for index, name in enumerate(names)]
    sheet = Sheet()
    draw(sheet, 72, 200, rows, [140, 70], "none", header=0, right=[1])
    put(sheet, 320, 233, "(1) Donations are net of fees")
    put(sheet, 320, 253, "(2) Sales include the book fair")
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_the_last_line_of_a_caption_is_no_header_row(pipeline):
    rows = [["Species", "Range"], ["Kingfisher", "29%"], ["Osprey", "20%"], ["Mink", "35%"]]
    sheet = Sheet()
    put(sheet, 77, 196, "with Regions of High")
    put(sheet, 197, 196, "Mercury Deposition")
    draw(sheet, 72, 200, rows, [120, 120])
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_a_gap_above_the_totals_is_no_row(pipeline):
    rows = [["Town", "Voters", "Votes"], ["Alcona", "963", "439"], ["Curtis", "1026", "349"], ["Totals", "1989", "788"]]
    sheet = Sheet()
    draw(sheet, 172, 200, [*(row[1:] for row in rows[:3]), ["", ""], rows[3][1:]], [90, 90])
    for row, y in zip(rows, (213, 233, 253, 293), strict=True):
        put(sheet, 90, y, row[0], font="hebo")
    assert rows_of(only_table(pipeline, sheet)) == rows


def test_a_ruled_row_of_units_is_part_of_the_header(pipeline):
    rows = [["Type", "Power", "Weight"], ["", "kW", "kg"], ["RS 2", "2.2", "124"], ["RS 3", "3.0", "133"]]
    sheet = Sheet()
    draw(sheet, 72, 200, [*rows, ["RS 5", "5.5", "159"]], [100, 100, 100])
    assert header_rows(only_table(pipeline, sheet)) == 2


def test_a_wide_space_in_boxed_cells_makes_no_column(pipeline):
    rows = [[name, "Shenzhen   Hong Kong"] for name in ("Listing", "Asset sale", "Lawsuit", "Merger")]
    sheet = Sheet()
    draw(sheet, 72, 200, rows, [120, 160], header=0)
    assert rows_of(only_table(pipeline, sheet)) == [[name, "Shenzhen Hong Kong"] for name, _ in rows]


def test_a_value_that_spans_past_the_row_labels_is_data(pipeline):
    sheet = Sheet()
    draw(sheet, 72, 200, [["Feature", "Battery"], ["Weight", "200 g in all"], ["Charging", "\n\n"]], [100, 240], pad=4)
    for y, mode, hours in ((254, "Standard", "4 hours"), (276, "Express", "2 hours")):
        put(put(sheet, 177, y, mode), 297, y, hours)
    sheet.rule(292, 240, 292, 284)
    sheet.rule(172, 262, 412, 262)
    roles = {cell.text: cell.role for cell in only_table(pipeline, sheet).cells}
    assert (roles["Express"], roles["200 g in all"]) == ("row_header", "data")

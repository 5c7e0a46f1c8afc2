import random

import pymupdf
import pytest
from elements import holding, in_order, of_type, searchable
from pdfs import CODES, PROSE, Sheet


def passage(number):
    return f"Passage {number} starts. {PROSE}"


@pytest.mark.parametrize("columns, gutter", [(2, 12), (2, 30), (3, 14)])
def test_columns_are_read_down_whatever_the_order_of_drawing(pipeline, columns, gutter):
    width = (480 - gutter * (columns - 1)) / columns
    places = [
        (column * 3 + row, 60 + column * (width + gutter), 130 + row * 150)
        for column in range(columns)
        for row in range(3)
    ]
    random.Random(7).shuffle(places)
    sheet = Sheet().text(60, 90, "A heading that spans all of the columns under it", 20, "hebo")
    for number, x, y in places:
        sheet.paragraph(x, y, passage(number), width)
    document = pipeline.parse(sheet)
    assert searchable(document)[1:] == [passage(number) for number in range(columns * 3)]


def test_columns_drawn_row_by_row_across_a_narrow_gutter_stay_apart(pipeline):
    sheet = Sheet()
    for row in range(8):
        left = f"left text of row {row} runs on to here"
        sheet.text(72, 100 + 14 * row, left).text(
            84 + pymupdf.get_text_length(left), 100 + 14 * row, f"right text of row {row} runs on"
        )
    assert in_order(pipeline.parse(sheet), "left text of row 0", "left text of row 7", "right text of row 0")


def test_a_spanning_block_parts_two_sets_of_columns(pipeline):
    sheet = Sheet().paragraph(60, 300, passage(3), 480)
    for number, x, y in [(1, 60, 100), (2, 310, 100), (4, 60, 380), (5, 310, 380)]:
        sheet.paragraph(x, y, passage(number), 225)
    assert searchable(pipeline.parse(sheet)) == [passage(number) for number in range(1, 6)]


def test_a_heading_under_two_columns_comes_after_both(pipeline):
    sheet = Sheet().paragraph(60, 100, passage(1), 225).paragraph(310, 100, passage(2), 225)
    sheet.text(60, 200, "2 Storage", 14, "hebo").paragraph(60, 222, passage(3), 480)
    assert in_order(pipeline.parse(sheet), "Passage 1", "Passage 2", "2 Storage", "Passage 3")


def test_side_headings_go_with_the_text_beside_them(pipeline):
    sheet = Sheet()
    for row, name in enumerate(["Daily", "Weekly", "Yearly"]):
        sheet.text(60, 120 + 80 * row, name, 13, "hebo").paragraph(170, 120 + 80 * row, passage(row), 360)
    document = pipeline.parse(sheet)
    assert in_order(document, "Daily", "Passage 0", "Weekly", "Passage 1", "Yearly", "Passage 2")
    assert holding(document, "Passage 1").heading_path == ["Weekly"]


def test_text_wraps_round_a_sidebar_unbroken(pipeline):
    sheet = Sheet().box(372, 108, 530, 200, fill=(0.9, 0.9, 0.9)).paragraph(378, 124, CODES, 146)
    lines = ["The first line of this paragraph runs the full measure of the page and then the lines"]
    lines += [f"beside the box are shorter, as this one is, number {row} of" for row in range(7)]
    lines += ["them all, until the box ends and the text can run the full measure of the page again."]
    for row, line in enumerate(lines):
        sheet.text(72, 100 + 14.3 * row, line)
    document = pipeline.parse(sheet)
    assert holding(document, "The first line").text == " ".join(lines)
    sidebar = holding(document, "E417")
    assert (sidebar.type, sidebar.role, sidebar.text) == ("callout", "sidebar", CODES)


def test_the_wide_spaces_of_justified_text_are_no_gutters(pipeline):
    text = "Depressurization of circulation equipment requires authorization whenever uncharacteristic vibration " * 4
    sheet = Sheet()
    sheet.page.insert_textbox((72, 100, 232, 500), text, fontsize=11, align=pymupdf.TEXT_ALIGN_JUSTIFY)
    assert searchable(pipeline.parse(sheet)) == [text.strip()]


def test_a_table_of_contents_keeps_each_page_number_with_its_entry(pipeline):
    sheet = Sheet().text(72, 100, "Contents", 18, "hebo").text(72, 140, "Part One", 12, "hebo")
    names = ["Safety", "Installing the pump", "Daily checks", "Faults and their causes", "Spare parts"]
    for row, name in enumerate(names):
        sheet.text(72, 165 + 18 * row, name).text(500, 165 + 18 * row, str(11 + 9 * row))
    document = pipeline.parse(sheet)
    assert searchable(document)[2:] == [f"{name} {11 + 9 * row}" for row, name in enumerate(names)]
    assert of_type(document, "heading") == ["Contents"]


def test_right_to_left_columns_begin_on_the_right(pipeline):
    sheet = Sheet()
    for x, word in ((320, "ראשון"), (60, "אחרון")):
        html = f'<p dir="rtl">{word} {"בדיקת לחץ המשאבה בכל משמרת " * 8}סוף.</p>'
        sheet.page.insert_htmlbox((x, 100, x + 215, 400), html)
    first, second = searchable(pipeline.parse(sheet))
    assert first.startswith("ראשון בדיקת לחץ") and second.startswith("אחרון בדיקת לחץ")


def test_a_scan_is_ordered_as_its_original_is(pipeline):
    sheet = Sheet().text(60, 90, "Pump Checks", 18, "hebo")
    sheet.paragraph(310, 130, passage(2), 225).paragraph(60, 130, passage(1), 225)
    document = pipeline.parse(sheet.scanned())
    assert [element.type for element in document.elements] == ["heading", "paragraph", "paragraph"]
    assert in_order(document, "Pump Checks", "Passage 1", "Passage 2")


def test_a_page_of_thousands_of_scattered_words_loses_none(pipeline):
    sheet, chance = Sheet((2400, 520)), random.Random(1)
    writer = pymupdf.TextWriter(sheet.page.rect)
    for number in range(2000):
        place = (20 + number % 50 * 47 + chance.uniform(0, 14), 20 + number // 50 * 11.8 + chance.uniform(0, 3))
        writer.append(place, f"w{number}", fontsize=6)
    writer.write_text(sheet.page)
    words = " ".join(element.text for element in pipeline.parse(sheet).elements).split()
    assert sorted(words) == sorted(f"w{number}" for number in range(2000))


@pytest.mark.parametrize(
    "names, by_rows",
    [(["1 Care", "1.2 Valves", "1.1 Pumps", "2 Storage"], False), (["1 Stop", "2 Drain", "3 Open", "4 Clean"], True)],
)
def test_level_headings_make_rows_only_in_a_grid_of_panels(pipeline, names, by_rows):
    sheet = Sheet()
    for index, name in enumerate(names):
        x, y = 60 + index % 2 * 250, 120 + index // 2 * 105
        sheet.text(x, y, name, 13, "hebo").paragraph(x, y + 20, PROSE, 225)
    assert of_type(pipeline.parse(sheet), "heading") == (names if by_rows else names[::2] + names[1::2])


def test_an_equations_number_is_no_list_marker_for_the_next_column(pipeline):
    sheet = Sheet().paragraph(60, 100, passage(1), 232).paragraph(302, 100, f"{passage(3)} {CODES} {PROSE}", 232)
    sheet.text(150, 186, "F = ma").text(278, 186, "(3)").paragraph(60, 214, passage(2), 232)
    document = pipeline.parse(sheet)
    assert of_type(document, "equation") == ["F = ma (3)"]
    assert in_order(document, "Passage 1", "F = ma", "Passage 2", "Passage 3")


def test_authors_set_across_the_page_come_before_both_columns(pipeline):
    sheet = (
        Sheet()
        .text(170, 90, "Predicting Seal Failure", 22, "hebo")
        .text(200, 125, "First Author")
        .text(330, 125, "Second Author")
    )
    sheet.paragraph(60, 160, passage(1), 225).paragraph(310, 160, passage(2), 225)
    assert in_order(pipeline.parse(sheet), "First Author", "Second Author", "Passage 1", "Passage 2")


def test_a_sidebars_heading_does_not_head_the_text_after_it(pipeline):
    sheet = Sheet().text(72, 100, "Pump care", 16, "hebo").paragraph(72, 125, passage(1)).paragraph(72, 290, passage(2))
    sheet.box(66, 180, 400, 255, fill=(0.9, 0.9, 1)).text(72, 200, "Key facts", 11, "hebo").paragraph(
        72, 220, CODES, 320
    )
    document = pipeline.parse(sheet)
    assert holding(document, "E417").heading_path == ["Pump care", "Key facts"]
    assert holding(document, "Passage 2").heading_path == ["Pump care"]


def test_a_heading_in_the_margin_follows_all_the_text_above_it(pipeline):
    sheet = Sheet().text(60, 100, "Duties", 12, "hebo").paragraph(200, 100, PROSE, 330)
    for row, task in enumerate(["Check the oil.", "Check the belt.", "Sign the log."]):
        sheet.text(200, 160 + 22 * row, f"● {task}")
    document = pipeline.parse(sheet.text(60, 235, "Alarms", 12, "hebo").paragraph(200, 235, CODES, 330))
    assert holding(document, "Sign the log").heading_path == ["Duties"]
    assert holding(document, "Alarm E417").heading_path == ["Alarms"]


def test_a_pull_quote_between_two_columns_does_not_mix_them(pipeline):
    sheet = Sheet()
    for x, inset, name in [(60, 0, "left"), (310, 70, "right")]:
        for row in range(24):
            narrow = 8 <= row < 15
            words = f"{name} line {row} runs on" + " and on to the far margin" * (not narrow)
            sheet.text(x + inset * narrow, 100 + 14 * row + 10 * (row > 11), words)
    for row, words in enumerate(["The pump has", "set a standard", "for all of us"]):
        sheet.text(215, 236 + 24 * row, words, 20, "heit")
    document = pipeline.parse(sheet)
    text = " ".join(element.text for element in document.elements)
    assert text.index("left line 23") < text.index("right line 0")
    assert (holding(document, "set a standard").type, holding(document, "set a standard").role) == ("callout", "quote")


def test_margin_notes_do_not_make_a_column_of_the_side_headings(pipeline):
    sheet = Sheet().text(60, 100, "Duties", 12, "hebo").paragraph(200, 100, f"{PROSE} {PROSE}", 330)
    sheet.paragraph(60, 150, "Tip: Keep a spare seal and a torch in the cabinet by the door.", 110, 8, "heit")
    sheet.text(60, 215, "Alarms", 12, "hebo").paragraph(200, 215, f"{CODES} {PROSE}", 330)
    sheet.paragraph(60, 245, "Note: The horn stops by itself after a minute or so.", 110, 8, "heit")
    assert in_order(pipeline.parse(sheet), "Duties", "night shift", "Tip:", "Alarms", "E417", "Note:")


def test_a_sentence_goes_on_below_a_picture_and_past_its_unlabelled_caption(pipeline):
    sheet, line = Sheet(), "the pumps of the first line are checked by each shift"
    for x, y in [(60, 100), (60, 300), (320, 100)]:
        for row in range(4):
            sheet.text(x, y + 14 * row, line)
    sheet.picture(60, 160, 300, 275, Sheet((40, 20)).box(0, 0, 40, 20, fill=(0.2, 0.4, 0.6)).png(72))
    sheet.paragraph(60, 380, CODES, 230, 9, "hebo")
    assert searchable(pipeline.parse(sheet)) == [" ".join([line] * 12), CODES]


def test_a_side_heading_of_many_short_lines_goes_with_the_text_beside_it(pipeline):
    sheet = Sheet().text(60, 100, "Content", font="hebo").paragraph(190, 100, PROSE, 340)
    sheet.paragraph(60, 190, "Function instruments control pumpmatic extended", 70, font="hebo")
    document = pipeline.parse(sheet.paragraph(190, 190, f"{CODES} {PROSE}", 340))
    assert in_order(document, "Content", "night shift", "Function instruments")
    assert holding(document, "E417").heading_path == ["Function instruments control pumpmatic extended"]


def test_an_index_is_read_down_its_columns(pipeline):
    sheet = Sheet().text(60, 100, "Index", 18, "hebo")
    entries = [f"{name} of the pump, {page}" for name in ("bearings", "seals") for page in range(10, 22)]
    for number, entry in enumerate(entries):
        sheet.text(60 + 260 * (number > 11), (128 if number < 12 else 96) + 14 * (number % 12), entry)
    assert searchable(pipeline.parse(sheet)) == ["Index", *entries]


MEANINGS = {"D": "Day of the month, in one or two digits", "MM": "Month, as a number", "MMM": "Month, by its name"}


@pytest.mark.parametrize("font", ["helv", "hebo", "cour"])
def test_each_term_of_a_close_list_stays_with_its_meaning(pipeline, font):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for row, (term, meaning) in enumerate(MEANINGS.items()):
        sheet.text(72, 170 + 13 * row, term, font=font).text(140, 170 + 13 * row, meaning)
    text = " ".join(searchable(pipeline.parse(sheet))[1:])
    assert text.split() == " ".join(map(" ".join, MEANINGS.items())).split()


def test_examples_stay_with_the_remarks_that_are_typed_beside_them(pipeline):
    sheet, rows = Sheet().paragraph(72, 100, PROSE), []
    for row, fluid in enumerate(["Argon", "Water"]):
        rows += [f"Ask for the density of {fluid} as it boils", f"This gives a value for {fluid} in metric units."]
        sheet.text(72, 250 + 30 * row, rows[-2]).text(320, 250 + 30 * row, rows[-1], font="heit")
    assert searchable(pipeline.parse(sheet))[1:] == rows


def test_each_party_to_a_contract_keeps_its_signatory(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 200, "BUYER:").text(340, 200, "SELLER:")
    document = pipeline.parse(sheet.text(72, 222, "Director of the works").scanned())
    assert in_order(document, "BUYER", "Director", "SELLER")


def test_a_formula_that_overruns_its_column_does_not_mix_the_columns(pipeline):
    sheet = Sheet().paragraph(60, 100, passage(1), 225).paragraph(60, 205, passage(2), 225)
    formula = "y = a + b + c + d + e + f + g + h + i + j + k"
    sheet.text(308 - pymupdf.get_text_length(formula), 180, formula)
    sheet.paragraph(301, 100, passage(3), 225).paragraph(301, 205, passage(4), 225)
    assert in_order(pipeline.parse(sheet), "Passage 1", "y = a", "Passage 2", "Passage 3")


def test_a_rule_across_the_gutter_ends_the_columns(pipeline):
    sheet = Sheet().rule(60, 178, 535, 178)
    for number, x, y in [(1, 60, 100), (3, 60, 200), (2, 310, 100), (4, 310, 200)]:
        sheet.paragraph(x, y, passage(number), 225)
    assert searchable(pipeline.parse(sheet)) == [passage(number) for number in range(1, 5)]


def test_the_terms_of_a_scanned_list_stay_with_their_meanings(pipeline):
    sheet, pairs = (
        Sheet().paragraph(72, 100, PROSE),
        {"Inlet": "Where the water comes in", "Drain": "Where it goes out"},
    )
    for row, (term, meaning) in enumerate(pairs.items()):
        sheet.text(72, 220 + 14 * row, term).text(160, 220 + 14 * row, meaning)
    assert searchable(pipeline.parse(sheet.scanned()))[1:] == list(map(" ".join, pairs.items()))


def test_columns_that_are_drawn_from_the_top_down_are_read_in_turn(pipeline):
    sheet = Sheet().text(60, 112, "1 Seals", 16, "hebo").paragraph(310, 100, CODES, 225)
    sheet.paragraph(60, 145, passage(1), 225).paragraph(310, 145, passage(2), 225)
    assert in_order(pipeline.parse(sheet), "1 Seals", "Passage 1", "E417", "Passage 2")


def test_values_keep_the_units_that_are_drawn_after_them_all(pipeline):
    sheet, rows = (
        Sheet().paragraph(72, 100, PROSE),
        [("The density of the air is 1.18", "[kg/m3]"), ("Its heat is 1006", "[J/kg]")],
    )
    for x, texts in zip((72, 330), zip(*rows, strict=True), strict=True):
        font = "helv" if x == 72 else "heit"
        sheet.text(x, 220, texts[0], font=font).text(x, 250, texts[1], font=font)
    assert in_order(pipeline.parse(sheet), *rows[0], *rows[1])


def test_a_heading_between_two_rows_of_portraits_heads_the_lower_row(pipeline):
    sheet, face = Sheet(), Sheet((60, 60)).box(5, 5, 55, 55, fill=(0.4, 0.4, 0.4)).png(40)
    rows = {"Directors": ["Ana", "Ben", "Cem"], "Auditors": ["Dag", "Eva", "Fay"]}
    for row, (group, names) in enumerate(rows.items()):
        sheet.text(72, 110 + 130 * row, group, 16, "hebo")
        for column, name in enumerate(names):
            x, y = 72 + 150 * column, 125 + 130 * row
            sheet.picture(x, y, x + 70, y + 70, face).text(x, y + 85, f"{name} Smith")
    assert in_order(pipeline.parse(sheet), "Directors", "Ana", "Ben", "Cem", "Auditors", "Dag", "Eva", "Fay")


def test_the_lines_of_a_diagrams_label_stay_together(pipeline):
    photo = Sheet((300, 90)).box(5, 5, 295, 85, fill=(0.8, 0.8, 0.8)).png(20)
    sheet = Sheet().paragraph(72, 100, PROSE).picture(100, 215, 400, 305, photo)
    for x, (upper, lower) in zip(
        (150, 250, 350), [("Open", "valve"), ("Start", "pump"), ("Read", "gauge")], strict=True
    ):
        sheet.text(x - 14, 257, upper, 9).text(x - 14, 268, lower, 9)
    (figure,) = (each for each in pipeline.parse(sheet).elements if each.type == "figure")
    assert [span.text for span in figure.text_spans] == ["Open", "valve", "Start", "pump", "Read", "gauge"]


def test_an_entry_with_room_for_few_dots_keeps_its_page_number(pipeline):
    sheet = Sheet().text(72, 120, "1.1 Seals " + ". " * 32).text(330, 120, "4")
    sheet.text(72, 134, "1.2 How to drain the pump before the first frost").text(312, 134, ". .").text(330, 134, "7")
    entry = holding(pipeline.parse(sheet), "How to drain")
    assert (entry.role, entry.text[-2:]) == ("contents", " 7")


def test_a_references_number_stays_with_an_authors_initial(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 200, "[1]").text(100, 200, "M.").text(124, 200, "Smith, Pumps.")
    assert of_type(pipeline.parse(sheet), "list_item") == ["[1] M. Smith, Pumps."]


def test_a_copyright_notice_under_a_columns_rule_is_a_footnote(pipeline):
    sheet = Sheet().paragraph(60, 560, passage(1), 225).paragraph(310, 560, passage(2), 225).rule(60, 690, 285, 690)
    notice = "Copies may be made for teaching, if they bear this notice. © 2020 Pump Society."
    assert of_type(pipeline.parse(sheet.paragraph(60, 701, notice, 225, 8)), "footnote") == [notice]


def test_a_scanned_heading_that_fills_its_line_is_parted_from_its_text(pipeline):
    heading = "Checks of the pump and of its seals"
    sheet = Sheet().text(72, 120, heading, 12, "hebo").paragraph(72, 142, PROSE, 210, 12, leading=1.83)
    assert of_type(pipeline.parse(sheet.scanned()), "heading") == [heading]


def test_a_stack_of_values_is_read_with_the_labels_beside_it(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for x, texts in (
        (72, ["To match the cash value of the plan", "To match its benefit"]),
        (300, ["14.50%", "11.52%"]),
    ):
        sheet.text(x, 220, texts[0]).text(x, 233, texts[1])
    assert in_order(pipeline.parse(sheet), "cash value", "14.50%", "its benefit", "11.52%")


def test_an_item_of_a_legend_keeps_its_second_sentence(pipeline):
    photo = Sheet((300, 90)).box(5, 5, 295, 85, fill=(0.8, 0.8, 0.8)).png(20)
    sheet = Sheet().paragraph(72, 100, PROSE).picture(72, 215, 500, 400, photo)
    for x, item, rest in [(100, "1) Set Pmax.", "Pmin follows it"), (300, "1) Régler Pmax.", "Pmin le suit")]:
        sheet.text(x, 360, item, 8).text(x + 10, 369, rest, 8)
    (figure,) = of_type(pipeline.parse(sheet), "figure")
    assert figure.index("follows") < figure.index("Régler")


def test_a_banner_beside_a_first_line_does_not_break_its_sentence(pipeline):
    sheet = Sheet().text(72, 120, "The table below sets out the total").box(246, 108, 560, 124, fill=(0.6, 0.8, 0.9))
    sheet.text(256, 120, "PAY OF OFFICERS", 9, "hebo").paragraph(72, 137, f"pay of each officer. {PROSE}", leading=1.55)
    assert holding(pipeline.parse(sheet), "table below").text.endswith(PROSE)

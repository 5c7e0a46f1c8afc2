from elements import of_type, searchable
from pdfs import PROSE, Sheet

from pagegate.processors.layout.code import mark_fixed_pitch
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

WORDS = ["install", "command", "filter", "meadow", "listing", "summary"]


def test_a_font_with_no_telling_name_is_known_by_its_widths():
    fixed = [Word(text, Box(0, 0, 5.25 * len(text), 10), 10, n, "F1") for n, text in enumerate(WORDS)]
    comma = Word("list,", Box(0, 0, 23, 10), 10, 9, "F1")
    widths = [26, 44, 19, 38, 26, 42]
    plain = [Word(text, Box(0, 0, widths[n], 10), 10, n + 10, "F2") for n, text in enumerate(WORDS)]
    mark_fixed_pitch([*fixed, comma, *plain])
    assert all(word.mono for word in [*fixed, comma]) and not any(word.mono for word in plain)


def test_a_line_of_code_within_a_sentence_is_a_listing(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 160, "To stop the pump at once, the fitter types")
    sheet.text(100, 176, "pumpctl stop --now", font="cour").text(72, 192, "and then waits for the lamp to go out.")
    document = pipeline.parse(sheet)
    assert of_type(document, "code") == ["pumpctl stop --now"]
    assert searchable(document)[-1] == "and then waits for the lamp to go out."


def test_two_listings_on_a_page_both_lose_their_line_numbers(pipeline):
    sheet, listings = Sheet().text(72, 200, "8.2 Starting", 13, "hebo").paragraph(72, 320, PROSE), []
    for top, numbers in ((100, range(162, 167)), (230, range(1, 4))):
        listings.append("\n".join(f"valve{number}.close()" for number in numbers))
        for row, number in enumerate(numbers):
            sheet.text(72, top + 12 * row, str(number), 6).text(95, top + 12 * row, f"valve{number}.close()", 9, "cour")
    assert of_type(pipeline.parse(sheet), "code") == listings


def test_a_word_between_two_alternatives_stays_between_them(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 170, "WRAP = YES", font="cour").text(200, 182, "OR")
    document = pipeline.parse(sheet.text(72, 194, "WRAP = NO", font="cour"))
    assert searchable(document)[1:] == ["WRAP = YES", "OR", "WRAP = NO"]


def test_a_note_with_a_leader_is_read_just_before_its_line(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for row, line in enumerate(["if pump.dry():", "    pump.stop()", "    lamp.on()", "log(pump)"]):
        sheet.text(300, 200 + 13 * row, line, 10, "cour")
    sheet.text(72, 213, "Only if the pump is dry.", 9).rule(170, 210, 294, 210)
    sheet.text(72, 239, "Always runs.", 9).rule(128, 236, 294, 236)
    assert searchable(pipeline.parse(sheet))[1:] == [
        "if pump.dry():",
        "Only if the pump is dry.",
        "    pump.stop()\n    lamp.on()",
        "Always runs.",
        "log(pump)",
    ]


def test_a_small_listing_between_two_short_rules_is_no_footnote(pipeline):
    sheet = Sheet().paragraph(72, 600, PROSE).rule(72, 690, 220, 690).rule(72, 718, 220, 718)
    sheet.text(72, 701, "pumpctl stop --now", 8, "cour").text(72, 712, "pumpctl drain --all", 8, "cour")
    assert of_type(pipeline.parse(sheet), "code") == ["pumpctl stop --now\npumpctl drain --all"]


def test_a_listing_within_a_framed_note_keeps_its_place(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).box(66, 185, 520, 275, stroke=(0, 0, 0))
    sheet.text(72, 202, "Note: To stop the pump at once, type:").text(90, 230, "pumpctl stop --now", font="cour")
    sheet.text(72, 260, "Then wait for the lamp to go out.")
    assert [text[:7] for text in searchable(pipeline.parse(sheet))[1:]] == ["Note: T", "pumpctl", "Then wa"]

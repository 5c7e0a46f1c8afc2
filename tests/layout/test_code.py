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

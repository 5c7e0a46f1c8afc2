import pymupdf
import pytest
from elements import holding, of_type, searchable
from pdfs import CODES, PROSE, Sheet


def set_lines(lines, y=120, leading=14, **options):
    """Leading spaces indent a line."""
    sheet = Sheet()
    for row, line in enumerate(lines):
        if line:
            sheet.text(72 + 6 * (len(line) - len(line.lstrip())), y + leading * row, line.lstrip(), **options)
    return sheet


def test_an_indent_begins_a_paragraph(pipeline):
    lines = [
        "The pump is stopped and the valve is shut before work on the seal",
        "begins, and the breaker is tagged by the fitter who does that work.",
        "   Afterwards the housing is drained into the tray that stands under",
        "it, and the cover is lifted off.",
    ]
    assert searchable(pipeline.parse(set_lines(lines))) == [" ".join(lines[:2]), " ".join(lines[2:]).strip()]


@pytest.mark.parametrize("leading", [1.15, 1.5, 2.0, 2.3])
def test_a_paragraph_holds_together_at_any_line_spacing(pipeline, leading):
    sheet = Sheet().paragraph(72, 120, PROSE, 300, leading=leading).paragraph(72, 300, CODES, 300, leading=leading)
    assert searchable(pipeline.parse(sheet)) == [PROSE, CODES]


def test_a_drop_cap_rejoins_its_word(pipeline):
    sheet = Sheet().text(72, 148, "T", 50)
    for row, line in enumerate(
        [
            "he night shift checks each pump before",
            "the line starts, and an operator then",
            "signs the log that hangs by the door",
        ]
    ):
        sheet.text(106, 120 + 14 * row, line)
    sheet.text(72, 162, "of the control room.")
    (text,) = searchable(pipeline.parse(sheet))
    assert text.startswith("The night shift") and text.endswith("door of the control room.")


def test_list_items_keep_their_hanging_lines_and_their_depth(pipeline):
    lines = [
        "1. Shut the supply valve and wait until the gauge on the",
        "   housing shows no pressure.",
        "    a) Tag the valve.",
        "    b) Log the time.",
        "2. Drain the bowl.",
    ]
    elements = pipeline.parse(set_lines(lines)).elements
    assert [(e.type, e.role, e.level) for e in elements] == [("list_item", "step", level) for level in (1, 2, 2, 1)]
    assert elements[0].text.endswith("gauge on the housing shows no pressure.")


def test_bullets_that_are_drawn_make_a_list(pipeline):
    sheet = set_lines(["   Gloves", "   Goggles", "   Ear plugs"])
    for row in range(3):
        sheet.page.draw_circle((80, 116.5 + 14 * row), 1.8, fill=(0, 0, 0))
    assert of_type(pipeline.parse(sheet), "list_item") == ["Gloves", "Goggles", "Ear plugs"]


@pytest.mark.parametrize("start", ["2.5 bar", "J. Doe", "1998. Then"])
def test_a_line_that_happens_to_begin_like_an_item_is_none(pipeline, start):
    lines = [
        "The test that the maker prescribes was first run and recorded with",
        f"{start} and it has been repeated in every year since that time.",
    ]
    (element,) = pipeline.parse(set_lines(lines)).elements
    assert (element.type, element.text) == ("paragraph", " ".join(lines))


LISTING = ["def check(reading):", "    if reading > 80:", '        alarm("E417")    # trip', "", "    return reading"]


@pytest.mark.parametrize("with_prose", [True, False])
def test_code_keeps_its_lines_and_spaces(pipeline, with_prose):
    sheet = set_lines(LISTING, y=200, leading=12, size=10, font="cour")
    if with_prose:
        sheet.paragraph(72, 120, PROSE)
    assert of_type(pipeline.parse(sheet), "code") == ["\n".join(LISTING)]


def test_a_typescript_is_not_code(pipeline):
    document = pipeline.parse(Sheet().paragraph(72, 120, PROSE, font="cour"))
    assert of_type(document, "paragraph") == [PROSE]


def test_a_forms_values_follow_their_labels(pipeline):
    sheet = Sheet()
    for row, (label, value) in enumerate([("Work order:", "WO-2291"), ("Fitter:", "Shift B")]):
        sheet.text(72, 120 + 15 * row, label).text(200, 120 + 15 * row, value)
    assert searchable(pipeline.parse(sheet)) == ["Work order: WO-2291", "Fitter: Shift B"]


def test_line_numbers_stay_out_of_the_sentences(pipeline):
    lines = [f"and the party of part {row} shall keep each pump in good working order" for row in range(14)]
    sheet = set_lines(lines, leading=22)
    for row in range(14):
        sheet.text(40, 120 + 22 * row, str(row + 1))
    document = pipeline.parse(sheet)
    assert searchable(document) == [" ".join(lines)]
    assert holding(document, "12 13 14").role == "line_numbers"


def test_the_line_numbers_of_a_listing_stay_out_of_its_code(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for row in range(14):
        sheet.text(80, 160 + 12 * row, str(94 + row), 6).text(100, 160 + 12 * row, f"Valve{row}.close()", 9, "cour")
    assert searchable(pipeline.parse(sheet)) == [PROSE, "\n".join(f"Valve{row}.close()" for row in range(14))]


@pytest.mark.parametrize("blank", ["box", "line", "none"])
def test_labels_without_a_colon_keep_their_values_too(pipeline, blank):
    sheet, pairs = Sheet(), [("Pump", "P-200"), ("Result", "Passed")]
    for row, (label, value) in enumerate(pairs):
        y = 140 + row * (15 if blank == "none" else 30)
        if blank == "box":
            sheet.box(170, y - 14, 400, y + 6, stroke=(0, 0, 0))
        elif blank == "line":
            sheet.rule(170, y + 3, 400, y + 3)
        sheet.text(72, y, label).text(175, y, value)
    assert [(e.role, e.text) for e in pipeline.parse(sheet).elements] == [("field", " ".join(pair)) for pair in pairs]


def test_a_clause_number_far_out_in_the_margin_starts_its_clause(pipeline):
    sheet = Sheet().text(60, 120, "12.2.3.4").paragraph(190, 120, PROSE, 340)
    document = pipeline.parse(sheet.text(60, 190, "12.2.3.4.1").paragraph(190, 190, CODES, 340))
    assert searchable(document) == [f"12.2.3.4 {PROSE}", f"12.2.3.4.1 {CODES}"]


def test_each_entry_of_an_index_is_a_block(pipeline):
    lines = ["alarms, testing of, 14", "bearings, 9", "  greasing, 10", "  replacing worn ones, 12", "couplings, 31"]
    assert searchable(pipeline.parse(set_lines(lines))) == [line.strip() for line in lines]


def test_a_page_number_close_under_the_text_joins_no_sentence(pipeline):
    lines = [
        "The pump is stopped and the valve is shut before work on the",
        "seal begins, and then the breaker is tagged by",
    ]
    document = pipeline.parse(set_lines([*lines, "- 22 -"], y=750, leading=22))
    assert (searchable(document), of_type(document, "page_number")) == ([" ".join(lines)], ["- 22 -"])


def test_a_stretched_space_in_a_paragraphs_first_line_does_not_cut_it(pipeline):
    first = "The mail server comes with several small programs for its queue."
    end = 72 + pymupdf.get_text_length(first) + 22
    sheet = Sheet().text(72, 120, first).text(end, 120, "See the list in").text(72, 134, "the manual for their names.")
    assert searchable(pipeline.parse(sheet)) == [f"{first} See the list in the manual for their names."]


def test_a_signal_word_in_the_margin_keeps_the_text_beside_it(pipeline):
    sheet = Sheet().text(60, 120, "Important", font="hebo").text(60, 134, "Note!", font="hebo")
    (notice,) = pipeline.parse(sheet.paragraph(160, 120, PROSE, 360)).elements
    assert (notice.type, notice.text) == ("warning", f"Important Note!\n{PROSE}")


def test_a_full_line_of_japanese_runs_on_at_a_wide_pitch(pipeline):
    lines = ["毎朝の点検では入口の圧力を記録してか", "ら漏れがないことを確かめて日誌に書く。"]
    assert searchable(pipeline.parse(set_lines(lines, leading=24, size=14, font="japan"))) == ["".join(lines)]


def test_terms_in_fixed_pitch_each_stay_with_their_definition(pipeline):
    sheet, terms = (
        Sheet().paragraph(72, 100, PROSE),
        {"E_text": "Send the text to the log.", "--": "Take the rest as names of files."},
    )
    for row, (term, meaning) in enumerate(terms.items()):
        sheet.text(72, 170 + 20 * row, term, 11, "cour").text(130, 170 + 20 * row, meaning)
    assert " ".join(searchable(pipeline.parse(sheet))[1:]).split() == " ".join(map(" ".join, terms.items())).split()


def test_a_host_name_that_is_broken_before_its_ending_is_whole(pipeline):
    sheet = Sheet().text(72, 100, "Upload the package and then wait for the answer from queue.example.")
    assert "queue.example.org before" in searchable(pipeline.parse(sheet.text(72, 114, "org before you go on.")))[0]


def test_slide_titles_at_the_very_top_are_headings(pipeline):
    sheet, titles = Sheet((364, 273)), ["What is a pump?", "Starting it", "Stopping it", "Seals", "Questions"]
    for title in titles:
        sheet.box(0, 0, 364, 20, fill=(0.2, 0.5, 0.2)).text(9, 14, title, 13, color=(1, 1, 1))
        sheet.paragraph(30, 90, f"{title} {PROSE}", 300, 10).next_page((364, 273))
    assert [each.text for each in pipeline.parse(sheet).elements if each.type in ("title", "heading")] == titles


def test_indexes_that_are_drawn_after_their_line_rejoin_their_letters(pipeline):
    start, sheet = "The cloud types are coded as C", Sheet()
    x = 72 + pymupdf.get_text_length(start)
    sheet.text(72, 120, start).text(x + 5, 120, "C").text(x + 21, 120, "in each report.").paragraph(72, 170, PROSE)
    document = pipeline.parse(sheet.text(x, 123, "L", 7).text(x + 13, 123, "H", 7))
    assert [text.replace("L C", "LC") for text in searchable(document)] == [f"{start}LCH in each report.", PROSE]

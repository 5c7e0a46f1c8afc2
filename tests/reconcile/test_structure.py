from itertools import pairwise

import pytest
from elements import holding, of_type, related, searchable
from pdfs import CODES, PROSE, Sheet

from pagegate.schemas.options import Metadata


def outlined(*headings):
    sheet = Sheet()
    for row, (text, size) in enumerate(headings):
        sheet.text(72, 120 + 90 * row, text, size, "hebo").paragraph(72, 142 + 90 * row, f"Text {row}. {PROSE}")
    return sheet


def levels(document):
    return [element.level for element in document.elements if element.type == "heading"]


@pytest.mark.parametrize(
    "headings, expected",
    [
        ([("1 Care", 12), ("1.1 Pumps", 12), ("1.1.1 Seals", 12), ("2 Storage", 12)], [1, 2, 3, 1]),
        ([("Care", 18), ("Pumps", 14), ("Seals", 11), ("Valves", 14), ("Storage", 18)], [1, 2, 3, 2, 1]),
        (
            [("Chapter 1 Care", 14), ("Article 1 Pumps", 14), ("Article 2 Seals", 14), ("Chapter 2 Fees", 14)],
            [1, 2, 2, 1],
        ),
        ([("제1장 총칙", 14), ("제1조 목적", 14), ("제2장 점검", 14)], [1, 2, 1]),
        ([("1 Care", 14), ("1.1 Pumps", 12), ("References", 14)], [1, 2, 1]),
    ],
)
def test_levels_follow_numbers_and_then_type(pipeline, headings, expected):
    assert levels(pipeline.parse(outlined(*headings))) == expected


def test_the_title_heads_every_path(pipeline):
    document = pipeline.parse(outlined(("Pump Manual", 24), ("1 Care", 14), ("1.1 Seals", 12), ("2 Storage", 14)))
    assert of_type(document, "title") == ["Pump Manual"]
    assert holding(document, "Text 2").heading_path == ["Pump Manual", "1 Care", "1.1 Seals"]
    assert holding(document, "Text 3").heading_path == ["Pump Manual", "2 Storage"]


def test_a_chapters_number_and_name_are_one_heading(pipeline):
    sheet = (
        Sheet().text(72, 120, "Chapter 4", 16, "hebo").text(72, 170, "Storage", 24, "hebo").paragraph(72, 210, PROSE)
    )
    assert holding(pipeline.parse(sheet), PROSE).heading_path == ["Chapter 4 Storage"]


@pytest.mark.parametrize(
    "names, expected", [(["Care", "Pumps", "Fees"], [1, 2, 1]), (["Scan 1", "Pumps", "Scan 3"], [1, 1, 1])]
)
def test_bookmarks_give_levels_where_they_name_the_headings(pipeline, names, expected):
    sheet = outlined(("Care", 14), ("Pumps", 14), ("Fees", 14))
    sheet.document.set_toc([[level, name, 1] for level, name in zip([1, 2, 1], names, strict=True)])
    assert levels(pipeline.parse(sheet)) == expected


START = f"{PROSE} The fitter who comes on after that then checks the main-"
END = "tenance plan and signs it."


def test_a_paragraph_over_two_pages_is_one_with_a_box_on_each(pipeline):
    sheet = Sheet().paragraph(72, 700, START).text(72, 770, "1 Kept for a year.", 8).text(290, 810, "1", 9)
    document = pipeline.parse(sheet.next_page().text(72, 100, END).paragraph(72, 140, CODES).text(290, 810, "2", 9))
    paragraph = holding(document, "checks the maintenance plan")
    assert [part.page for part in paragraph.parts] == [1, 2]
    assert paragraph.bbox == paragraph.parts[0].bbox
    assert {span.page for span in paragraph.text_spans} == {1, 2}
    assert document.status == "accepted"


def test_a_paragraph_over_two_columns_is_one(pipeline):
    document = pipeline.parse(
        Sheet().paragraph(60, 100, START, 220).text(310, 100, END).paragraph(310, 130, CODES, 220)
    )
    left, right = holding(document, "maintenance plan").parts
    assert left.bbox.normalized[0] < 0.5 < right.bbox.normalized[0]


def test_a_finished_paragraph_is_not_continued(pipeline):
    sheet = Sheet().paragraph(72, 700, PROSE).next_page().paragraph(72, 100, CODES)
    assert searchable(pipeline.parse(sheet)) == [PROSE, CODES]


ROWS = [["Part", "Limit"], ["Seal", "80"], ["Valve", "45"]]


def test_a_tables_caption_note_and_warning_point_to_it(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 170, "WARNING: Never exceed these limits.")
    sheet.text(72, 200, "Table 1. Limits", 10).table(72, 208, ROWS, [120, 120]).text(72, 280, "* When cold.", 8)
    document = pipeline.parse(sheet.paragraph(72, 320, CODES))
    table = of_type(document, "table")
    for phrase, kind in [("WARNING", "applies_to"), ("Table 1", "caption_of"), ("When cold", "footnote_of")]:
        assert related(document, holding(document, phrase), kind) == table


def test_a_warning_does_not_reach_into_the_next_section(pipeline):
    sheet = Sheet().text(72, 120, "1. Lift the cover.").text(72, 150, "CAUTION: The cover is hot.")
    document = pipeline.parse(sheet.text(72, 200, "Storage", 14, "hebo").text(72, 222, "1. Drain the pump."))
    assert related(document, holding(document, "CAUTION"), "applies_to") == ["1. Lift the cover."]


def test_next_chains_the_content_and_skips_furniture(pipeline):
    document = pipeline.parse(outlined(("Care", 14), ("Fees", 14)).text(290, 810, "1", 9))
    content = [element for element in document.elements if element.searchable]
    assert all(related(document, a, "next") == [b.text] for a, b in pairwise(content))
    assert document.fingerprint.model_dump() == {
        "pages": 1, "headings": 2, "tables": 0, "paragraphs": 2, "characters": sum(len(e.text) for e in content)
    }  # fmt: skip


def test_ids_depend_on_the_bytes_alone(pipeline):
    data = Sheet().paragraph(72, 120, PROSE).paragraph(72, 200, PROSE).pdf()
    first, second = pipeline.parse(data), pipeline.parse(data, Metadata(producer="another"))
    assert first.document_id != second.document_id
    ids = [element.element_id for element in first.elements]
    assert ids == [element.element_id for element in second.elements] and len(set(ids)) == 2


def test_a_heading_style_holds_where_a_page_cannot_tell(pipeline):
    sheet = (
        outlined(("Care", 11), ("Storage", 11), ("Fees", 11)).next_page().text(72, 120, "Notes for fitters", 11, "hebo")
    )
    assert of_type(pipeline.parse(sheet), "heading") == ["Care", "Storage", "Fees", "Notes for fitters"]


def test_a_warning_stops_at_the_next_one_once_it_has_a_target(pipeline):
    sheet = Sheet().text(72, 120, "WARNING: It is hot.").text(72, 150, "Shut the valve.")
    document = pipeline.parse(sheet.text(72, 180, "CAUTION: It is heavy.").text(72, 210, "1. Lift the cover."))
    assert related(document, holding(document, "WARNING"), "applies_to") == ["Shut the valve."]


def test_a_sentence_left_open_continues_with_a_capital(pipeline):
    sheet = Sheet().paragraph(72, 700, f"{PROSE} Then the").next_page().text(72, 100, "Safety Officer signs it.")
    assert searchable(pipeline.parse(sheet)) == [f"{PROSE} Then the Safety Officer signs it."]


def chapters(*pages):
    """A page for each list of (text, size), with text under each heading."""
    sheet = Sheet()
    for number, headings in enumerate(pages):
        for row, (text, size) in enumerate(headings):
            sheet.text(72, 140 + 90 * row, text, size, "hebo")
            sheet.paragraph(72, 162 + 90 * row, f"Text {number}.{row}. {PROSE}")
        if number + 1 < len(pages):
            sheet.next_page()
    return sheet


def test_bookmarks_name_headings_without_their_numbers(pipeline):
    sheet = chapters([("Appendix A Fees", 12), ("A.1 Rates", 14)], [("Appendix B Forms", 12)])
    sheet.document.set_toc([[1, "Fees", 1], [2, "Rates", 1], [1, "Forms", 2]])
    assert holding(pipeline.parse(sheet), "Text 0.1").heading_path == ["Appendix A Fees", "A.1 Rates"]


def test_a_bookmark_finds_a_heading_that_is_set_like_the_text(pipeline):
    sheet = Sheet().paragraph(72, 120, PROSE).text(72, 180, "seals and gaskets").paragraph(72, 205, CODES)
    sheet.document.set_toc([[1, "Seals and gaskets", 1]])
    heading = holding(pipeline.parse(sheet), "seals and gaskets")
    assert (heading.type, heading.explanation.proposals[0].source) == ("heading", "bookmarks")


def test_nothing_lies_under_the_contents(pipeline):
    sheet = Sheet().text(72, 120, "Contents", 22, "hebo").text(72, 160, "Part I Pumps", 14, "hebo")
    for row, name in enumerate(["Care", "Seals", "Valves", "Fees"]):
        sheet.text(72, 185 + 20 * row, f"{name} {'. ' * 40}{row + 2}")
    sheet.next_page().text(72, 140, "Care", 14, "hebo").paragraph(72, 165, PROSE).text(72, 260, "Fees", 22, "hebo")
    document = pipeline.parse(sheet.paragraph(72, 290, CODES))
    assert of_type(document, "heading") == ["Contents", "Care", "Fees"]
    assert holding(document, PROSE).heading_path == ["Care"]


def test_a_cover_gives_the_title_and_no_headings(pipeline):
    sheet = Sheet().text(400, 100, "ACME", 40, "hebo").text(72, 300, "Care of Vacuum Pumps", 26, "hebo")
    sheet.text(72, 420, "Service Department", 18, "hebo")
    for name in ("Seals", "Valves", "Fees"):
        sheet.next_page().text(72, 140, name, 28, "hebo").paragraph(72, 175, f"{name} first. {PROSE}")
    assert holding(pipeline.parse(sheet), "Valves first").heading_path == ["Care of Vacuum Pumps", "Valves"]


def test_a_large_caption_does_not_capture_the_next_numbered_section(pipeline):
    sheet = chapters([("3 Survey", 24), ("3.1 Method", 14)], [("Age of the respondents", 18), ("3.2 Meetings", 14)])
    assert holding(pipeline.parse(sheet), "Text 1.1").heading_path == ["3 Survey", "3.2 Meetings"]

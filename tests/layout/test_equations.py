import pymupdf
import pytest
from elements import of_type, searchable
from pdfs import CODES, PROSE, Sheet


def inline(before, top, bottom, after, size=7, bar=True):
    """A line of text with a stacked fraction in it."""
    sheet = Sheet().text(72, 100, before)
    left = 73 + pymupdf.get_text_length(before, fontsize=11)
    widths = [pymupdf.get_text_length(term, fontsize=size) for term in (top, bottom)]
    for term, width, y in zip((top, bottom), widths, (95.8, 98 + 0.8 * size), strict=True):
        sheet.text(left + (max(widths) - width) / 2, y, term, size)
    if bar:
        sheet.rule(left, 97, left + max(widths), 97, width=0.4)
    return sheet.text(left + max(widths) + 1, 100, after)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("Drill 2", "3", "4", " inch deep"), "Drill 2 3/4 inch deep"),
        (("Use a ", "15", "16", "-inch socket"), "Use a 15/16-inch socket"),
        (("so that ", "1", "2n", "x is small"), "so that 1/(2n) x is small"),
        (("it is ", "a+b", "2", "."), "it is (a+b)/2."),
        (("", "1", "2", " turn to the left"), "1/2 turn to the left"),
    ],
)
def test_a_stacked_fraction_in_a_sentence_is_written_along_its_line(pipeline, parts, expected):
    assert searchable(pipeline.parse(inline(*parts))) == [expected]


def test_tolerances_set_one_over_the_other_are_no_fraction(pipeline):
    page = pipeline.page(inline("Length 20", "3", "4", " mm", bar=False), "extract")
    assert "/" not in "".join(word.text for word in page.words)


def test_a_sum_under_a_rule_is_no_fraction(pipeline):
    sheet = Sheet().text(72, 100, "Parts").text(200, 100, "120").rule(200, 103, 219, 103).text(200, 114, "560")
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["Parts", "120", "560"]


def test_a_fraction_whose_bar_is_typed_as_dashes_is_read_as_one(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(238, 168, "running time")
    sheet.text(140, 180, f"Availability = {'-' * 36} × 100").text(211, 192, "running time + downtime")
    document = pipeline.parse(sheet.paragraph(72, 230, CODES))
    assert of_type(document, "equation") == ["Availability = (running time)/(running time + downtime) × 100"]


def test_what_lies_under_a_root_is_bracketed(pipeline):
    sheet = Sheet().text(72, 100, "The side is")
    sheet.text(130, 100, "√", font="symb").text(136.5, 100, "a + b").rule(136, 90.2, 162, 90.2, 0.4)
    assert searchable(pipeline.parse(sheet.text(165, 100, "+ 1 at most."))) == ["The side is √(a + b) + 1 at most."]


def test_a_sign_that_only_its_tex_name_explains_is_read(pipeline):
    sheet = Sheet().text(72, 100, "the total # x of # y #", font="tiro")
    encoding = "<</Differences [35 /summationtext]>>"
    sheet.document.xref_set_key(sheet.page.get_fonts()[0][0], "Encoding", encoding)
    assert [word.text for word in pipeline.page(sheet, "extract").words][2] == "∑"


def test_a_formula_with_limits_under_it_is_not_searchable(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(240, 180, "r = max (a + t) for k").text(254, 189, "1 = t = n", 7)
    document = pipeline.parse(sheet.paragraph(72, 220, CODES))
    assert len(of_type(document, "equation")) == 1
    assert searchable(document) == [PROSE, CODES]


def test_a_negative_amount_is_no_equations_number(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 180, "Change in balance").text(480, 180, "(28)")
    assert not of_type(pipeline.parse(sheet), "equation")

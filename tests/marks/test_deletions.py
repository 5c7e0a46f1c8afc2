"""Struck text, redactions and comments."""

import io

import pymupdf
import pytest
from exported import every_export
from pdfs import PROSE, Sheet
from PIL import Image

TORQUE = "Tighten the bolts to 45 Nm 60 Nm in a cross pattern."
PRICE = "The contract price is 481,000 euros and is paid in two parts."


def page_with(line):
    return Sheet().paragraph(72, 100, PROSE).text(72, 160, line)


def place(sheet, phrase):
    return sheet.page.search_for(phrase)[-1]


def strike(sheet, phrase, rise=3):
    box = place(sheet, phrase)
    baseline = box.y1 - 3.3
    return sheet.rule(box.x0, baseline - rise, box.x1, baseline - rise, 0.7)


def live(document):
    assert document.status == "accepted", document.reasons
    return [element.text for element in document.elements if element.searchable]


def with_role(document, role):
    return [element for element in document.elements if element.role == role]


def annotated(sheet, phrase):
    sheet.page.add_strikeout_annot(place(sheet, phrase))
    return sheet


def filled(sheet, phrase):
    box = place(sheet, phrase)
    return sheet.box(box.x0, 156.7, box.x1, 157.4, fill=(0.8, 0, 0))


def slashed(sheet, phrase):
    box = place(sheet, phrase)
    return sheet.rule(box.x0, 161, box.x1, 151)


def ringed(sheet):
    sheet.page.draw_oval(pymupdf.Rect(place(sheet, "45 Nm")) + pymupdf.Rect(-2, 0, 2, 0), color=(1, 0, 0))
    return sheet


@pytest.mark.parametrize("mark", [strike, annotated, filled, slashed])
def test_struck_text_is_kept_apart_from_the_live_text(pipeline, mark):
    document = pipeline.parse(mark(page_with(TORQUE), "45 Nm"))
    assert live(document) == [PROSE, "Tighten the bolts to 60 Nm in a cross pattern."]
    [struck] = with_role(document, "struck")
    assert (struck.text, struck.searchable) == ("45 Nm", False)
    assert [(each.type, each.target) for each in struck.relations] == [("applies_to", document.elements[1].element_id)]
    assert "45 Nm" not in every_export(document)


@pytest.mark.parametrize(
    "line, struck, left",
    [
        ("Wait 1015 minutes.", "10", "Wait 15 minutes."),
        ("Set it to 1745 rpm.", "74", "Set it to 15 rpm."),
        ("Open the valve fully.", "fully", "Open the valve."),
    ],
)
def test_a_line_may_strike_part_of_a_word(pipeline, line, struck, left):
    assert live(pipeline.parse(strike(page_with(line), struck)))[-1] == left


def test_a_deleted_step_takes_its_number_with_it(pipeline):
    sheet = page_with("1. Close the valve.").text(72, 176, "2. Drain the tank.").text(72, 192, "3. Open the cover.")
    assert live(pipeline.parse(strike(sheet, "Drain the tank.")))[1:] == ["1. Close the valve.", "3. Open the cover."]


def test_a_cell_loses_its_struck_value(pipeline):
    rows = [["Bolt", "Torque", "Tool"], ["M8", "20 25", "Key"], ["M10", "45", "Socket"]]
    document = pipeline.parse(strike(Sheet().table(72, 100, rows, [100, 100, 100]), "20"))
    assert live(document) == ["Bolt\tTorque\tTool\nM8\t25\tKey\nM10\t45\tSocket"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda sheet: strike(sheet, "45 Nm", rise=-1.2),
        lambda sheet: strike(sheet, "45 Nm", rise=9),
        lambda sheet: sheet.rule(30, 157, 560, 157),
        ringed,
    ],
    ids=["underline", "overline", "grid line", "ring"],
)
def test_other_lines_strike_nothing(pipeline, draw):
    assert live(pipeline.parse(draw(page_with(TORQUE))))[-1] == TORQUE


def applied(sheet, box):
    sheet.page.add_redact_annot(box, fill=(0, 0, 0))
    sheet.page.apply_redactions()


def highlighted_black(sheet, box):
    highlight = sheet.page.add_highlight_annot(box)
    highlight.set_colors(stroke=(0, 0, 0))
    highlight.update()


REDACTIONS = {
    "a bar over the text": lambda sheet, box: sheet.box(*box, fill=(0, 0, 0)),
    "a grey bar": lambda sheet, box: sheet.box(*box, fill=(0.5, 0.5, 0.5)),
    "a bar where the text was": applied,
    "marked and not applied": lambda sheet, box: sheet.page.add_redact_annot(box),
    "a black highlight": highlighted_black,
}


@pytest.mark.parametrize("redact", REDACTIONS.values(), ids=REDACTIONS)
def test_redacted_text_leaves_a_marker_and_no_trace(pipeline, redact):
    sheet = page_with(PRICE)
    redact(sheet, place(sheet, "481,000"))
    document = pipeline.parse(sheet)
    assert live(document) == [PROSE, PRICE.replace("481,000", "[redacted]")]
    assert "481,000" not in document.model_dump_json()


@pytest.mark.parametrize("redact", REDACTIONS.values(), ids=REDACTIONS)
def test_a_link_or_a_comment_on_redacted_text_goes_with_it(pipeline, redact):
    sheet = page_with("Send the report to Zorblat before Friday.").text(72, 176, "The forms are on the portal.")
    redact(sheet, place(sheet, "Zorblat"))
    start, end = place(sheet, "report"), place(sheet, "before")
    for box, address in ((start | end, "mailto:Zorblat@example.org"), (place(sheet, "portal"), "https://example.org")):
        sheet.page.insert_link({"kind": pymupdf.LINK_URI, "from": box, "uri": address})
    sheet.page.add_highlight_annot(start | end).set_info(content="report to Zorblat before")
    sheet.page.add_highlight_annot(place(sheet, "portal")).set_info(content="Which one?")
    document = pipeline.parse(sheet)
    assert "Zorblat" not in document.model_dump_json() + every_export(document)
    assert [each.target for element in document.elements for each in element.inlines] == ["https://example.org"]
    assert [each.text for each in with_role(document, "annotation")] == ["Which one?"]


def test_a_text_box_that_is_marked_for_redaction_leaves_one_marker(pipeline):
    sheet, box = page_with("Name:"), pymupdf.Rect(110, 148, 220, 164)
    sheet.page.add_freetext_annot(box, "Zorblat")
    sheet.page.add_redact_annot(box)
    assert [element.text for element in pipeline.parse(sheet).elements] == [PROSE, "Name: [redacted]"]


def test_a_crop_does_not_show_what_is_marked_for_redaction(pipeline):
    def crop(name):
        sheet = Sheet().paragraph(72, 100, PROSE).text(175, 352, name, size=9).text(72, 460, "Figure 1. The pump.")
        sheet.page.draw_circle((200, 350), 70)
        sheet.page.draw_bezier((100, 300), (150, 200), (300, 500), (380, 320))
        sheet.page.add_redact_annot(pymupdf.Rect(172, 341, 215, 356))
        [figure] = [element.figure for element in pipeline.parse(sheet).elements if element.figure]
        return Image.open(io.BytesIO(pipeline.context.store.get(figure.crop))).tobytes()

    assert crop("Zorblat") == crop("Quimby")


def test_a_bar_over_part_of_a_word_hides_that_part(pipeline):
    sheet = page_with("Pay into account DE8937040044 by Friday.")
    sheet.box(*place(sheet, "37040044"), fill=(0, 0, 0))
    assert live(pipeline.parse(sheet))[-1] == "Pay into account DE89 [redacted] by Friday."


def test_black_bars_of_a_chart_and_of_a_banner_are_no_redaction(pipeline):
    sheet = page_with("Output by line").box(72, 300, 400, 316, fill=(0, 0, 0)).text(76, 312, "Safety", color=(1, 1, 1))
    for row, (name, length) in enumerate([("North", 120), ("South", 80), ("East", 45)]):
        y = 190 + 16 * row
        sheet.text(72, y, name).box(104, y - 9, 104 + length, y + 2, fill=(0, 0, 0)).text(108 + length, y, str(length))
    assert "redacted" not in pipeline.parse(sheet).model_dump_json()


def test_comments_are_kept_and_are_no_part_of_the_text(pipeline):
    sheet = page_with("Set the relief valve to 6 bar.")
    sheet.page.add_freetext_annot(pymupdf.Rect(240, 148, 400, 170), "This looks wrong, try 4 bar.")
    sheet.page.add_text_annot((540, 95), "Ask the night shift.")
    sheet.page.add_highlight_annot(place(sheet, "relief")).set_info(content="Which one?")
    document = pipeline.parse(sheet)
    assert live(document) == [PROSE, "Set the relief valve to 6 bar."]
    texts = {element.element_id: element.text[:9] for element in document.elements}
    assert {each.text: texts[each.relations[0].target] for each in with_role(document, "annotation")} == {
        "This looks wrong, try 4 bar.": "Set the r",
        "Ask the night shift.": "The night",
        "Which one?": "Set the r",
    }


def test_a_comment_that_quotes_the_page_casts_no_doubt_on_it(pipeline):
    sheet = page_with(TORQUE)
    sheet.page.add_highlight_annot(place(sheet, "cross pattern")).set_info(content="cross pattern")
    assert live(pipeline.parse(sheet)) == [PROSE, TORQUE]


def test_what_a_typewriter_tool_wrote_is_text(pipeline):
    sheet = page_with("Inspector:")
    entry = sheet.page.add_freetext_annot(pymupdf.Rect(126, 151, 300, 170), "Kim Minsu", fontsize=11)
    sheet.document.xref_set_key(entry.xref, "IT", "/FreeTextTypeWriter")
    assert live(pipeline.parse(sheet))[-1] == "Inspector: Kim Minsu"

import io

import pymupdf
import pytest
from elements import holding, of_type, related, searchable
from pdfs import CODES, PROSE, Sheet
from PIL import Image


def under(sheet):
    return sheet.paragraph(72, 120, CODES).paragraph(72, 205, PROSE)


def bar_chart(sheet, top):
    sheet.rule(110, top, 110, top + 120).rule(110, top + 120, 400, top + 120)
    for index, name in enumerate(["North", "East", "South", "West"]):
        sheet.box(130 + 68 * index, top + 90 - 25 * index, 165 + 68 * index, top + 120, fill=(0.2, 0.4, 0.7))
        sheet.text(134 + 68 * index, top + 133, name, 9).text(92, top + 123 - 38 * index, str(20 * index), 9)
    return sheet


@pytest.mark.parametrize(
    "text, options",
    [
        ("Daily checks", {"size": 14}),
        ("Daily checks", {"font": "hebo"}),
        ("DAILY CHECKS", {}),
        ("4.2 Daily checks", {"font": "heit"}),
        ("Daily Checks", {}),
        ("제3조 (점검)", {}),
        ("■ Daily checks", {"size": 16}),
        ("Глава 2. Проверки", {}),
    ],
)
def test_what_stands_out_and_introduces_text_is_a_heading(pipeline, text, options):
    assert of_type(pipeline.parse(under(Sheet().text(72, 185, text, **options))), "heading") == [text]


@pytest.mark.parametrize(
    "text, options",
    [
        ("Do this every day.", {}),
        ("as the log shows", {"font": "hebo"}),
        ("March 2021", {"size": 14}),
        ("Table 3. Limits", {"font": "hebo"}),
    ],
)
def test_other_short_lines_are_not(pipeline, text, options):
    assert not of_type(pipeline.parse(under(Sheet().text(72, 185, text, **options))), "heading")


def test_a_heading_may_introduce_a_lettered_item(pipeline):
    sheet = Sheet().paragraph(72, 120, CODES).text(72, 185, "Storage", font="hebo").paragraph(72, 203, f"d. {PROSE}")
    assert of_type(pipeline.parse(sheet), "heading") == ["Storage"]


@pytest.mark.parametrize("size", [11, 13])
def test_a_heading_stays_apart_from_text_that_opens_in_lower_case(pipeline, size):
    sheet = Sheet().paragraph(72, 120, CODES).text(72, 185, "3.1 Starting pumpd", size, "hebo")
    document = pipeline.parse(sheet.paragraph(72, 203, f"pumpd logs each check. {PROSE}"))
    assert of_type(document, "heading") == ["3.1 Starting pumpd"]


def test_a_section_named_after_an_option_is_no_code(pipeline):
    sheet = Sheet().paragraph(72, 120, CODES).text(72, 185, "7.1", 13, "hebo").text(100, 185, "--dry-run", 13, "cour")
    assert of_type(pipeline.parse(sheet.paragraph(72, 207, PROSE)), "heading") == ["7.1 --dry-run"]


def test_the_second_line_of_a_formula_is_no_heading(pipeline):
    sheet = Sheet().paragraph(72, 100, CODES).text(72, 165, "Dose for each tank =")
    sheet.text(72, 190, "Base Rate × Tank Volume × Safety Factor", 14).paragraph(72, 212, PROSE)
    assert not of_type(pipeline.parse(sheet), "heading")


def test_a_slides_title_is_a_heading_and_its_ground_no_figure(pipeline):
    sheet = (
        Sheet((720, 405))
        .box(0, 0, 720, 405, fill=(0.1, 0.1, 0.3))
        .text(40, 50, "Plans for spring", 30, color=(1, 1, 1))
    )
    for row, point in enumerate(["- Replace both pumps", "- Train the night shift"]):
        sheet.text(50, 130 + 40 * row, point, 20, color=(1, 1, 1))
    assert [e.type for e in pipeline.parse(sheet).elements if e.searchable] == ["heading", "list_item", "list_item"]


@pytest.mark.parametrize(
    "label, kind, role",
    [
        ("DANGER", "warning", "danger"),
        ("Caution", "warning", "caution"),
        ("NOTE", "callout", "note"),
        ("경고", "warning", "warning"),
        ("주의", "warning", "caution"),
        ("ОПАСНО!", "warning", "danger"),
        ("ВНИМАНИЕ", "warning", "caution"),
        ("Примечание", "callout", "note"),
    ],
)
@pytest.mark.parametrize("frame", ["outline", "shade", "band", "none"])
def test_a_signal_word_and_its_text_are_one_element(pipeline, label, kind, role, frame):
    sheet = Sheet().paragraph(72, 100, PROSE)
    if frame == "band":
        sheet.box(66, 160, 530, 182, fill=(1, 0.6, 0)).box(66, 182, 530, 215, stroke=(0, 0, 0))
    elif frame != "none":
        sheet.box(66, 160, 530, 215, **({"stroke": (1, 0, 0)} if frame == "outline" else {"fill": (1, 0.9, 0.8)}))
    sheet.text(72, 176, label, font="hebo").text(72, 198, "Vent the housing before you open it.")
    document = pipeline.parse(sheet.text(72, 245, "1. Open the vent.").text(72, 260, "2. Lift the cover."))
    notice = holding(document, "Vent the housing")
    assert (notice.type, notice.role, notice.text) == (kind, role, f"{label}\nVent the housing before you open it.")
    assert related(document, notice, "applies_to") == ["1. Open the vent.", "2. Lift the cover."]


@pytest.mark.parametrize(
    "text",
    [
        "Warning lights are tested every week.",
        "Note that the pump is heavy.",
        "주의 깊게 확인하십시오.",
        "Важно проверять насос каждый день.",
    ],
)
def test_a_sentence_that_begins_with_a_signal_word_is_no_warning(pipeline, text):
    assert holding(pipeline.parse(under(Sheet().text(72, 170, text))), text).type == "paragraph"


def test_a_centred_signal_word_takes_the_short_text_under_it(pipeline):
    sheet = under(Sheet().text(280, 160, "CAUTION", 11, "hebo").text(80, 178, "Never open the valve."))
    assert of_type(pipeline.parse(sheet), "warning") == ["CAUTION\nNever open the valve."]


def test_the_lines_in_one_box_of_a_diagram_stay_together(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).rule(220, 191, 300, 199).text(110, 260, "Figure 1. The circuit", 10)
    for x, y, name, number in ((110, 170, "Fan", "UB-249"), (300, 173, "Dryer", "LU-369")):
        sheet.page.draw_oval((x, y, x + 110, y + 56))
        sheet.text(x + 36, y + 25, name, 9).text(x + 36, y + 36, number, 9)
    assert of_type(pipeline.parse(sheet), "figure") == ["Fan UB-249\nDryer LU-369"]


def test_a_chart_is_one_figure_with_its_labels_caption_and_crop(pipeline):
    sheet = bar_chart(Sheet().paragraph(72, 100, PROSE), 170).text(110, 330, "Figure 2. Leaks by site", 10)
    document = pipeline.parse(sheet.paragraph(72, 370, f"Figure 2 shows the leaks. {CODES}"))
    assert [e.type for e in document.elements] == ["paragraph", "figure", "caption", "paragraph"]
    figure = document.elements[1]
    assert figure.figure.labels == ["60 40 20 0", "North", "East", "South", "West"]
    assert (figure.figure.caption, figure.figure.description_status) == ("Figure 2. Leaks by site", "not generated")
    assert related(document, document.elements[2], "caption_of") == [figure.text]
    crop = Image.open(io.BytesIO(pipeline.context.store.get(figure.figure.crop)))
    red, _, blue = crop.getpixel((round(crop.width * 0.84), crop.height // 2))
    assert blue > red + 80, "the tallest bar is in the crop"


def test_each_of_two_stacked_figures_keeps_its_own_caption(pipeline):
    sheet = Sheet()
    for number, top in ((1, 100), (2, 290)):
        bar_chart(sheet, top).text(110, top + 160, f"Рис. {number}. Утечки", 10)
    figures = [e.figure for e in pipeline.parse(sheet).elements if e.figure]
    assert [figure.caption for figure in figures] == ["Рис. 1. Утечки", "Рис. 2. Утечки"]


def test_a_footnote_is_tied_to_the_paragraph_that_calls_it(pipeline):
    sheet = Sheet().paragraph(72, 120, PROSE).text(72, 180, "The seal lasts for two years")
    sheet.text(72 + pymupdf.get_text_length("The seal lasts for two years"), 176, "3", 7)
    document = pipeline.parse(
        sheet.rule(72, 738, 200, 738).text(72, 752, "3 In dry service only.", 8).text(290, 800, "7", 9)
    )
    note = holding(document, "dry service")
    assert (note.type, note.searchable) == ("footnote", True)
    assert related(document, note, "footnote_of") == ["The seal lasts for two years³"]


def test_the_rest_of_a_footnote_from_the_page_before_is_one_too(pipeline):
    sheet = Sheet().paragraph(72, 120, PROSE).rule(72, 720, 150, 720)
    sheet.text(96, 733, "and only where the seal stays dry.", 8).text(72, 752, "4 Measured at the outlet.", 8)
    assert holding(pipeline.parse(sheet.text(290, 800, "7", 9)), "seal stays dry").type == "footnote"


def test_a_displayed_fraction_is_read_as_one(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(240, 180, "Q =").text(268, 172, "p + h").rule(266, 176, 296, 176)
    document = pipeline.parse(sheet.text(274, 188, "2g").text(500, 180, "(4)").paragraph(72, 220, CODES))
    (equation,) = [element for element in document.elements if element.type == "equation"]
    assert equation.text == "Q = (p + h)/(2g) (4)"
    assert equation.searchable and equation.figure.crop


def test_a_formula_that_cannot_be_read_along_a_line_is_kept_but_not_searchable(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(240, 180, "M =").text(270, 171, "a b").text(270, 189, "c d")
    document = pipeline.parse(sheet.paragraph(72, 220, CODES))
    assert len(of_type(document, "equation")) == 1
    assert searchable(document) == [PROSE, CODES]


def stamped(text, size, turn, **options):
    sheet, at = Sheet().paragraph(72, 300, PROSE).paragraph(72, 360, CODES), pymupdf.Point(150, 380)
    sheet.page.insert_text(at, text, fontsize=size, morph=(at, pymupdf.Matrix(turn)), **options)
    return sheet


@pytest.mark.parametrize(
    "size, turn, options",
    [
        (70, 40, {"color": (0.8, 0.8, 0.8)}),
        (70, 0, {"color": (1, 0, 0), "fill_opacity": 0.2}),
        (14, 30, {"color": (0.75, 0.75, 0.75)}),
    ],
)
def test_a_watermark_is_kept_out_of_the_text(pipeline, size, turn, options):
    document = pipeline.parse(stamped("SPECIMEN", size, turn, **options))
    assert of_type(document, "watermark") == ["SPECIMEN"]
    assert searchable(document) == [PROSE, CODES]


def test_a_pale_heading_is_no_watermark(pipeline):
    sheet = Sheet().box(0, 130, 595, 192, fill=(0, 0, 0.3)).text(72, 172, "Pump care", 30, color=(0.8, 0.8, 0.8))
    assert of_type(pipeline.parse(sheet.paragraph(72, 220, PROSE)), "heading") == ["Pump care"]


def test_a_warning_between_two_rules_takes_all_that_is_there(pipeline):
    sheet = Sheet().rule(72, 150, 520, 150).text(72, 166, "CAUTION", font="hebo").text(72, 182, "The cover is hot.")
    sheet.text(72, 206, "Wear gloves.").rule(72, 214, 520, 214).paragraph(72, 240, PROSE)
    assert of_type(pipeline.parse(sheet), "warning") == ["CAUTION\nThe cover is hot.\nWear gloves."]


def test_a_heading_that_begins_with_a_signal_word_stays_a_heading(pipeline):
    document = pipeline.parse(under(Sheet().text(72, 185, "WARNING LIGHTS", font="hebo")))
    assert of_type(document, "heading") == ["WARNING LIGHTS"]


def test_a_caption_vouches_for_a_diagram_of_mere_lines(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(150, 190, "Tank").rule(180, 186, 260, 186).rule(260, 186, 260, 230)
    document = pipeline.parse(sheet.text(246, 243, "Pump").text(170, 275, "Figure 1. The circuit", 10))
    assert of_type(document, "figure") == ["Tank\nPump"]


def test_settings_that_look_like_a_formula_stay_searchable(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 180, "P = 50 kPa").text(72, 194, "GS-4471")
    assert holding(pipeline.parse(sheet), "GS-4471").searchable


@pytest.mark.parametrize("title", ["Draft budget", "SAMPLE RESULTS"])
def test_a_dark_slides_title_is_no_watermark_whatever_it_says(pipeline, title):
    sheet, pale = Sheet((720, 405)).box(0, 0, 720, 405, fill=(0, 0, 0)), (0.85, 0.85, 0.85)
    document = pipeline.parse(sheet.text(40, 70, title, 30, color=pale).paragraph(40, 130, PROSE, color=pale))
    assert of_type(document, "heading") == [title]


def test_notes_whose_numbers_are_not_raised_are_told_apart(pipeline):
    notes = ["1In dry service.", "2In wet service."]
    sheet = Sheet().paragraph(72, 120, PROSE).text(72, 750, notes[0], 9).text(72, 761, notes[1], 9)
    document = pipeline.parse(sheet.text(72, 775, "Internal - Page 4"))
    assert (of_type(document, "footnote"), of_type(document, "footer")) == (notes, ["Internal - Page 4"])


def test_a_russian_standard_in_one_type_throughout(pipeline):
    sheet = Sheet().text(72, 120, "1 ОБЩИЕ ПОЛОЖЕНИЯ").text(72, 145, "1.1 Оператор проверяет давление.")
    document = pipeline.parse(sheet.text(72, 175, "П р и м е ч а н и е – Вода горячая."))
    assert [element.type for element in document.elements] == ["heading", "list_item", "callout"]
    assert document.elements[2].text == "Примечание – Вода горячая."


@pytest.mark.parametrize("heading", ["Leaks in 2024", "3.1 Leaks (all sites)", "Where are the leaks?"])
def test_a_figure_does_not_swallow_the_heading_above_it(pipeline, heading):
    sheet = Sheet().rule(60, 125, 535, 125).text(110, 150, heading, 12, "hebo")
    bar_chart(sheet, 165).text(110, 325, "Figure 2. Leaks by site", 10).paragraph(72, 370, PROSE)
    assert of_type(pipeline.parse(sheet), "heading") == [heading]

from elements import of_type, searchable
from pdfs import CODES, PROSE, Sheet


def photograph():
    return Sheet((60, 40)).box(0, 0, 60, 40, fill=(0.3, 0.3, 0.3)).png(72)


def test_the_numbers_at_the_ends_of_leader_lines_label_their_picture(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).picture(200, 200, 440, 360, photograph()).paragraph(72, 420, CODES)
    sheet.rule(260, 185, 260, 240).text(257, 181, "5").rule(180, 300, 280, 300).text(170, 304, "1")
    assert searchable(pipeline.parse(sheet)) == [PROSE, "5\n1", CODES]


def test_two_figures_side_by_side_each_keep_their_caption(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for x, name in ((72, "Inlet"), (310, "Outlet")):
        sheet.box(x, 180, x + 220, 330, stroke=(0, 0, 0)).text(x + 20, 200, name, 9)
        sheet.page.draw_circle((x + 110, 260), 50)
        sheet.text(x, 348, f"Figure {1 + (x > 72)}. The {name.lower()} valve.", 10)
    figures = [element.figure for element in pipeline.parse(sheet).elements if element.figure]
    assert [(figure.labels, figure.caption[:8]) for figure in figures] == [
        (["Inlet"], "Figure 1"),
        (["Outlet"], "Figure 2"),
    ]


def test_a_title_on_a_banner_of_rectangles_is_no_figure(pipeline):
    sheet, blue = Sheet().paragraph(72, 160, PROSE).paragraph(72, 220, CODES), (0.4, 0.6, 0.9)
    sheet.box(72, 60, 520, 68, fill=blue).box(72, 68, 170, 96, fill=blue).box(420, 68, 520, 96, fill=blue)
    sheet.box(72, 96, 520, 104, fill=blue).box(72, 106, 520, 130, stroke=(0, 0, 0))
    document = pipeline.parse(sheet.text(180, 123, "Pump checks in August", 14, "hebo"))
    assert not of_type(document, "figure")


def test_labels_of_two_lines_side_by_side_are_not_read_across(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).picture(150, 180, 480, 360, photograph()).paragraph(72, 420, CODES)
    for x, lines in ((170, ("Inlet", "filter")), (280, ("Relief", "valve")), (390, ("Drain", "plug"))):
        sheet.box(x - 4, 196, x + 44, 226, fill=(1, 1, 1)).text(x, 208, lines[0], 9).text(x, 219, lines[1], 9)
    assert of_type(pipeline.parse(sheet), "figure") == ["Inlet filter\nRelief valve\nDrain plug"]


def test_the_numbers_of_a_drawings_parts_are_no_values_of_the_words_beside_them(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).paragraph(72, 420, CODES).text(150, 230, "Front", 9)
    sheet.text(150, 290, "Back", 9).page.draw_circle((270, 260), 75)
    for x, y, number in ((220, 230, "3"), (300, 230, "1"), (220, 290, "4"), (300, 290, "2")):
        sheet.text(x, y, number, 9)
    assert ":" not in "".join(of_type(pipeline.parse(sheet.rule(175, 260, 350, 260)), "figure")[0])


def test_cards_of_text_beside_a_small_ornament_are_no_diagram(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for top, place in ((200, "Harbour"), (310, "Old town")):
        sheet.page.draw_rect((72, top, 260, top + 100), radius=0.1)
        sheet.text(82, top + 20, "Clean-up with forty helpers", 10, "hebo").text(82, top + 50, place, 10)
        sheet.text(82, top + 80, "Impact: a cleaner place", 10)
    sheet.page.draw_circle((250, 426), 8)
    assert not of_type(pipeline.parse(sheet), "figure")

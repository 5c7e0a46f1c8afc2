from elements import searchable
from pdfs import PROSE, Sheet


def key(sheet, x, y):
    """A round key with an arrow on it."""
    sheet.page.draw_circle((x + 6, y - 4), 6)
    sheet.page.draw_polyline([(x + 3, y - 2), (x + 6, y - 7), (x + 9, y - 2)], fill=(0, 0, 0))
    return sheet


def test_an_icon_that_is_drawn_with_paths_leaves_a_trace(pipeline):
    sheet = key(Sheet().paragraph(72, 100, PROSE).text(72, 200, "Press the").text(137, 200, "button twice."), 122, 200)
    assert searchable(pipeline.parse(sheet))[1:] == ["Press the \ufffc button twice."]


def test_an_icon_at_either_end_of_a_line_stays_in_its_sentence(pipeline):
    icon = key(Sheet((14, 14)), 1, 11).png(300)
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 200, "To open the list of the last calls, press")
    sheet.picture(262, 190, 274, 202, icon).text(72, 214, "twice, and then wait until you can see that")
    sheet.picture(72, 218, 84, 230, icon).text(88, 228, "goes out.")
    text = " ".join(searchable(pipeline.parse(sheet))[1:])
    assert "press \ufffc twice" in text and "that \ufffc goes out." in text


def test_an_icon_that_is_alone_in_a_cell_leaves_a_trace(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    icon = Sheet((14, 14)).box(1, 8, 13, 13, fill=(0, 0.5, 0)).box(5, 1, 9, 8, fill=(1, 0, 0)).png(300)
    for row, text in enumerate(("What it means", "The radio is sending.", "The battery is low.")):
        top = 180 + 24 * row
        sheet.box(72, top, 130, top + 24, stroke=(0, 0, 0)).box(130, top, 400, top + 24, stroke=(0, 0, 0))
        sheet.text(136, top + 16, text)
        sheet.picture(92, top + 4, 108, top + 20, icon) if row else sheet.text(78, top + 16, "Icon")
    assert searchable(pipeline.parse(sheet))[1].splitlines()[1:] == [
        "\ufffc\tThe radio is sending.",
        "\ufffc\tThe battery is low.",
    ]

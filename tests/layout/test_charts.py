import cmath

import pymupdf
from elements import of_type
from pdfs import PROSE, Sheet

BLUE, RED, GREEN = COLORS = (0.5, 0.7, 1.0), (1.0, 0.6, 0.4), (0.5, 0.9, 0.5)


def labels(pipeline, sheet):
    document = pipeline.parse(sheet)
    assert document.status == "accepted", document.reasons
    (figure,) = of_type(document, "figure")
    return figure.splitlines()


def standing_bars(groups):
    sheet = Sheet().paragraph(72, 100, PROSE).rule(100, 330, 460, 330)
    for index, (name, values) in enumerate(groups.items()):
        x = 120 + 110 * index
        sheet.text(x + 15 * len(values) - 2.2 * len(name), 343, name, 9)
        for offset, value in enumerate(values):
            left = x + 30 * offset
            if value:
                sheet.box(left, 330 - 2 * value, left + 26, 330, fill=COLORS[offset])
                sheet.text(left + 3, 326 - 2 * value, f"{value}%", 9)
    return sheet


def with_legend(sheet, x, y, entries):
    for row, (name, color) in enumerate(entries.items()):
        sheet.box(x, y + 16 * row - 7, x + 7, y + 16 * row, fill=color).text(x + 11, y + 16 * row, name, 9)
    return sheet


def pie(slices):
    """Each slice is a share in percent and the text that is printed on it."""
    sheet, centre, angle = Sheet().paragraph(72, 100, PROSE), complex(200, 270), 0.0
    for (share, text), color in zip(slices, COLORS, strict=True):
        sweep = cmath.tau * share / 100
        rim = [centre + cmath.rect(90, angle + sweep * step / 30) for step in range(31)]
        sheet.page.draw_polyline([(each.real, each.imag) for each in (centre, *rim)], fill=color, color=None)
        middle = centre + cmath.rect(55, angle + sweep / 2)
        sheet.text(middle.real - 9, middle.imag + 3, text, 9)
        angle += sweep
    return sheet


def test_the_values_of_grouped_bars_follow_their_label_from_the_left(pipeline):
    sheet = standing_bars({"Very often": (12, 36), "Sometimes": (54, 30), "Almost never": (8, 21)})
    assert labels(pipeline, sheet) == ["Very often: 12%; 36%", "Sometimes: 54%; 30%", "Almost never: 8%; 21%"]


def test_a_group_that_lacks_a_bar_loses_its_value_unless_a_legend_names_it(pipeline):
    groups = {"North": (12, 36), "South": (0, 30), "West": (8, 21)}
    assert labels(pipeline, standing_bars(groups)) == ["North: 12%; 36%", "South", "West: 8%; 21%"]
    named = labels(pipeline, with_legend(standing_bars(groups), 420, 260, {"After": RED, "Before": BLUE}))
    assert named[2:] == ["North: 12% (Before); 36% (After)", "South: 30% (After)", "West: 8% (Before); 21% (After)"]


def test_a_label_that_is_also_a_signal_word_stays_in_its_chart(pipeline):
    sheet = standing_bars({"VITAL": (50,), "IMPORTANT": (31,), "NEUTRAL": (10,)})
    assert labels(pipeline, sheet) == ["VITAL: 50%", "IMPORTANT: 31%", "NEUTRAL: 10%"]


def test_a_slice_takes_its_name_from_the_colours_of_the_legend(pipeline):
    sheet = pie([(50, "50%"), (30, "30%"), (20, "20%")])
    with_legend(sheet, 310, 250, {"Seals": GREEN, "Pumps": BLUE, "Valves": RED})
    assert labels(pipeline, sheet) == ["Seals: 20%", "Pumps: 50%", "Valves: 30%"]


def test_a_value_that_its_slice_does_not_bear_out_is_left_out(pipeline):
    sheet = pie([(50, "50%"), (30, "30%"), (20, "70%")])
    named = labels(pipeline, with_legend(sheet, 310, 250, {"Seals": GREEN, "Pumps": BLUE, "Valves": RED}))
    assert named == ["Seals", "Pumps: 50%", "Valves: 30%"]


def test_names_set_over_their_values_keep_them_though_the_next_name_is_as_near(pipeline):
    sheet = pie([(50, ""), (30, ""), (20, "")])
    for row, text in enumerate(["Pumps", "50%", "Valves", "30%", "Seals", "20%"]):
        sheet.text(296, 235 + 14 * row, text, 9)
    assert labels(pipeline, sheet) == ["Pumps: 50%", "Valves: 30%", "Seals: 20%"]


def lying_bars(sheet, names):
    sheet.rule(260, 180, 260, 290).rule(260, 290, 520, 290)
    for row, (name, value) in enumerate(zip(names, (47, 23, 35), strict=True)):
        y = 190 + 32 * row
        sheet.text(254 - pymupdf.get_text_length(name, fontsize=9), y + 14, name, 9)
        sheet.box(260, y, 260 + 5 * value, y + 20, fill=BLUE).text(265 + 5 * value, y + 14, str(value), 9)
    for tick in range(6):
        sheet.text(256 + 50 * tick, 302, str(10 * tick), 9)
    return sheet


def test_lying_bars_keep_their_values_and_the_scale_is_one_line(pipeline):
    sheet = lying_bars(Sheet().paragraph(72, 100, PROSE), ["Pumps", "Valves", "Seals"])
    found = labels(pipeline, sheet.text(350, 316, "Old", 9).text(450, 316, "New", 9))
    assert found == ["Pumps: 47", "Valves: 23", "Seals: 35", "0 10 20 30 40 50", "Old", "New"]


def test_sentences_that_name_bars_stay_in_a_chart_on_a_pictured_ground(pipeline):
    names = ["The paths are not safe at night.", "There is no map of the network.", "The signs are hard to read."]
    ground = Sheet((100, 40)).box(0, 0, 100, 40, fill=(0.9, 0.9, 0.9)).png(72)
    sheet = lying_bars(Sheet().paragraph(72, 100, PROSE).picture(100, 170, 530, 315, ground), names)
    assert labels(pipeline, sheet)[:3] == [f"{name}: {value}" for name, value in zip(names, (47, 23, 35), strict=True)]


def test_a_pasted_chart_is_read_like_a_drawn_one(pipeline):
    drawn = with_legend(standing_bars({"North": (12, 36), "South": (54, 30)}), 360, 260, {"After": RED, "Before": BLUE})
    area = (90, 200, 470, 350)
    sheet = Sheet().paragraph(72, 100, PROSE).picture(*area, drawn.page.get_pixmap(dpi=200, clip=area).tobytes("png"))
    assert labels(pipeline, sheet)[2:] == ["North: 12% (Before); 36% (After)", "South: 54% (Before); 30% (After)"]


def test_a_pasted_picture_of_values_and_names_is_one_figure(pipeline):
    tiles = Sheet((300, 70))
    for column, (value, name) in enumerate(
        {"69%": "Agree fully", "26%": "Agree", "14%": "Disagree", "11%": "Unsure"}.items()
    ):
        tiles.text(8 + 74 * column, 34, value, 28).text(8 + 74 * column, 52, name, 12)
    sheet = Sheet().paragraph(72, 100, PROSE).picture(72, 160, 372, 230, tiles.png(200))
    assert labels(pipeline, sheet) == ["Agree fully: 69%", "Agree: 26%", "Disagree: 14%", "Unsure: 11%"]


def test_a_slice_too_narrow_to_show_its_colour_is_named_by_its_place_in_the_legend(pipeline):
    sheet = with_legend(pie([(59, "59%"), (40, "40%"), (1, "1%")]), 310, 250, {"Yes": BLUE, "No": RED, "Blank": GREEN})
    assert labels(pipeline, sheet) == ["Yes: 59%", "No: 40%", "Blank: 1%"]

from elements import of_type
from pdfs import PROSE, Sheet

BLUE, RED = (0.2, 0.4, 0.8), (0.9, 0.3, 0.2)


def standing_bars(groups):
    sheet = Sheet().paragraph(72, 100, PROSE).rule(100, 330, 460, 330)
    for index, (name, values) in enumerate(groups.items()):
        x = 120 + 110 * index
        sheet.text(x + 4, 343, name, 9)
        for offset, value in enumerate(values):
            left = x + 30 * offset
            sheet.box(left, 330 - 2 * value, left + 26, 330, fill=(BLUE, RED)[offset])
            sheet.text(left + 3, 326 - 2 * value, f"{value}%", 9)
    return sheet


def test_the_values_of_grouped_bars_follow_their_label_from_the_left(pipeline):
    sheet = standing_bars({"Very often": (12, 36), "Sometimes": (54, 30), "Almost never": (8, 21)})
    assert of_type(pipeline.parse(sheet), "figure") == ["Very often 12% 36%\nSometimes 54% 30%\nAlmost never 8% 21%"]


def test_a_label_that_is_also_a_signal_word_stays_in_its_chart(pipeline):
    document = pipeline.parse(standing_bars({"VITAL": (50,), "IMPORTANT": (31,), "NEUTRAL": (10,)}))
    assert of_type(document, "figure") == ["VITAL 50%\nIMPORTANT 31%\nNEUTRAL 10%"]


def test_lying_bars_keep_their_values_and_the_legend_takes_no_ticks(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).rule(160, 180, 160, 290).rule(160, 290, 460, 290)
    for row, (name, value) in enumerate([("Pumps", 47), ("Valves", 23), ("Seals", 35)]):
        y = 190 + 32 * row
        sheet.text(120, y + 14, name, 9).box(160, y, 160 + 5 * value, y + 20, fill=BLUE)
        sheet.text(165 + 5 * value, y + 14, str(value), 9)
    for tick in range(6):
        sheet.text(156 + 50 * tick, 302, str(10 * tick), 9)
    (figure,) = of_type(pipeline.parse(sheet.text(250, 316, "Old", 9).text(350, 316, "New", 9)), "figure")
    assert {"Pumps 47", "Valves 23", "Seals 35", "Old", "New"} <= set(figure.splitlines())

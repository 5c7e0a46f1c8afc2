import itertools
import math
import random

import pytest
from grids import RULES, STOCK, draw, put, rows_of, tables_of
from pdfs import CODES, PROSE, Sheet

TOPICS = ["Safety", "Delivery and storage", "Setting up", "Daily checks", "Alarms", "Spare parts", "Disposal"]
SMALL = [[part, count, price] for part, _, count, price in STOCK]


def columns_of_prose(sheet):
    for x in (390, 50, 220):
        for y in (400, 100, 250):
            sheet.paragraph(x, y, f"{PROSE} {CODES}", 155, 10)


def ruled_columns_of_prose(sheet):
    for x in (55, 225, 395):
        sheet.paragraph(x, 115, f"{PROSE} {CODES} {PROSE}", 150, 10)
    sheet.box(50, 100, 555, 310, stroke=(0, 0, 0)).rule(218, 100, 218, 310).rule(388, 100, 388, 310)


def columns_whose_sections_stand_level(sheet):
    for x in (60, 310):
        for n in range(4):
            sheet.text(x, 100 + 110 * n, TOPICS[n + x // 100], 10, "hebo").paragraph(x, 125 + 110 * n, PROSE, 225, 10)


def contents(sheet):
    for n, topic in enumerate(TOPICS):
        y = 120 + 16 * n
        put(sheet.text(72, y, f"{n + 1}.1", 10).text(110, y, topic, 10), 500, y, str(3 + 7 * n), "right")


def index_with_leaders(sheet):
    for x in (72, 320):
        for n, topic in enumerate(TOPICS):
            y = 120 + 14 * n
            put(sheet.text(x, y, f"{topic} {'. ' * 12}", 10), x + 200, y, str(90 - 11 * n + x // 100), "right")


def numbered_list(sheet):
    for n, topic in enumerate(TOPICS):
        sheet.text(72, 120 + 16 * n, f"{n + 1}.", 10).text(100, 120 + 16 * n, topic, 10)


def form(sheet):
    prompts = [
        ["Name:", "Night shift", "Date:", "4 May"],
        ["Line:", "17", "Order:", "WO-1"],
        ["Site:", "Yard", "Area:", "2"],
    ]
    draw(sheet, 72, 200, prompts, [60, 120, 60, 120], header=0)


def framed_warning(sheet):
    draw(sheet, 72, 200, [["!", "WARNING"], ["Hot", "Let the pump cool\nbefore you open it."]], [40, 300])


def listing(sheet):
    sheet.paragraph(72, 100, PROSE)
    for n, line in enumerate(["speed    = 1200   # rpm", "pressure =   45   # kPa", "delay    =    3   # s"] * 2):
        sheet.text(90, 160 + 12 * n, line, 10, "cour")


def equations(sheet):
    for n in range(4):
        sheet.text(200, 120 + 20 * n, f"y{n}").text(230, 120 + 20 * n, "=").text(255, 120 + 20 * n, f"{n + 2} x + b")
        sheet.text(500, 120 + 20 * n, f"({n + 1})")


def axes(sheet):
    for n in range(6):
        put(sheet.rule(100, 300 - 30 * n, 460, 300 - 30 * n), 95, 303 - 30 * n, str(20 * n), "right")
        sheet.rule(100 + 72 * n, 150, 100 + 72 * n, 300).text(90 + 72 * n, 314, str(2015 + n), 10)


def bar_chart(sheet):
    axes(sheet)
    for n, value in enumerate([35, 80, 52, 95, 20]):
        sheet.box(120 + 72 * n, 300 - 1.5 * value, 150 + 72 * n, 300, fill=(0.2, 0.4, 0.7))
        sheet.text(128 + 72 * n, 296 - 1.5 * value, str(value), 9)


def plot_of_many_paths(sheet):
    axes(sheet)
    shape = sheet.page.new_shape()
    for n in range(3000):
        shape.draw_line((100 + n * 0.12, 225 + 70 * math.sin(n / 90)), (101 + n * 0.12, 228 + 70 * math.sin(n / 80)))
        shape.finish(color=(0.8, 0, 0))
    shape.commit()
    sheet.text(120, 170, "Inlet", 9).text(260, 170, "Outlet", 9).text(120, 290, "Day", 9).text(260, 290, "Night", 9)


def boxes_and_arrows(sheet):
    for n, name in enumerate(["Tank", "Pump", "Filter"]):
        sheet.box(80 + 150 * n, 80, 180 + 150 * n, 120, stroke=(0, 0, 0)).text(110 + 150 * n, 104, name)
        sheet.rule(180 + 150 * n, 100, 230 + 150 * n, 100)


def four_boxes_in_a_ring(sheet):
    for x, y, name in ((80, 200, "Tank"), (260, 200, "Pump"), (80, 270, "Drain"), (260, 270, "Filter")):
        sheet.box(x, y, x + 140, y + 45, stroke=(0, 0, 0)).text(x + 55, y + 26, name)
    sheet.rule(220, 222, 260, 222).rule(220, 292, 260, 292).rule(150, 245, 150, 270).rule(330, 245, 330, 270)


@pytest.mark.parametrize(
    "lookalike",
    [
        *(columns_of_prose, ruled_columns_of_prose, contents, index_with_leaders, numbered_list, form, framed_warning),
        *(listing, equations, bar_chart, plot_of_many_paths, boxes_and_arrows, four_boxes_in_a_ring),
        columns_whose_sections_stand_level,
    ],
)
def test_what_only_looks_like_a_table_is_none(pipeline, lookalike):
    sheet = Sheet()
    lookalike(sheet)
    document = pipeline.parse(sheet, ocr="never")
    assert document.elements
    assert tables_of(document) == []


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("table_x", "prose_x"), [(320, 60), (60, 320)])
def test_a_table_beside_a_column_of_prose_takes_none_of_it(pipeline, rules, table_x, prose_x):
    sheet = Sheet().paragraph(prose_x, 113, f"{PROSE} {CODES} {PROSE}", 220, 10)
    draw(sheet, table_x, 100, SMALL, [90, 55, 65], rules, pad=0.5, right=(1, 2))
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [SMALL]


@pytest.mark.parametrize("rules", RULES)
def test_a_warning_above_a_table_stays_out_of_it(pipeline, rules):
    sheet = Sheet().box(300, 100, 520, 145, fill=(1, 0.9, 0.7), stroke=(0.9, 0.5, 0))
    sheet.text(306, 116, "WARNING", 10, "hebo").text(306, 134, "Shut the supply valve first.", 10)
    draw(sheet.paragraph(60, 112, PROSE, 200, 10), 300, 160, SMALL, [100, 55, 65], rules)
    document = pipeline.parse(sheet)
    assert [rows_of(table) for table in tables_of(document)] == [SMALL]
    assert "warning" in [element.type for element in document.elements]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("between", ["", "Second quarter", "Table 2. Second quarter"])
def test_two_tables_with_the_same_columns_stay_two(pipeline, rules, between):
    sheet = Sheet()
    foot = draw(sheet, 72, 100, SMALL, [100, 70, 70], rules)
    put(sheet, 72, foot + 30, between, font="hebo")
    draw(sheet, 72, foot + (40 if between else 24), SMALL, [100, 70, 70], rules)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [SMALL, SMALL]


def test_two_boxed_tables_side_by_side(pipeline):
    sheet = Sheet()
    for x in (60, 300):
        draw(sheet, x, 100, SMALL, [90, 60, 70])
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [SMALL, SMALL]


@pytest.mark.parametrize("rules", ["outer", "none"])
def test_a_running_header_and_the_rules_of_the_page_are_not_the_tables(pipeline, rules):
    sheet = Sheet().text(72, 50, "Pump manual", 9).text(330, 50, "14", 9).rule(60, 55, 530, 55)
    foot = draw(sheet, 72, 72, SMALL, [120, 100, 80], rules, pad=1)
    sheet.paragraph(72, foot + 30, PROSE).rule(60, 790, 530, 790)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [SMALL]


@pytest.mark.parametrize("seed", range(25))
def test_any_jumble_of_text_and_rules_keeps_every_word_and_gives_whole_grids(pipeline, seed):
    dice, sheet, words = random.Random(seed), Sheet(), []
    for r in range(dice.randint(2, 14)):
        for c in range(6):
            x, y = 60 + 75 * c, 100 + 22 * r
            if dice.random() < 0.75:
                words.append(dice.choice([f"{r}{c}.5", f"Name{r}x{c}", f"part{r}x{c}"]))
                sheet.text(x + dice.choice([4, 4, 4, 30]), y + dice.choice([14, 14, 14, 10]), words[-1], 8)
            if dice.random() < seed % 5 / 4:
                sheet.rule(x, y, x + 75, y)
            if dice.random() < seed // 5 / 4:
                sheet.rule(x, y, x, y + 22)
    document = pipeline.parse(sheet, ocr="never")
    text = " ".join(element.text for element in document.elements)
    assert sorted(text.split()) == sorted(words)
    assert all(None not in row for table in tables_of(document) for row in rows_of(table))


def test_the_labels_of_a_picture_make_no_table_with_the_text_beside_it(pipeline):
    chart = Sheet((260, 200)).box(10, 10, 90, 190, fill=(0.2, 0.4, 0.8))
    sheet, side = Sheet(), ["Shares of", "each plant", "in the year", "before the", "new line", "was built"]
    for row, words in enumerate(side):
        chart.text(110, 40 + 16 * row, f"{12 + 7 * row}%", 10).text(190, 40 + 16 * row, f"{31 + 3 * row}", 10)
        sheet.text(340, 140 + 16 * row, words, 10)
    sheet.picture(60, 100, 320, 300, chart.png()).paragraph(60, 340, PROSE)
    document = pipeline.parse(sheet)
    assert " ".join(side) in [element.text for element in document.elements]


def test_two_tables_with_prose_between_them_stay_two(pipeline):
    sheet = Sheet().rule(72, 60, 520, 60).rule(72, 780, 520, 780)
    foot = draw(sheet, 120, 100, STOCK, [110, 110, 60, 70], "none")
    sheet.paragraph(120, foot + 20, PROSE, 390, 10)
    draw(sheet, 120, foot + 62, STOCK[:4], [110, 110, 60, 70], "none")
    document = pipeline.parse(sheet)
    assert [rows_of(table) for table in tables_of(document)] == [STOCK, STOCK[:4]]
    assert [element.text for element in document.elements if not element.table] == [PROSE]


def test_row_borders_that_are_painted_as_one_outline_make_no_drawing(pipeline):
    rows = [["1.", "Kind of works", "A new water main"], ["2.", "Stage", ""], ["3.", "Purpose", "Supply of the yard"]]
    sheet = Sheet()
    for index, row in enumerate(rows):
        top, edges = 100 + 50 * index, [72, 110, 230, 520]
        outline = sheet.page.new_shape()
        for left, right in [(72, 520), *((a + 0.6, b - 0.6) for a, b in itertools.pairwise(edges))]:
            y0, y1 = (top, top + 50) if (left, right) == (72, 520) else (top + 0.6, top + 49.4)
            outline.draw_polyline([(left, y0), (right - 5, y0), (right, y0), (right, y1), (left, y1), (left, y0)])
        outline.finish(fill=(0, 0, 0), color=None, even_odd=True)
        outline.commit()
        for left, text in zip(edges, row, strict=False):
            sheet.text(left + 6, top + 16, text)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [rows]


def test_panels_of_bullets_are_no_table(pipeline):
    sheet = Sheet()
    for x, name in [(60, "Trees"), (230, "Water"), (400, "Roads")]:
        sheet.text(x, 200, name, 10, "hebo")
        for row in range(4):
            sheet.text(x, 218 + 16 * row, f"● {row + 2} new {name.lower()} schemes", 10)
    assert tables_of(pipeline.parse(sheet)) == []


def test_an_index_whose_entries_wrap_is_no_table(pipeline):
    sheet = Sheet()
    for column, x in enumerate((72, 320)):
        for row, name in enumerate(TOPICS * 2):
            y = 100 + 26 * row + 13 * column
            sheet.text(x, y, f"{name.split()[0].lower()}()", 10).text(x + 110, y, "(pump.Controller", 10)
            sheet.text(x + 20, y + 13, f"method), {40 + 3 * row}", 10)
    assert not [element for element in pipeline.parse(sheet).elements if element.table]

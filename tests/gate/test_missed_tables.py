import pytest
from pdfs import PROSE, Sheet

from pagegate.processors.gate.missed_tables import _has_gutters
from pagegate.processors.gate.view import Run
from pagegate.schemas.geometry import Box

ROWS = [
    (name, f"{17 + 3 * row} to 90", f"{41 - row} m")
    for row, name in enumerate(["Inlet", "Outlet", "Drain", "Vent", "Bypass", "Return", "Spare"])
]


def sheet():
    made = Sheet().paragraph(72, 100, PROSE * 3)
    return made.table(72, 240, [("Line", "Pressure", "Length"), *ROWS], [140, 140, 140], ruled=False)


def test_a_table_that_was_missed_is_not_published_as_paragraphs(pipeline, monkeypatch):
    assert pipeline.parse(sheet()).status == "accepted"
    monkeypatch.setattr("pagegate.processors.layout.find_tables", lambda *arguments: [])
    assert {reason.code for reason in pipeline.parse(sheet()).reasons} == {"unplaced_cell"}


def test_a_figure_may_mend_a_hyphenated_label_but_not_change_a_value(pipeline, monkeypatch):
    chart = Sheet().paragraph(72, 100, PROSE).rule(100, 330, 460, 330)
    for x, value, lines in [(120, 50, ("Manu-", "facturing")), (230, 31, ("Trans-", "port")), (340, 19, ("Other", ""))]:
        chart.box(x, 330 - 2 * value, x + 26, 330, fill=(0.2, 0.4, 0.8)).text(x + 3, 326 - 2 * value, f"{value}%", 9)
        chart.text(x, 343, lines[0], 9).text(x, 354, lines[1], 9)
    document = pipeline.parse(chart)
    assert document.status == "accepted" and "Manufacturing: 50%" in document.elements[1].text
    monkeypatch.setattr("pagegate.processors.layout.crops.figure_text", lambda *arguments: ["Other: 91%"])
    assert {reason.code for reason in pipeline.parse(chart).reasons} == {"text_altered"}


def test_two_rates_with_no_label_are_withheld_but_a_date_is_not(default_pipeline):
    made = Sheet().paragraph(72, 100, PROSE * 6).text(72, 400, "14.50% 11.52%").text(72, 460, "04.01.2027")
    assert [part.reading for part in default_pipeline.parse(made).withheld] == ["14.50% 11.52%"]


@pytest.mark.parametrize(("value", "withheld"), [("491,033 260,622 184", True), ("1 491 033", False)])
def test_a_cell_with_the_amounts_of_several_rows_is_withheld(default_pipeline, value, withheld):
    rows = [("Reserve", "Amount"), ("General", "4,617"), ("Specific", "1,720"), ("Other", value), ("Total", "9,100")]
    document = default_pipeline.parse(Sheet().paragraph(72, 100, PROSE * 6).table(72, 400, rows, [140, 160]))
    assert [(part.scope, part.reading) for part in document.withheld] == [("cell", value)] * withheld


def test_typewritten_words_that_line_up_by_chance_are_no_table():
    def row(gap):
        return [Run("1948", ["1948"], [], Box(x, 0, x + 30, 10), None) for x in range(0, 3 * (30 + gap), 30 + gap)]

    assert _has_gutters(row(gap=20)) and not _has_gutters(row(gap=8))

import pytest
from elements import holding, of_type
from pdfs import CODES, PROSE, Sheet

from pagegate.processors.layout import breaks, headings, margins


@pytest.mark.parametrize("model", [breaks.MODEL, margins.MODEL, headings.MODEL])
def test_each_model_was_trained_on_the_features_that_layout_computes(pipeline, monkeypatch, model):
    seen, log_odds = set(), model.log_odds
    monkeypatch.setattr(model, "log_odds", lambda features: seen.add(tuple(features)) or log_odds(features))
    sheet = Sheet().text(72, 100, "Seals", 14, "hebo").paragraph(72, 125, PROSE).text(290, 800, "7")
    pipeline.parse(sheet.text(72, 200, "Drain the bowl.").text(72, 214, "Lift the cover."))
    assert seen == {tuple(model.stored["features"])}


def test_a_clear_heading_is_surer_than_a_faint_one(pipeline):
    sheet = Sheet().text(72, 120, "1 Seals", 16, "hebo").paragraph(72, 145, PROSE)
    document = pipeline.parse(sheet.text(72, 210, "Spare parts", font="heit").paragraph(72, 228, CODES))
    assert holding(document, "1 Seals").confidence.layout > holding(document, "Spare parts").confidence.layout


def test_a_headline_in_two_colours_is_one_heading(pipeline):
    sheet = Sheet().text(72, 120, "BOARD OF", 24, color=(0.4, 0.4, 0.4)).text(72, 144, "DIRECTORS", 24, color=(1, 0, 0))
    assert of_type(pipeline.parse(sheet.paragraph(72, 180, PROSE)), "heading") == ["BOARD OF DIRECTORS"]


def test_the_title_of_an_example_is_its_caption(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 170, "Example 5.2. Stopping the pump", font="hebo")
    for row in range(20):
        sheet.text(72, 192 + 11 * row, f"pumpctl stop --line={row} --wait --verbose", 9, "cour")
    assert of_type(pipeline.parse(sheet), "caption") == ["Example 5.2. Stopping the pump"]


def test_a_bold_section_over_its_numbered_clauses_is_a_heading(pipeline):
    sheet = Sheet().paragraph(72, 100, f"5.4. {PROSE}").text(200, 160, "6. Terms of the work", font="hebo")
    sheet.paragraph(72, 174, f"6.1. {PROSE}").paragraph(72, 217, f"6.2. {CODES}")
    assert of_type(pipeline.parse(sheet), "heading") == ["6. Terms of the work"]


def test_a_bold_line_of_a_file_format_is_code(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(100, 165, "WRAP.   NO    :  One line per step", font="cobo")
    assert len(of_type(pipeline.parse(sheet.paragraph(72, 185, CODES)), "code")) == 1


def test_a_headline_whose_lines_are_scaled_to_one_width_is_one_heading(pipeline):
    sheet = Sheet().text(72, 120, "SEAGRASS", 36, "hebo").text(72, 146, "IN THE LOWER BAY", 22, "hebo")
    assert of_type(pipeline.parse(sheet.paragraph(72, 190, PROSE)), "heading") == ["SEAGRASS IN THE LOWER BAY"]


def test_a_topic_set_small_over_a_headline_is_no_heading(pipeline):
    sheet = Sheet((720, 405)).text(40, 60, "Pump Service", 14, "hebo")
    sheet.text(40, 92, "Three checks keep a pump running", 24, "hebo").paragraph(40, 140, f"{PROSE} {CODES}", 600)
    headings = [each.text for each in pipeline.parse(sheet).elements if each.type in ("title", "heading")]
    assert headings == ["Three checks keep a pump running"]


def test_a_key_figure_is_no_heading(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 190, "55.5 bn", 24, "hebo").paragraph(72, 215, CODES)
    assert not of_type(pipeline.parse(sheet), "heading")


def test_a_letterhead_over_a_sentence_that_runs_on_is_no_heading(pipeline):
    sheet = Sheet().text(72, 62, "Northern Pumps", 14, "hebo").paragraph(72, 110, f"and then again. {PROSE}")
    assert not of_type(pipeline.parse(sheet), "heading")


def test_a_line_in_brackets_ends_its_heading(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 180, "Spare parts", font="hebo").text(72, 193, "(as of May):")
    assert of_type(pipeline.parse(sheet.paragraph(72, 212, CODES)), "heading") == ["Spare parts (as of May):"]

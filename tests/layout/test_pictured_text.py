from pdfs import PROSE, Sheet


def test_a_label_in_a_pasted_picture_heads_no_section(pipeline):
    picture = Sheet((300, 110)).text(10, 30, "Results by shift", 14, "hebo").paragraph(10, 60, PROSE[:110], 280, 10)
    sheet = Sheet().text(72, 80, "Pump checks", 18, "hebo").paragraph(72, 120, PROSE)
    sheet.picture(62, 190, 362, 300, picture.png()).paragraph(72, 340, f"In short: {PROSE}")
    elements = pipeline.parse(sheet).elements
    assert any("Results by shift" in each.text for each in elements)
    assert elements[-1].heading_path == ["Pump checks"]

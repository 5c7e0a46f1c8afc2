"""How far a warning reaches, and which steps it guards."""

import pytest
from pdfs import PROSE, Sheet

HAZARD = "The housing stays hot for an hour after the pump stops."
ADVICE = "Wear gloves whenever you touch it."


def sign(sheet, x=72, y=160):
    corners = [(x + 20, y), (x + 40, y + 35), (x, y + 35), (x + 20, y)]
    sheet.page.draw_polyline(corners, width=2.5, fill=(1, 0.8, 0), lineJoin=1)
    return sheet.rule(x + 20, y + 11, x + 20, y + 24, 4).rule(x + 20, y + 27, x + 20, y + 31, 4)


def opening():
    return Sheet().paragraph(72, 100, PROSE)


def steps(sheet, y):
    return sheet.text(72, y, "1. Close the valve.").text(72, y + 16, "2. Drain the tank.")


def warnings(document):
    assert document.status == "accepted", document.reasons
    texts = {element.element_id: element.text for element in document.elements}
    return [
        (each.text, [texts[relation.target][:2] for relation in each.relations if relation.type == "applies_to"])
        for each in document.elements
        if each.type == "warning"
    ]


def test_a_hazard_sign_makes_a_warning_of_the_text_beside_it(pipeline):
    sheet = steps(sign(opening()).text(130, 170, HAZARD).text(130, 194, ADVICE), 240)
    assert warnings(pipeline.parse(sheet)) == [(f"{HAZARD}\n{ADVICE}", ["1.", "2."])]


def test_a_plain_triangle_is_no_hazard_sign(pipeline):
    sheet = opening().text(130, 180, HAZARD)
    sheet.page.draw_polyline([(92, 160), (112, 195), (72, 195), (92, 160)], width=2.5)
    assert warnings(pipeline.parse(sheet)) == []


def test_a_warning_with_a_sign_runs_to_the_rule_that_closes_it(pipeline):
    sheet = sign(opening()).rule(130, 150, 520, 150).text(130, 168, "WARNING!", font="hebo").text(130, 182, HAZARD)
    sheet.paragraph(130, 208, PROSE, width=200).text(130, 290, "Proceed as follows:").rule(130, 302, 520, 302)
    assert warnings(pipeline.parse(steps(sheet, 330))) == [(f"WARNING!\n{HAZARD}\n{PROSE}", ["1.", "2."])]


@pytest.mark.parametrize(
    "text, count",
    [
        ("Les gaz d'échappement peuvent provoquer une perte de conscience et la mort.", 1),
        ("Les résultats de cette année sont meilleurs que ceux de la précédente.", 0),
    ],
)
def test_bold_text_with_no_label_is_a_warning_if_it_warns_of_harm(pipeline, text, count):
    assert len(warnings(pipeline.parse(opening().text(72, 170, text, font="hebo")))) == count


def test_a_warning_guards_its_steps_past_prose_and_pages_and_no_other_procedure(pipeline):
    sheet = steps(opening().text(72, 160, f"WARNUNG: {HAZARD}"), 190).text(72, 240, "The tank is now empty.")
    sheet.next_page().text(72, 200, "3. Open the cover.").text(72, 230, "To close it again, do this.")
    assert warnings(pipeline.parse(steps(sheet, 260))) == [(f"WARNUNG: {HAZARD}", ["1.", "2.", "3."])]

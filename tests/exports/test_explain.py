import json

import pytest
from commands import pagegate
from pdfs import CODES, PROSE, Sheet


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    sheet = Sheet().text(60, 100, "1 Seals", 16, "hebo").paragraph(60, 130, PROSE, 220).paragraph(310, 130, CODES, 220)
    sheet.document.set_toc([[1, "Seals", 1]])
    (folder / "manual.pdf").write_bytes(sheet.pdf())
    assert pagegate("parse", folder / "manual.pdf", "--out", folder / "out", "--workers", 1).code == 0
    return folder / "out"


def test_it_shows_the_chosen_proposal_those_that_lost_and_the_level(parsed):
    output = pagegate("explain", parsed, "--text", "seals").output
    assert "chosen 0.97 heading, by bookmarks" in output
    assert "lost" in output and "by typography" in output
    assert "level  1: its bookmark's depth" in output
    assert "Alarm" not in output


def test_it_takes_an_id_and_shows_the_place(parsed):
    elements = json.loads((parsed / "accepted/manual.json").read_text())["elements"]
    output = pagegate("explain", parsed, elements[-1]["element_id"]).output
    assert "under  1 Seals" in output and "column 2" in output


def test_no_match_is_an_error(parsed):
    done = pagegate("explain", parsed, "--page", 9)
    assert done.code == 2 and "No element" in done.errors

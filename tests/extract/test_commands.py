"""Commands, addresses and names come out as a user would type them."""

import pymupdf
import pytest
from elements import searchable
from pdfs import Sheet


def texts(pipeline, sheet):
    return [word.text for word in pipeline.page(sheet, "extract").words]


def test_a_listing_that_is_spread_over_fixed_columns_keeps_its_words(pipeline):
    sheet, x, column = Sheet(), 72, 7.4
    for token in ["deb", "-", "src", " ", "http", "://", "ftp", ".", "example", ".", "org", " ", "-", "v"]:
        padding = len(token) * (column - 6) / (len(token) + 1)
        for index, letter in enumerate(token.strip()):
            sheet.text(x + padding + index * (6 + padding), 100, letter, 10, font="cour")
        x += len(token) * column
    assert texts(pipeline, sheet) == ["deb-src", "http://ftp.example.org", "-v"]


def test_a_thin_space_between_fixed_pitch_words_stays(pipeline):
    sheet = Sheet().text(72, 100, "install", 10, font="cour").text(116.4, 100, "--all", 10, font="cour")
    assert texts(pipeline, sheet) == ["install", "--all"]


def test_a_non_breaking_hyphen_is_the_one_on_the_keyboard(pipeline):
    sheet = Sheet().text(72, 100, "kill#all", font="tiro")
    sheet.document.xref_set_key(sheet.page.get_fonts()[0][0], "Encoding", "<</Differences [35 /uni2011]>>")
    assert texts(pipeline, sheet) == ["kill-all"]


@pytest.mark.parametrize(
    ("overlap", "expected"), [(0, ["pump-toolsV8"]), (1.6, ["pump-tools", "V8"]), (5, ["pump-tools", "V8"])]
)
def test_a_name_that_runs_into_the_next_cell_is_a_word_of_its_own(pipeline, overlap, expected):
    sheet = Sheet().text(72, 100, "pump-tools", 10, font="cour").text(132 - overlap, 100, "V8", 10, font="tiro")
    assert texts(pipeline, sheet) == expected


def wrapped(end, start):
    first = "The fitter who looks after /home and the pumps uses".ljust(52) + end
    return (
        Sheet().text(72, 100, first, 9, font="cour").text(72, 111, f"{start} when the lamp goes out.", 9, font="cour")
    )


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("admin@rt.", "example.org", "admin@rt.example.org"),
        ("admin@example.", "org", "admin@example.org"),
        ("admin@", "example.org", "admin@example.org"),
        ("https:", "//example.org", "https://example.org"),
        ("https://example.", "org/.", "https://example.org/."),
        ("(https://example.org/", "notes)", "(https://example.org/notes)"),
        ("remount /", "home", "remount /home"),
        ("admin@example.org.", "setup.py", "admin@example.org. setup.py"),
        ("admin@example.de.", "Then", "admin@example.de. Then"),
        ("https://example.org/", "daily", "https://example.org/ daily"),
        ("read /", "write", "read / write"),
    ],
)
def test_what_a_line_end_broke_is_made_whole_and_nothing_else(pipeline, end, start, expected):
    assert f"uses {expected} when" in " ".join(searchable(pipeline.parse(wrapped(end, start))))


def test_a_hyphenated_constant_is_made_whole(pipeline):
    sheet = Sheet().text(72, 100, "The owner converts it to PORTABLE_DOCU-").text(72, 113, "MENT_FORMAT on request.")
    assert searchable(pipeline.parse(sheet)) == ["The owner converts it to PORTABLE_DOCUMENT_FORMAT on request."]


def test_a_name_that_runs_into_a_lower_line_of_the_next_cell_is_a_word_of_its_own(pipeline):
    sheet = Sheet().text(72, 100, "pump-tools", 10, font="cour").text(130.4, 106, "V8", 10, font="tiro")
    assert texts(pipeline, sheet) == ["pump-tools", "V8"]


def test_a_link_shows_that_its_address_runs_on(pipeline):
    sheet = wrapped("https://example.org/", "notes")
    for text in ("https://example.org/", "notes"):
        area = sheet.page.search_for(text)[0]
        sheet.page.insert_link({"kind": pymupdf.LINK_URI, "from": area, "uri": "https://example.org/notes"})
    assert "https://example.org/notes when" in " ".join(searchable(pipeline.parse(sheet)))

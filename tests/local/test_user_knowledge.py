"""What a user knows of a file and can tell pagegate: its password, and the pages that matter."""

import json

import pymupdf
import pytest
from commands import pagegate as run
from pdfs import PROSE, Sheet

import pagegate
from pagegate.connectors.passwords import unlocked

SECRET = "hunter-2-öß"


def locked(**options):
    sheet = Sheet().paragraph(72, 100, PROSE)
    return sheet.pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=SECRET, owner_pw="owner", **options)


def numbered(count):
    sheet = Sheet()
    for number in range(1, count + 1):
        sheet = (sheet.next_page() if number > 1 else sheet).paragraph(
            72, 300 + 20 * number, f"Sheet {number}. {PROSE}"
        )
    return sheet.pdf()


def test_a_password_opens_a_file_and_is_stored_nowhere(tmp_path):
    (file := tmp_path / "locked.pdf").write_bytes(locked())
    out = tmp_path / "out"
    assert run("parse", file, "--out", out, "--password", "wrong").code == 3
    result = run("parse", file, "--out", out, "--password", SECRET)
    assert (result.code, (out / "accepted/locked.md").read_text()) == (0, PROSE + "\n")
    assert not (out / "quarantined/locked.json").exists() and SECRET not in result.output + result.errors
    assert not any(b"hunter-2" in path.read_bytes() for path in out.rglob("*") if path.is_file())


@pytest.mark.parametrize(("password", "codes"), [(SECRET, ["extraction_forbidden"]), ("owner", [])])
def test_only_the_owner_lifts_a_ban_on_copying(password, codes):
    data = locked(permissions=pymupdf.PDF_PERM_PRINT)
    assert [reason.code for reason in pagegate.parse(data, password=password).reasons] == codes


def test_the_same_locked_file_is_the_same_version_each_time():
    data = locked()
    assert data != unlocked(data, SECRET) == unlocked(data, SECRET)


def test_a_password_neither_changes_an_open_file_nor_mends_a_cut_one():
    open_file, cut = numbered(1), locked()[:-400]
    assert (unlocked(open_file, SECRET), unlocked(cut, SECRET)) == (open_file, cut)


def test_a_page_range_reads_those_pages_under_their_own_numbers(tmp_path):
    (file := tmp_path / "long.pdf").write_bytes(numbered(7))
    assert run("parse", file, "--out", tmp_path / "out", "--pages", "2-3, 6-").code == 0
    document = json.loads((tmp_path / "out/accepted/long.json").read_bytes())
    assert [(each["page"], each["text"][:7]) for each in document["elements"]] == [
        (n, f"Sheet {n}") for n in (2, 3, 6, 7)
    ]
    assert (document["source"]["page_count"], document["source"]["page_range"], document["withheld"]) == (
        7,
        "2-3,6-",
        [],
    )


def test_a_range_that_names_no_page_says_so(tmp_path):
    assert [reason.code for reason in pagegate.parse(numbered(2), pages="5-9").reasons] == ["pages_out_of_range"]
    (file := tmp_path / "long.pdf").write_bytes(numbered(2))
    result = run("parse", file, "--out", tmp_path / "out", "--pages", "9-5")
    assert result.code == 2 and "--pages" in result.errors

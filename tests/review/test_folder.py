import json
import shutil

import pytest

from pagegate.connectors.results import Result
from pagegate.schemas.base import PagegateError


def listed(output, *options):
    return sorted(row["name"] for row in json.loads(output.quarantine("list", "--json", *options).output))


def test_show_gives_each_reason_with_its_action(output):
    shown = output.quarantine("show", "note").output
    assert "missing_owner: The policy requires an owner" in shown and "Have it sent again with its owner." in shown
    assert listed(output, "--reason", "missing_table") == ["note.pdf"]


def test_an_approval_keeps_who_why_and_the_text_that_it_corrected(output):
    paragraph, table = Result(output.root / "quarantined/memo.json").document.elements
    corrections = ["--correct", f"{paragraph.element_id}=Alarm E418", "--correct", f"{table.table.cells[3].cell_id}=13"]
    assert output.quarantine("approve", "memo.pdf", *corrections, "--actor", "ops", "--note", "seen").exit_code == 0
    document = Result(output.root / "accepted/memo.json").document
    assert (document.status, document.approval.actor, document.approval.note) == ("accepted", "ops", "seen")
    assert [each.original for each in document.approval.corrections] == [paragraph.text, "12"]
    markdown = (output.root / "accepted/memo.md").read_text()
    assert "Alarm E418" in markdown and "13" in markdown and "13" in document.elements[1].text
    assert "memo" not in output.stems("quarantined")
    assert "ops approved it: seen" in output.quarantine("show", "memo").output


def test_a_correction_for_nothing_approves_nothing(output):
    result = output.quarantine("approve", "memo", "--correct", "nothing=x")
    assert (result.exit_code, output.stems("accepted")) == (1, [])
    assert "memo.pdf" in listed(output)


def test_approving_by_reason_leaves_those_with_another(output):
    assert "1 left" in output.quarantine("approve", "--reason", "missing_owner").output
    assert output.stems("quarantined") == ["empty", "note"]
    with pytest.raises(PagegateError, match="nothing was read"):
        output.quarantine("approve", "empty")


def test_a_retry_reads_as_asked_under_the_same_policy(output):
    assert "--policy" in output.run("quarantine", "retry", "note", "--dir", output.root).output
    assert output.quarantine("retry", "note", "--crop", "0,0,1,0.5").exit_code == 3
    assert "E417" not in (output.root / "quarantined/note.md").read_text()
    output.policy.write_text("limits: {min_warnings: 0, max_pages: 5}\n")
    assert output.quarantine("retry", "note").exit_code == 0
    assert "E417" not in (output.root / "accepted/note.md").read_text()
    assert any(b"E417 sounds" in path.read_bytes() for path in (output.root / "artifacts").rglob("document-*.json"))


def test_a_retry_with_an_unknown_engine_names_the_known_ones(output):
    with pytest.raises(PagegateError, match="tesseract"):
        output.quarantine("retry", "note", "--engine", "magic")


@pytest.mark.parametrize("options", [("--crop", "0,0,2,1"), ("--rotate", "45"), ("--lang", "xx")])
def test_a_retry_that_cannot_be_done_is_refused_at_once(output, options):
    assert output.quarantine("retry", "note", *options).exit_code == 2


def test_the_ledger_of_a_folder_is_rebuilt_from_it_wherever_it_is(output, tmp_path):
    output.quarantine("exclude", "empty")
    output.quarantine("approve", "memo")
    output.quarantine("request-original", "note")
    assert output.stems("excluded") == ["empty"]
    before = output.run("status", "--json", "--dir", output.root).output
    assert (
        json.loads(before)["documents"].items()
        >= {"accepted": 1, "excluded": 1, "requested": 1, "quarantined": 1}.items()
    )
    moved = shutil.copytree(output.root, tmp_path / "moved", ignore=shutil.ignore_patterns("ledger.sqlite*"))
    output.run("ledger", "rebuild", "--dir", moved)
    assert output.run("status", "--json", "--dir", moved).output == before


def test_a_result_that_is_parsed_again_is_counted_once(output, tmp_path):
    assert len(listed(output)) == 4
    output.run("parse", tmp_path / "in", "--out", output.root, "--workers", 1)
    assert listed(output) == ["empty.pdf"]
    assert json.loads(output.run("status", "--json", "--dir", output.root).output)["sources"][0]["documents"] == 4

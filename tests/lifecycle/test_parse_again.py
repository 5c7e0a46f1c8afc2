"""Running `parse` into a folder that holds results, and working that folder from the command line."""

import json
import subprocess
import sys

import pytest
from pdfs import PROSE, Sheet
from runtimes import pdf
from typer.testing import CliRunner

from pagegate.cli.app import app


class Work:
    def __init__(self, folder):
        self.inputs, self.out, self.policy = folder / "in", folder / "out", folder / "policy.yaml"
        self.inputs.mkdir()
        self.policy.write_text("limits: {max_withheld: 0.7}\n")
        for name in ("first", "gaps", "poor"):
            (self.inputs / f"{name}.pdf").write_bytes(pdf(name))

    def run(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def parse(self, *options):
        given = "--out", self.out, "--ocr", "never", "--workers", 1, "--policy", self.policy
        return self.run("parse", self.inputs, *given, *options)

    def quarantine(self, *arguments):
        return self.run("quarantine", *arguments, "--dir", self.out, "--policy", self.policy)

    def results(self):
        return {f"{path.parent.name}/{path.stem}": path.stat().st_mtime_ns for path in self.out.glob("*/*.json")}


@pytest.fixture
def work(tmp_path):
    (work := Work(tmp_path)).parse()
    return work


def test_only_what_has_changed_is_read_again(work):
    before = work.results()
    (work.inputs / "first.pdf").write_bytes(pdf("second"))
    (work.inputs / "poor.pdf").touch()
    again = work.parse()
    assert again.exit_code == 3 and "2 files unchanged" in again.output and "2 accepted, 1 quarantined" in again.output
    assert [name for name, time in work.results().items() if time != before[name]] == ["accepted/first"]
    assert "unchanged" not in work.parse("--force").output
    assert "unchanged" not in work.parse("--owner", "service").output
    assert len(list((work.out / "artifacts").rglob("document-*.json"))) == 3


def test_a_deleted_result_leaves_the_lists_and_is_written_again(work):
    assert "poor.pdf" in work.quarantine("list").output
    (work.out / "quarantined/poor.json").unlink()
    assert "poor.pdf" not in work.quarantine("list").output
    assert "3 files unchanged" in work.parse().output
    assert "poor.pdf" in work.quarantine("list").output


def test_decisions_outlast_parsing_again(work):
    work.quarantine("exclude", "first")
    work.quarantine("approve", "poor")
    again = work.parse("--force")
    assert "first.pdf: not published, since an operator has excluded" in again.output
    assert sorted(work.results()) == ["accepted/gaps", "accepted/poor", "excluded/first"]
    assert work.quarantine("restore", "first").exit_code == 0
    assert (work.parse().exit_code, "accepted/first" in work.results()) == (0, True)


def test_parts_are_listed_and_settled_from_the_command_line(work):
    assert "2 withheld parts" in work.quarantine("list").output
    red, blue = (each["withheld_id"] for each in json.loads(work.quarantine("parts", "gaps", "--json").output))
    assert work.quarantine("settle", "gaps", "--correct", f"{red}=The red valve.", "--keep", blue).exit_code == 0
    assert (work.out / "accepted/gaps.md").read_text().endswith("The red valve.\n\n[withheld]\n")
    assert "0 parts" in work.quarantine("parts").output
    late = work.quarantine("settle", "gaps", "--correct", f"{red}=Pink.")
    assert late.exit_code == 1 and "settled a withheld part first" in late.output
    assert work.quarantine("undo", "gaps").exit_code == 0
    assert "2 parts" in work.quarantine("parts").output


def test_a_retry_by_reason_takes_the_documents_that_withhold_a_part_for_it(work):
    part, _ = json.loads(work.quarantine("parts", "gaps", "--json").output)
    retried = work.quarantine("retry", "--reason", part["code"]).output.splitlines()
    assert retried == ["poor.pdf: Quarantined: inked_but_empty.", "gaps.pdf: Accepted."]


def test_a_purge_leaves_nothing_in_the_folder(work):
    work.quarantine("request-original", "poor", "--note", "Ask Mallory.")
    assert work.run("withdraw", work.inputs / "poor.pdf", "--purge", "--dir", work.out).exit_code == 0
    stored = b"".join(path.read_bytes() for path in work.out.rglob("*") if path.is_file())
    assert not any(secret in stored for secret in (b"Mallory", b"poor.pdf", b"Issue poor"))
    assert "poor.pdf: not published, since it has been withdrawn" in work.parse().output
    assert "1 quarantined" in work.parse("--force").output


def test_two_runs_at_once_overwrite_nothing(tmp_path):
    runs = []
    for side in ("north", "south"):
        (tmp_path / side).mkdir()
        for number in range(30):
            (tmp_path / side / f"{number}.pdf").write_bytes(
                Sheet().paragraph(72, 90, f"{side} {number}. {PROSE}").pdf()
            )
    for side in ("north", "south"):
        command = [
            sys.executable,
            "-m",
            "pagegate",
            "parse",
            tmp_path / side,
            "--out",
            tmp_path / "out",
            "--workers",
            "1",
        ]
        runs.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    assert [run.wait() for run in runs] == [0, 0]
    assert len({path.read_text().partition(".")[0] for path in (tmp_path / "out/accepted").glob("*.md")}) == 60

"""`pagegate parse`, as a user runs it."""

import json
import os
import subprocess
import sys

from pdfs import CODES, PROSE, Sheet


def parse(*arguments, **environment):
    command = [sys.executable, "-m", "pagegate", "parse", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def save(path, text=PROSE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(Sheet().paragraph(72, 100, text).pdf())
    return path


def listing(out):
    return sorted(str(path.relative_to(out)) for path in out.glob("[aq][cu]*/*"))


def test_a_folder_is_walked_and_each_verdict_is_written(tmp_path):
    save(tmp_path / "deep/er/Good.v2.PDF")
    (tmp_path / "bad.pdf").write_bytes(b"")
    (tmp_path / "notes.dwg").write_text("not a document")
    for _ in range(2):  # The results lie among the inputs, and are not taken for inputs the second time.
        done = parse(tmp_path, "--out", tmp_path / "out")
        assert done.returncode == 3
        assert "1 accepted, 1 quarantined, 1 other file skipped" in done.stdout
    assert "bad.pdf: empty_file" in done.stdout
    names = ["accepted/Good.v2.json", "accepted/Good.v2.md", "quarantined/bad.json", "quarantined/bad.md"]
    assert listing(tmp_path / "out") == names
    assert (tmp_path / "out/accepted/Good.v2.md").read_text().strip() == PROSE


def test_inputs_with_one_stem_never_overwrite_each_other(tmp_path):
    files = [save(tmp_path / name / "report.pdf", f"{PROSE} {name}") for name in ("north", "south", "east")]
    assert parse(*files[:2], "--out", tmp_path / "out").returncode == 0
    assert parse(files[2], files[1], "--out", tmp_path / "out").returncode == 0
    ends = [path.read_text().split()[-1] for path in (tmp_path / "out/accepted").glob("*.md")]
    assert sorted(ends) == ["east", "north", "south"]


def test_a_pdf_keeps_its_stem_beside_a_file_of_another_type(tmp_path):
    save(tmp_path / "in" / "a.pdf").with_suffix(".md").write_text("Notes on the pump.")
    assert parse(tmp_path / "in", "--out", tmp_path / "out").returncode == 0
    assert json.loads((tmp_path / "out/accepted/a.json").read_text())["source"]["name"] == "a.pdf"


def test_a_new_verdict_replaces_the_old_one(tmp_path):
    file = save(tmp_path / "a.pdf")
    parse(file, "--out", tmp_path / "out")
    file.write_bytes(b"<html>")
    parse(file, "--out", tmp_path / "out")
    assert listing(tmp_path / "out") == ["quarantined/a.json", "quarantined/a.md"]


def test_the_same_bytes_give_the_same_elements_wherever_they_lie(tmp_path):
    data = Sheet().paragraph(72, 100, PROSE).next_page().paragraph(72, 100, CODES).pdf()
    odd_name = os.fsdecode(b"caf\xe9 \x1b[2J.pdf")
    for name in ("plain.pdf", odd_name):
        (tmp_path / name).write_bytes(data)
    assert parse(tmp_path, "--out", tmp_path / "out", "--workers", 2).returncode == 0
    one, other = (json.loads(path.read_bytes())["elements"] for path in (tmp_path / "out/accepted").glob("*.json"))
    assert one == other
    assert [element["page"] for element in one] == [1, 2]


def test_mistakes_are_named_without_a_traceback(tmp_path):
    file = save(tmp_path / "a.pdf")
    for done, named in (
        (parse(tmp_path / "missing.pdf", "--out", tmp_path / "out"), "missing.pdf does not exist"),
        (parse(file, "--out", file / "under"), "a.pdf/under"),
        (parse(file, "--out", tmp_path / "out", PAGEGATE_PAGE_SECONDS="soon"), "PAGEGATE_PAGE_SECONDS"),
    ):
        assert (done.returncode, named in done.stderr, "Traceback" in done.stderr) == (2, True, False)

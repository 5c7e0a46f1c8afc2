import csv
import importlib.util
import json
import shutil
import subprocess
import sys

import numpy as np
import pymupdf
import pytest
from commands import pagegate
from pdfs import PROSE, Sheet

from pagegate.connectors.conda import cache_folder

ROWS = [["Pump", "Limit"], ["P-1", "5 bar"], ["Насос", "7 bar"]]


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    sheet = Sheet().text(72, 80, "Limits", 18, "hebo").paragraph(72, 120, PROSE).table(72, 200, ROWS, (100, 100))
    (folder / "manual.pdf").write_bytes(sheet.pdf())
    turned = pymupdf.open(stream=sheet.pdf())
    turned[0].set_rotation(90)
    turned.save(folder / "turned.pdf")
    (folder / "empty.pdf").touch()
    assert pagegate("parse", folder, "--out", folder / "out", "--workers", 1).code == 3
    return folder / "out"


@pytest.fixture
def layoutparser(monkeypatch):
    """Installed without its dependencies, one of which, opencv-python, would overwrite our headless OpenCV."""
    monkeypatch.syspath_prepend(target := cache_folder() / "layoutparser")
    if importlib.util.find_spec("layoutparser") is None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
        subprocess.run([*pip, "layoutparser==0.3.4"], check=True)
        importlib.invalidate_caches()
    return importlib.import_module("layoutparser")


def test_layoutparser_loads_its_export(parsed, tmp_path, layoutparser):
    assert pagegate("export", parsed, "--format", "layoutparser", "--out", tmp_path).code == 0
    layout = layoutparser.load_json(str(tmp_path / "manual.page-1.layout.json"))
    heading, paragraph, grid = layout
    assert (layout.page_data["width"], layout.page_data["height"]) == (595, 842)
    assert (heading.text, heading.next, paragraph.text, grid.type) == ("Limits", paragraph.id, PROSE, "table")
    assert grid.coordinates == pytest.approx((72, 200, 272, 260), abs=2)


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [
        ("markdown", ".md"),
        ("html", ".html"),
        ("rows", ".rows.jsonl"),
        ("csv", ".rows.csv"),
        ("chunks", ".chunks.jsonl"),
    ],
)
def test_a_folder_is_exported_without_its_quarantine(parsed, tmp_path, kind, suffix):
    done = pagegate("export", parsed, "--format", kind, "--out", tmp_path)
    assert "Left out 1 quarantined document" in done.errors
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"manual{suffix}", f"turned{suffix}"]
    assert "Насос" in (tmp_path / f"manual{suffix}").read_text("utf-8")


def test_overlays_are_drawn_for_each_page(parsed, tmp_path):
    assert pagegate("export", parsed, "--format", "overlay", "--out", tmp_path).code == 0
    upright, turned = (pymupdf.Pixmap(tmp_path / f"{stem}.page-1.png") for stem in ("manual", "turned"))
    assert (upright.height > upright.width, turned.height > turned.width) == (True, False)


def test_csv_on_standard_output_has_one_header(parsed):
    lines = list(csv.DictReader(pagegate("export", parsed, "--format", "csv").output.splitlines()))
    assert {line["row_header"] for line in lines} == {"Pump"}
    assert [(line["row_label"], line["column_label"], line["value"]) for line in lines] == [
        ("P-1", "Limit", "5 bar"),
        ("Насос", "Limit", "7 bar"),
    ] * 2


def marked(path):
    """The box, in points, around all that is not grey."""
    pixmap = pymupdf.Pixmap(path)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    rows, columns = np.nonzero(np.ptp(pixels, axis=2) > 10)
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize(("stem", "area"), [("manual", (72, 220, 272, 260)), ("turned", (582, 72, 622, 272))])
def test_cite_marks_a_chunk_and_a_cell_where_they_are_printed(parsed, tmp_path, stem, area):
    result = parsed / "accepted" / f"{stem}.json"
    small = "--max-characters", 50
    row = json.loads(pagegate("export", result, "--format", "chunks", *small).output.splitlines()[-1])
    assert pagegate("cite", parsed, row["chunk_id"], *small, "--out", tmp_path / "row.png", "--dpi", 72).code == 0
    assert pagegate("cite", result, row["cell_ids"][-1], "--out", tmp_path / "cell.png", "--dpi", 72).code == 0
    assert marked(tmp_path / "row.png") == pytest.approx(area, abs=6)
    half = (172, 240, 272, 260) if stem == "manual" else (582, 172, 602, 272)
    assert marked(tmp_path / "cell.png") == pytest.approx(half, abs=6)


def test_a_result_that_has_left_its_folder_needs_the_same_original(parsed, tmp_path):
    result = shutil.copy(parsed / "accepted/manual.json", tmp_path)
    cite = "cite", result, json.loads((tmp_path / "manual.json").read_bytes())["elements"][0]["element_id"]
    cite += "--out", tmp_path / "cited.png"
    assert "use --original" in pagegate(*cite).errors
    assert "SHA-256 differs" in pagegate(*cite, "--original", parsed.parent / "turned.pdf").errors
    assert pagegate(*cite, "--original", parsed.parent / "manual.pdf").code == 0


def test_mistakes_are_named(parsed):
    for arguments, message in [
        (("export", parsed.parent / "manual.pdf", "--format", "rows"), "is not a canonical document"),
        (("export", parsed.parent, "--format", "rows"), "holds no results"),
        (("export", parsed, "--format", "html"), "name a folder with --out"),
        (("cite", parsed, "nothing"), "has the ID nothing"),
    ]:
        done = pagegate(*arguments)
        assert (done.code, message in done.errors) == (2, True)


def test_cite_names_the_range_of_a_chunk_in_a_file_without_pages(tmp_path):
    (tmp_path / "pumps.csv").write_text("Pump,Limit\n" + "".join(f"P-{n},{n} bar\n" for n in range(60)))
    assert pagegate("parse", tmp_path / "pumps.csv", "--out", tmp_path / "out", "--workers", 1).code == 0
    last = json.loads(pagegate("export", tmp_path / "out", "--format", "chunks").output.splitlines()[-1])
    cells = f"A{62 - len(last['cell_ids']) // 2}:B61"
    assert [locator["range"] for locator in last["locators"]] == [cells] != ["A2:B61"]
    assert cells in pagegate("cite", tmp_path / "out", last["chunk_id"], "--out", tmp_path / "rows.png").output
    assert marked(tmp_path / "rows.png")

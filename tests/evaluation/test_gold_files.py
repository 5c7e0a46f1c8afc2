import numpy as np
import pymupdf
import pytest
from commands import pagegate
from pdfs import PROSE, Sheet

from pagegate.evaluation.generated import generate
from pagegate.evaluation.generated.strata import STRATA
from pagegate.evaluation.gold import load_gold
from pagegate.evaluation.templates import write_template
from pagegate.schemas.base import PagegateError

CSV = 'Pump,Flow,<\n^,Min,Max\n펌프,"1,5",9\n'
ROWS = [["Pump", "Flow"], ["Min", "Max"], ["펌프", "1,5", "9"]]


def load(folder, table=CSV, more=""):
    (folder / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    (folder / "a.gold.yaml").write_text(f"file: a.pdf\ntables:\n  - {{csv: t.csv, header_rows: 2}}\n{more}", "utf-8")
    return load_gold(folder)["a"]


@pytest.mark.parametrize(
    "table",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        "Pump;Flow;<\n^;Min;Max\n펌프;1,5;9",
        "sep=;\nPump;Flow;<\n^;Min;Max\n펌프;1,5;9",
        "Pump\tFlow\t<\n^\tMin\tMax\n펌프\t1,5\t9\n",
        '\n,,,,\n,Pump, Flow ,<,\n,^,Min,Max,\n\n,펌프, "1,5",9,\n,,,,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, table):
    (grid,) = load(tmp_path, table).grids.values()
    assert [[cell.text for cell in row] for row in grid.rows] == ROWS
    assert [(cell.row_span, cell.col_span) for cell in grid.rows[0]] == [(2, 1), (1, 2)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CSV.encode("cp949"), "not UTF-8"),
        (CSV.encode("utf-16"), "not UTF-8"),
        ("Limits,,\n" + CSV, "line 1: 'Limits' stands alone"),
        (CSV.replace('"', ""), "3 of 4 fields"),
        ("<,a\nb,c\nd,e\n", "row 1, column 1: < points out of the table"),
        ("a,<\n^,b\nc,d\n", "not a rectangle"),
        ("a;b,c\nd;e,f\ng;h,i\n", "Give its `delimiter`"),
        ("", "is empty"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, table, message):
    with pytest.raises(PagegateError, match=message):
        load(tmp_path, table)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("heading: [A]", "line 4, heading: there is no such key here. Did you mean headings"),
        ("questions:\n  - {ask: a, answer: b, page: 1, box: [72, 90, 200, 20]}", "line 5.*fractions of the page"),
        ("pages: 2\nquestions:\n  - {ask: a, answer: b, page: 3}", "page 3 is named, but `pages` is 2"),
        ("phrases:\n  - Note: keep dry", "line 5.*quotes"),
    ],
)
def test_a_mistake_in_gold_is_named_with_its_place(tmp_path, more, message):
    with pytest.raises(PagegateError, match=message):
        load(tmp_path, more=more)


def test_text_that_yaml_would_take_for_a_number_or_a_switch_stays_as_printed(tmp_path):
    assert load(tmp_path, more="headings: [1.10, NO, 007]").content.headings == ["1.10", "NO", "007"]


def test_a_template_is_blank_and_never_replaces_gold(tmp_path):
    data = Sheet().paragraph(72, 100, PROSE).next_page().pdf()
    path = write_template(tmp_path, "../manual: 1.pdf", data, "plant", ["scans"], 50)
    (gold,) = load_gold(tmp_path).values()
    assert (path.parent, gold.blank, gold.strata, gold.document.read_bytes()) == (tmp_path, True, ["scans"], data)
    assert "night shift" not in path.read_text()
    assert sorted(picture.name for picture in tmp_path.glob("*.pages/*")) == ["1.png", "2.png"]
    path.write_text(keyed := path.read_text().replace("\npages:", "\npages: 2"))
    assert write_template(tmp_path, "../manual: 1.pdf", data, "plant", [], 50) is None
    assert write_template(tmp_path, "../manual: 1.pdf", b"another file", "plant", [], 50) not in (None, path)
    assert path.read_text() == keyed


def test_the_pictures_of_a_template_are_not_taken_as_documents(tmp_path):
    write_template(tmp_path, "manual.pdf", Sheet().paragraph(72, 100, PROSE).pdf(), "plant", [], 50)
    code, _, errors = pagegate("gold", "template", *tmp_path.glob("*.pages"), "--out", tmp_path / "more")
    assert code == 2 and "No PDF or picture was found" in errors


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    list(generate(folder, 6))
    return load_gold(folder)


def test_generated_gold_is_what_stands_in_its_boxes(generated):
    assert {stratum for gold in generated.values() for stratum in gold.strata} == set(STRATA)
    for gold in (gold for name, gold in generated.items() if not name.startswith(("broken", "must"))):
        pages = pymupdf.open(gold.document)
        words = [page.get_text("words") for page in pages]
        for element in gold.content.elements if any(words) else ():
            printed = ""
            for place in element.places:
                (x, y, across, down), (_, _, width, height) = place.box, pages[place.page - 1].rect
                box = pymupdf.Rect(x * width, y * height, (x + across) * width, (y + down) * height)
                printed += "".join(w[4] for w in words[place.page - 1] if ((w[0] + w[2]) / 2, (w[1] + w[3]) / 2) in box)
            keyed = gold.text(element).translate(str.maketrans("¹²³⁴", "1234", " \n"))
            header = "".join(cell.text for cell in gold.grids[element.table.csv].rows[0]) if element.table else ""
            repeated = keyed + header * len(element.continues)
            assert sorted(printed.replace("•", "")) in (sorted(keyed), sorted(repeated)), (gold.path.name, element.text)


def test_the_boxes_of_a_turned_scan_move_with_its_ink(generated):
    for gold in (gold for name, gold in generated.items() if name.startswith("noisy")):
        pixmap = pymupdf.open(gold.document)[0].get_pixmap(dpi=100, colorspace=pymupdf.csGRAY)
        ink = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width) < 140
        whole = ink.sum()
        for place in (place for element in gold.content.elements for place in element.places if place.page == 1):
            x, y, across, down = np.array(place.box) * np.tile(ink.shape[::-1], 2)
            ink[int(y) : int(y + down) + 2, int(x) : int(x + across) + 2] = False
        assert ink.sum() < 0.02 * whole


def test_the_same_seed_gives_the_same_gold_and_another_gives_other(generated, tmp_path):
    for seed in (1, 2):
        list(generate(tmp_path / str(seed), 1, seed, ["merged-headers"]))
    same, other = (load_gold(tmp_path / name)["merged-headers-1"].checksum for name in "12")
    assert generated["merged-headers-1"].checksum == same != other

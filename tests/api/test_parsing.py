import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from pdfs import PROSE, Sheet

import pagegate


def pdf(title):
    return Sheet().text(72, 90, title, 18, "hebo").paragraph(72, 130, PROSE).pdf()


def text_of(document):
    return " ".join(element.text for element in document.elements)


def children():
    return {child.pid for child in psutil.Process().children()}


@pytest.fixture
def manual(tmp_path):
    (tmp_path / "manual.pdf").write_bytes(pdf("Pump checks"))
    return tmp_path / "manual.pdf"


def test_a_path_and_its_bytes_give_the_same_document(manual):
    by_path = pagegate.parse(str(manual), workers=1, metadata=pagegate.Metadata(access=["staff"]))
    by_bytes = pagegate.parse(manual.read_bytes(), name="manual.pdf", document_id=by_path.document_id, workers=1)
    assert (by_path.status, by_path.metadata.access) == ("accepted", ["staff"])
    assert "Pump checks" in pagegate.to_markdown(by_path)
    assert (by_bytes.source.name, by_bytes.elements) == ("manual.pdf", by_path.elements)


def test_a_bad_file_is_a_verdict_and_a_missing_one_is_an_error(tmp_path):
    document = pagegate.parse(b"", workers=1)
    assert (document.status, [reason.code for reason in document.reasons]) == ("quarantined", ["empty_file"])
    with pytest.raises(pagegate.PagegateError, match="does not exist"):
        pagegate.parse(tmp_path / "absent.pdf", workers=2)


def test_calls_in_a_row_share_one_process(manual):
    pagegate.parse(manual, workers=1)
    warm = children()
    assert "Valve checks" in text_of(pagegate.parse(pdf("Valve checks"), workers=1))
    assert warm and children() == warm


def test_an_abandoned_parse_all_does_not_affect_later_calls(tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.PDF").write_bytes(pdf(f"Sheet {number}"))
    first = pagegate.parse_all(tmp_path, workers=1)
    next(first)
    first.close()
    names = sorted(document.source.name for document in pagegate.parse_all([tmp_path], workers=1))
    assert names == ["0.PDF", "1.PDF", "2.PDF"]


def test_threads_get_their_own_documents_and_leave_no_process():
    before, titles = children(), [f"Report {letter}" for letter in "ABCD"]
    with ThreadPoolExecutor(2) as threads:
        documents = list(threads.map(lambda data: pagegate.parse(data, workers=1), [pdf(title) for title in titles]))
    assert [document.elements[0].text for document in documents] == titles
    assert children() <= before


def test_a_script_needs_no_main_guard_and_leaves_only_what_it_asked_for(manual, tmp_path):
    (tmp_path / "temporary").mkdir()
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, pagegate\n"
        "print('pydantic' in sys.modules)\n"
        "print(pagegate.parse('manual.pdf', artifacts='kept').source.blob.key)\n"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    eager, key = done.stdout.split()
    assert (eager, done.stderr) == ("False", "")
    assert (tmp_path / "kept" / key).read_bytes() == manual.read_bytes()
    assert not list((tmp_path / "temporary").iterdir())

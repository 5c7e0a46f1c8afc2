import pickle

from office import worksheet, xlsx
from pdfs import PROSE, Sheet

from pagegate.processors import reconcile
from pagegate.schemas import long_json
from pagegate.schemas.document import Document
from pagegate.schemas.options import Metadata
from pagegate.streams import spool


def manual():
    return Sheet().paragraph(72, 100, PROSE).table(72, 200, [["Part", "Count"], ['"cells":[]', "2"]], [120, 80])


def test_a_long_document_is_written_and_read_in_pieces_to_the_same(pipeline, monkeypatch):
    document = pipeline.parse(manual(), Metadata(labels={"pages": "[]", "note": '"elements":[]'}))
    monkeypatch.setattr(long_json, "LONG", 0)
    monkeypatch.setattr(long_json, "BATCH", 3)
    assert document.encode() == document.model_dump_json().encode()
    assert Document.decode(document.encode()) == document


def test_a_long_sheet_is_read_in_pieces_to_the_same(pipeline, monkeypatch):
    document = pipeline.parse(xlsx({"Parts": worksheet([["Part", "Count"], *[["Seal", n] for n in range(5)]])}))
    monkeypatch.setattr(long_json, "LONG", 0)
    monkeypatch.setattr(long_json, "BATCH", 5)
    assert document.elements[-1].table.rows == 6 and document.encode() == document.model_dump_json().encode()
    assert Document.decode(document.model_dump_json(indent=2)) == document


def test_words_that_are_kept_in_a_file_give_the_same_elements(pipeline, monkeypatch):
    usual = pipeline.parse(sheet := manual())
    monkeypatch.setattr(reconcile, "LONG_DOCUMENT", 0)
    assert pipeline.parse(sheet).elements == usual.elements


def test_pages_past_the_spools_memory_come_back_from_its_file_in_order(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 5)
    pages = spool.PageSpool()
    for number, content in ((2, b"two"), (3, b"three"), (1, b"one")):
        pages.add(number, content)
    assert b"three" not in (sent := pickle.dumps(pages))
    assert list(pickle.loads(sent)) == [(1, b"one"), (2, b"two"), (3, b"three")]
    pages.close()

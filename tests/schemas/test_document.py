from pdfs import PROSE, Sheet

from pagegate.schemas import document as schema
from pagegate.schemas.options import Metadata


def test_a_long_document_is_decoded_piece_by_piece_to_the_same(pipeline, monkeypatch):
    sheet = Sheet().paragraph(72, 100, PROSE).table(72, 200, [["Part", "Count"], ["Seal", "2"]], [120, 80])
    document = pipeline.parse(sheet, Metadata(labels={"trace": "on", "text_spans": "none"}))
    monkeypatch.setattr(schema, "LONG_JSON", 0)
    assert schema.Document.decode(document.model_dump_json().encode()) == document

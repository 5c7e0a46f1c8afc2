import io
import json
from zipfile import ZIP_STORED

from commands import pagegate
from office import archive, docx, mail, paragraph, worksheet, xlsx
from PIL import Image

from pagegate import parse_all, to_chunks
from pagegate.exports.html import to_html
from pagegate.exports.layoutparser import to_layoutparser
from pagegate.exports.rows import to_rows
from pagegate.schemas.document import Document
from pagegate.schemas.options import Metadata

STOCK = xlsx({"Stock": worksheet([["Part", "Count"], ["Seal", 2], ["Bolt", 8]])})
MEMBERS = {"steps.docx": docx(paragraph("Close the inlet.")), "mail/letter.eml": mail("See it.", {"stock.xlsx": STOCK})}


def test_a_share_is_read_cited_and_kept_up_to_date(tmp_path):
    share, out = tmp_path / "share", tmp_path / "out"
    share.mkdir()
    (share / "pack.zip").write_bytes(archive(MEMBERS | {"empty.txt": b"", "tool.exe": b"MZ"}))
    (share / "plan.dwg").write_bytes(b"AC")

    code, output, errors = pagegate("parse", share, "--out", out, "--access", "staff", "--workers", 1)
    assert code == 3 and "4 accepted, 1 quarantined, 2 other files skipped" in output
    assert "skipped plan.dwg" in errors and "skipped pack.zip/tool.exe" in errors
    stock = Document.decode((out / "accepted/stock.json").read_bytes())
    assert (stock.parent.name, stock.metadata.access) == ("mail/letter.eml", ["staff"])

    cell = stock.elements[1].table.cells[-1].cell_id
    for identifier, place in ((cell, "sheet Stock, B3:"), (to_chunks(stock)[0].chunk_id, "sheet Stock, A")):
        code, output, _ = pagegate("cite", out, identifier, "--out", tmp_path / "cited.png")
        assert code == 0 and f"stock.xlsx, {place}" in output
        assert Image.open(tmp_path / "cited.png").convert("L").getextrema()[0] < 100

    (share / "pack.zip").write_bytes(archive({"steps.docx": docx(paragraph("Open the inlet."))}))
    assert pagegate("parse", share, "--out", out, "--access", "staff", "--workers", 1).code == 0
    assert sorted(path.name for path in out.glob("[aq]*ed/*.json")) == ["pack.json", "steps.json"]
    assert json.loads((out / "accepted/steps.json").read_bytes())["elements"][0]["text"] == "Open the inlet."


def test_approving_an_archive_with_a_corrupt_member_has_the_others_read(tmp_path):
    data = archive({"bad.txt": "Some noise.", "good.txt": "Close the inlet."}, ZIP_STORED).replace(b"noise", b"noize")
    (tmp_path / "pack.zip").write_bytes(data)
    out = tmp_path / "out"
    assert pagegate("parse", tmp_path / "pack.zip", "--out", out, "--workers", 1).code == 3
    pack = json.loads((out / "quarantined/pack.json").read_bytes())
    assert pagegate("quarantine", "approve", pack["document_id"], "--dir", out).code == 0
    assert (out / "accepted/good.md").read_text() == "Close the inlet.\n"


def test_parse_all_reads_the_children_and_every_export_names_the_place():
    found = {
        each.source.name: each
        for each in parse_all(io.BytesIO(archive(MEMBERS)), metadata=Metadata(owner="stores"), workers=1)
    }
    assert set(found) == {"document", *MEMBERS, "stock.xlsx"}
    stock = found["stock.xlsx"]
    assert (stock.status, stock.metadata.owner) == ("accepted", "stores")
    assert [(row.locator.sheet, row.values[0].address) for row in to_rows(stock)] == [("Stock", "B2"), ("Stock", "B3")]
    assert 'data-place="sheet Stock, A1:B3"' in to_html(stock) and to_layoutparser(stock) == {}
    assert (to_chunks(stock)[0].pages, to_chunks(stock)[0].locators[-1].sheet) == ([], "Stock")

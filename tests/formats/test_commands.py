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


def test_a_folder_of_mixed_formats_is_read_cited_and_kept_up_to_date(tmp_path):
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


def test_a_locked_or_corrupt_member_is_quarantined_alone_until_a_sound_one_comes(tmp_path):
    pack, out = tmp_path / "pack.zip", tmp_path / "out"
    files = {"locked.txt": "Open the vent.", "corrupt.txt": "Some noise.", "good.txt": "Close the inlet."}
    data = bytearray(archive(files, ZIP_STORED).replace(b"noise", b"noize"))
    data[data.index(b"PK\x01\x02") + 8] |= 1  # the first member's flag for encryption

    def quarantined():
        found = (Document.decode(path.read_bytes()) for path in out.glob("quarantined/*.json"))
        return {each.source.name: [reason.code for reason in each.reasons] for each in found}

    pack.write_bytes(data)
    assert pagegate("parse", pack, "--out", out, "--workers", 1).code == 3
    assert (out / "accepted/good.md").read_text() == "Close the inlet.\n"
    assert quarantined() == {"locked.txt": ["encrypted"], "corrupt.txt": ["damaged_file"]}
    pagegate("quarantine", "retry", "locked.txt", "--dir", out)
    assert quarantined()["locked.txt"] == ["encrypted"]

    pack.write_bytes(archive(files))
    assert pagegate("parse", pack, "--out", out, "--workers", 1).code == 0
    assert (out / "accepted/locked.md").read_text() == "Open the vent.\n" and not quarantined()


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

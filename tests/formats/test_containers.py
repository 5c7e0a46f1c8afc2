import email
import zipfile

import pymupdf
import pytest
from office import archive, codes, docx, mail, paragraph, read, texts, worksheet, xlsx
from pdfs import Sheet
from runtimes import ID, Stream

from pagegate.schemas.policy import Policy

PROSE = "The operator records the inlet pressure and listens for bearing noise at the start of every shift."


def children(pipeline, document):
    return {child.name: pipeline.context.store.get(child.blob) for child in document.children}


def test_an_archive_lists_its_members_and_names_those_that_it_skips(pipeline):
    files = {"a/b.txt": b"One", "../../c.MD": b"Two", "tool.exe": b"MZ", "__MACOSX/a/._b.txt": b"x", "empty/": b""}
    document = read(pipeline, "a.zip", archive(files))
    assert texts(document) == [] and document.skipped_members == ["tool.exe"]
    assert children(pipeline, document) == {"a/b.txt": b"One", "../../c.MD": b"Two"}
    again = read(pipeline, "a.zip", archive({"new.txt": b"Three", "a/b.txt": b"Changed"}))
    assert again.children[1].document_id == document.children[0].document_id


def test_names_in_the_packers_code_page(pipeline):
    name = "펌프 점검 보고서.txt"
    stand_in = "x" * len(name.encode("cp949"))
    data = archive({stand_in: b"One"}).replace(stand_in.encode(), name.encode("cp949"))
    assert [child.name for child in read(pipeline, "a.zip", data).children] == [name]


def test_a_mail_shows_one_body_and_each_attachment_is_a_child(pipeline):
    message = email.message_from_bytes(
        mail("Plain body.", {"a.txt": b"One"}, "<p>Rich body.", "펌프 점검"), policy=email.policy.default
    )
    message.add_attachment(b"Two", maintype="text", subtype="plain", filename="a.txt")
    message.add_attachment(email.message_from_bytes(mail("Forwarded."), policy=email.policy.default))
    document = read(pipeline, "a.eml", message.as_bytes())
    assert texts(document) == ["펌프 점검", "From: stores@example.org", "Rich body."]
    found = children(pipeline, document)
    assert (found["a.txt"], found["a (2).txt"]) == (b"One", b"Two")
    assert texts(read(pipeline, "b.eml", found["attachment.eml"]))[-1] == "Forwarded."


def test_the_attachments_of_a_pdf_are_children_even_under_a_blank_cover(pipeline):
    sheet = Sheet()
    sheet.document.embfile_add("one", inner := Sheet().paragraph(72, 90, PROSE).pdf(), filename="limits.pdf")
    sheet.document.embfile_add("two", b"<xml/>", filename="invoice.xml")
    document = read(pipeline, "a.pdf", sheet.pdf())
    assert document.status == "accepted" and document.skipped_members == ["invoice.xml"]
    assert children(pipeline, document) == {"limits.pdf": inner}
    sheet = Sheet().paragraph(72, 90, PROSE)
    sheet.page.add_file_annot(pymupdf.Point(500, 700), b"Pinned", "note.txt")
    assert children(pipeline, read(pipeline, "b.pdf", sheet.pdf())) == {"note.txt": b"Pinned"}


def nested(depth):
    return archive({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": PROSE})


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_corrupt_member_is_listed_with_its_reason_beside_the_others(pipeline, method):
    data = bytearray(archive({"bad.txt": PROSE, "good.txt": "One"}, method))
    data[46:60] = b"\xff" * 14
    document = read(pipeline, "a.zip", bytes(data))
    assert document.status == "accepted" and children(pipeline, document) == {"bad.txt": b"", "good.txt": b"One"}
    assert [child.refusal and child.refusal.code for child in document.children] == ["damaged_file", None]


ENTITY = '<!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]><w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>Seen&e;</w:t></w:r></w:p></w:body></w:document>'
REFUSED = {
    "a.zip, too deep": (lambda: nested(6), "too_large", "max_nesting"),
    "a.zip, too many": (
        lambda: archive({f"{n}.zip": archive({f"{m}.txt": "a" for m in range(9)}) for n in range(9)}),
        "too_large",
        "max_members",
    ),
    "a.eml, a bomb": (
        lambda: mail("See it.", {"a.zip": archive({"a.txt": bytes(2 << 20)})}),
        "too_large",
        "max_unpacked",
    ),
    "a.docx, a bomb": (lambda: docx(" " * (2 << 20)), "too_large", "max_unpacked"),
    "a.xlsx, too many cells": (lambda: xlsx({"S": worksheet([[1, 2, 3]] * 40)}), "too_large", "max_cells"),
    "a.csv, a sparse grid": (lambda: "".join("," * n + "a,b\n" for n in range(20)), "too_large", "max_cells"),
    "a.html, too many cells": (lambda: "<table>" + "<tr><td>a<td>b" * 60, "too_large", "max_cells"),
    "a.docx, too deep": (lambda: docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "damaged_file", "depth"),
    "a.docx, cut": (lambda: docx(paragraph(PROSE))[:-40], "truncated", "Send it again"),
    "a.eml, cut": (lambda: mail("See it.", {"a.txt": bytes(900)})[:-300], "truncated", "Send it again"),
    "a.docx, broken": (lambda: docx("<w:p>"), "damaged_file", "Export it again"),
    "a.docx, empty": (lambda: docx(paragraph()), "no_text", "no text"),
    "a.docx, an error page": (lambda: "<!DOCTYPE html><p>Log in first.", "unsupported_type", "error page"),
    "a.csv, an open quote": (lambda: 'a,b\n1,"2\n3,4\n', "damaged_file", "row 2"),
    "a.md, too deep": (lambda: "Top.\n\n" + "> " * 200 + "Lost.", "too_large", "100 deep"),
    "a.html, a staircase": (lambda: "<table>" + "<tr><td rowspan=0 colspan=999>a" * 5000, "too_large", "max_cells"),
    "a.txt, binary": (lambda: bytes(range(256)), "unsupported_type", "NUL bytes"),
    "a.zip, nothing readable": (lambda: archive({"a.dwg": "x"}), "no_text", "a.dwg"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_past_a_limit_or_damaged_gets_a_reason_that_names_the_cause(pipeline, case):
    make, code, named = REFUSED[case]
    pipeline.context.policy = Policy.model_validate(
        {"limits": {"max_members": 50, "max_unpacked_megabytes": 1, "max_cells": 100}}
    )
    document = read(pipeline, case.partition(",")[0], make())
    assert codes(document) == [code] and named in document.reasons[0].message and not document.children


def test_archives_may_nest_up_to_the_limit(pipeline):
    assert [child.name for child in read(pipeline, "a.zip", nested(5)).children] == ["a.zip"]


def test_an_entity_reads_no_file(pipeline, monkeypatch):
    (pipeline.folder / "secret.txt").write_text("Secret")
    monkeypatch.chdir(pipeline.folder)
    assert texts(read(pipeline, "a.docx", docx(files={"word/document.xml": ENTITY}))) == ["Seen"]


def test_a_corrupt_member_is_quarantined_without_its_archive(tmp_path):
    stream = Stream(tmp_path)
    data = archive({"bad.txt": "Some noise.", "good.txt": "Close the inlet."}, zipfile.ZIP_STORED)
    data = data.replace(b"noise", b"noize")
    assert stream.send("first", blob=stream.store.put("incoming/pack.zip", data)) == "accepted"
    bad, good = stream.published()[ID].children
    assert set(stream.published()) == {ID, good.document_id}
    assert [reason.code for reason in stream.act("retry", document_id=bad.document_id).reasons] == ["damaged_file"]
    assert stream.act("approve", document_id=bad.document_id).outcome == "refused"


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?ks_c_5601-1987?B?jGO55iDBobDL?=", "똠방 점검"),
        ("Проверка насоса".encode("cp1251"), "Проверка насоса"),
        ("Größe\r\n prüfen".encode(), "Größe prüfen"),
    ],
)
def test_a_subject_is_decoded_as_mail_programs_write_it(pipeline, header, subject):
    assert texts(read(pipeline, "a.eml", b"Subject: " + header + b"\r\n\r\nSee the log.")) == [subject, "See the log."]

"""A file that cannot be read safely is refused with its cause, and its bytes are kept."""

import io
import zlib

import pymupdf
import pytest
from pdfs import PROSE, Sheet
from PIL import Image

from pagegate.schemas.policy import Policy


def sheet():
    return Sheet().paragraph(72, 100, PROSE)


def picture(kind, pages=1, **options):
    image, file = Image.open(io.BytesIO(sheet().png(60))), io.BytesIO()
    more = {"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {}
    image.save(file, kind, **more, **options)
    return file.getvalue()


def with_catalog(key, value):
    made = sheet()
    made.document.xref_set_key(made.document.pdf_catalog(), key, value)
    return made.pdf()


SCRIPT = "<</S /JavaScript /JS (app.alert(1))>>"


def with_annotation(entries):
    made = sheet()
    made.document.xref_set_key(made.page.xref, "Annots", f"[<</Rect [0 0 9 9] {entries}>>]")
    return made.pdf()


def with_looping_actions():
    made = sheet()
    xref = made.document.get_new_xref()
    made.document.update_object(xref, f"<</S /GoTo /D [0 /Fit] /Next [{xref} 0 R]>>")
    made.document.xref_set_key(made.document.pdf_catalog(), "OpenAction", f"{xref} 0 R")
    return made.pdf()


def cut(data):
    return data[: len(data) * 2 // 3]


def locked(**options):
    return sheet().pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", **options)


REFUSED = {
    "empty": (lambda: b"", "empty_file"),
    "web page": (lambda: b"<!DOCTYPE html><title>404</title> no %PDF-1.4 here", "unsupported_type"),
    "office file": (lambda: b"PK\x03\x04 word/document.xml", "truncated"),
    "plain text": (lambda: b"hello", "unsupported_type"),
    "password": (lambda: locked(user_pw="user"), "encrypted"),
    "no copying": (lambda: locked(permissions=pymupdf.PDF_PERM_PRINT), "extraction_forbidden"),
    "script": (lambda: with_catalog("OpenAction", "<</S /JavaScript /JS (app.alert(1))>>"), "active_content"),
    "script behind another action": (
        lambda: with_catalog("OpenAction", f"<</S /GoTo /D [0 /Fit] /Next [<</S /Named /Next {SCRIPT}>>]>>"),
        "active_content",
    ),
    "script in the name tree": (
        lambda: with_catalog("Names", f"<</JavaScript <</Kids [<</Names [(a) {SCRIPT}]>>]>>>>"),
        "active_content",
    ),
    "script on printing": (lambda: with_catalog("AA", f"<</WP {SCRIPT}>>"), "active_content"),
    "script in an annotation": (lambda: with_annotation(f"/Subtype /Link /AA <</E {SCRIPT}>>"), "active_content"),
    "script as a field is shown": (lambda: with_annotation(f"/Subtype /Widget /AA <</PV {SCRIPT}>>"), "active_content"),
    "program behind a link": (
        lambda: with_annotation("/Subtype /Link /A <</S /URI /URI (a) /Next <</S /Launch /F (a.exe)>>>>"),
        "active_content",
    ),
    "cut pdf": (lambda: cut(sheet().pdf()), "truncated"),
    "cut revision": (lambda: sheet().pdf() + b"\n9 0 obj\n<</Length 400>>\nstream\nBT", "truncated"),
    "cut png": (lambda: cut(picture("png")), "truncated"),
    "cut jpeg": (lambda: cut(picture("jpeg")), "truncated"),
    "header only": (lambda: b"%PDF-1.7\n%%EOF\n", "damaged_file"),
}


@pytest.mark.parametrize(("make", "code"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_quarantined_and_kept(pipeline, make, code):
    data = make()
    document = pipeline.parse(data)
    assert (document.status, [reason.code for reason in document.reasons]) == ("quarantined", [code])
    assert pipeline.context.store.get(document.source.blob) == data


TAKEN = {
    "bytes before the header": (lambda: b"\xef\xbb\xbf\r\n" + sheet().pdf(), "application/pdf", 1),
    "padding after the end": (lambda: sheet().pdf() + b"\0" * 5000, "application/pdf", 1),
    "an owner's password only": (lambda: locked(permissions=pymupdf.PDF_PERM_COPY), "application/pdf", 1),
    "opens at a page": (lambda: with_catalog("OpenAction", "<</S /GoTo /D [0 /Fit]>>"), "application/pdf", 1),
    "an empty list of scripts": (lambda: with_catalog("Names", "<</JavaScript <</Names []>>>>"), "application/pdf", 1),
    "a field that formats": (lambda: with_annotation(f"/Subtype /Widget /AA <</F {SCRIPT}>>"), "application/pdf", 1),
    "actions in a loop": (with_looping_actions, "application/pdf", 1),
    "png": (lambda: picture("png"), "image/png", 1),
    "jpeg": (lambda: picture("jpeg", progressive=True), "image/jpeg", 1),
    "tiff": (lambda: picture("tiff", pages=3), "image/tiff", 3),
}


@pytest.mark.parametrize(("make", "media_type", "pages"), TAKEN.values(), ids=TAKEN)
def test_a_sound_file_is_taken_for_what_it_is(pipeline, make, media_type, pages):
    job = pipeline.job(make())
    assert (job.problems, job.media_type, job.page_count) == ([], media_type, pages)


def test_a_class_may_read_what_its_owner_forbids_to_copy(pipeline):
    pipeline.context.policy = Policy.model_validate({"limits": {"allow_copy_protected": True}})
    document = pipeline.parse(locked(permissions=pymupdf.PDF_PERM_PRINT))
    assert (document.status, document.elements[0].text) == ("accepted", PROSE)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize("share", [0.4, 0.7, 0.9])
def test_a_cut_tiff_does_not_pass_as_a_shorter_one(pipeline, compression, share):
    data = picture("tiff", pages=3, compression=compression)
    assert [reason.code for reason in pipeline.job(data[: int(len(data) * share)]).problems] == ["truncated"]


@pytest.mark.parametrize(
    ("limits", "code"), [({"max_pages": 1}, "too_many_pages"), ({"max_megabytes": 0.0001}, "too_large")]
)
def test_a_file_over_a_limit_is_refused(pipeline, limits, code):
    pipeline.context.policy = Policy.model_validate({"limits": limits})
    assert [reason.code for reason in pipeline.job(sheet().next_page()).problems] == [code]


def test_a_page_whose_content_is_damaged_is_not_passed_with_what_is_left(pipeline):
    made = Sheet()
    for line in range(40):
        made.text(72, 60 + 15 * line, f"Reading {line * 7919} was taken at station {line}.")
    made.page.clean_contents()
    xref = made.page.get_contents()[0]
    packed = bytearray(zlib.compress(made.document.xref_stream(xref)))
    packed[len(packed) // 2] ^= 0xFF
    made.document.update_stream(xref, bytes(packed), compress=False)
    made.document.xref_set_key(xref, "Filter", "/FlateDecode")
    assert "page_unrendered" in [reason.code for reason in pipeline.parse(made.document.tobytes()).reasons]


def test_a_page_that_has_lost_one_of_its_content_streams_is_quarantined(pipeline):
    made = Sheet().text(72, 90, "Close the valve before you open the housing.").text(72, 110, "Wear gloves.")
    lost = made.page.get_contents()[1]
    whole = made.document.tobytes()
    start = whole.index(b"stream", whole.index(b"\n%d 0 obj" % lost))
    data = whole[:start] + bytes(6) + whole[start + 6 :]
    assert "page_unrendered" in [reason.code for reason in pipeline.parse(data).reasons]

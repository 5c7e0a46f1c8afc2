import io
import zipfile

import pytest
from loopback import http_server
from office import archive, codes, outline, read, texts, worksheet, xlsx

RTF = r"{\rtf1\ansi {\b\fs40 Seals\par}Check the seals of the pump every day.{\v Secret}\par}"
UNCOMPUTED = xlsx({"Sheet1": worksheet([["Part", "Count"], ["Seal", "<c><f>44*2</f><v/></c>"]])})
OPEN = "urn:oasis:names:tc:opendocument:xmlns"


def odt(body):
    kind = "application/vnd.oasis.opendocument.text"
    names = " ".join(f'xmlns:{name}="{OPEN}:{name}:1.0"' for name in ("office", "text"))
    names += f' xmlns:draw="{OPEN}:drawing:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"'
    content = f"<office:document-content {names}><office:body><office:text>{body}</office:text></office:body>"
    entry = '<m:file-entry m:full-path="{}" m:media-type="{}"/>'.format
    manifest = f'<m:manifest xmlns:m="{OPEN}:manifest:1.0">{entry("/", kind)}{entry("content.xml", "text/xml")}'
    files = {"content.xml": f"{content}</office:document-content>", "META-INF/manifest.xml": f"{manifest}</m:manifest>"}
    return archive({"mimetype": kind, **files}, 0)


def test_rtf_is_converted_and_read_as_word(pipeline):
    document = read(pipeline, "a.doc", RTF)
    assert outline(document) == [("heading", 1, "Seals"), ("paragraph", None, "Check the seals of the pump every day.")]
    assert document.source.media_type == "application/rtf"
    assert pipeline.context.store.get(document.source.blob) == RTF.encode()


def test_formulas_without_saved_values_are_computed(pipeline):
    assert texts(read(pipeline, "a.xlsx", UNCOMPUTED)) == ["Part\tCount\nSeal\t88"]


def test_placeholder_zeros_are_computed(pipeline):
    parts = zipfile.ZipFile(
        io.BytesIO(xlsx({"Sheet1": worksheet([["Part", "Count"], ["Seal", "<c><f>44*2</f><v>0</v></c>"]])}))
    )
    asking = b'</sheets><calcPr fullCalcOnLoad="1"/>'
    data = archive({name: parts.read(name).replace(b"</sheets>", asking) for name in parts.namelist()})
    assert texts(read(pipeline, "a.xlsx", data)) == ["Part\tCount\nSeal\t88"]


def test_nothing_that_a_file_links_to_is_fetched(pipeline):
    asked = []
    (pipeline.folder / "secret.txt").write_text("Secret")
    with http_server(lambda *request: asked.append(request) or (200, "Secret")) as server:
        picture = f'<draw:frame><draw:image xlink:href="{server.url}/a.png" xlink:type="simple"/></draw:frame>'
        sections = "".join(
            f'<text:section text:name="s{n}"><text:section-source xlink:href="{address}"/><text:p/></text:section>'
            for n, address in enumerate([f"{server.url}/a.txt", (pipeline.folder / "secret.txt").as_uri()])
        )
        document = read(pipeline, "a.odt", odt(f"<text:p>Check the seals.{picture}</text:p>{sections}"))
        field = rf'{{\field{{\*\fldinst INCLUDEPICTURE "{server.url}/b.png" \\d}}{{\fldrslt}}}}'
        assert texts(read(pipeline, "a.rtf", rf"{{\rtf1 Check the seals.{field}\par}}")) == ["Check the seals."]
        formula = f'<c><f>_xlfn.WEBSERVICE("{server.url}/c")</f></c>'
        computed = read(pipeline, "a.xlsx", xlsx({"Sheet1": worksheet([["Seal", formula]])}))
    assert texts(document) == ["Check the seals."] and "Secret" not in texts(computed)[0] and not asked


@pytest.mark.parametrize(("name", "data"), [("a.rtf", RTF), ("a.xlsx", UNCOMPUTED)], ids=["rtf", "formulas"])
def test_without_libreoffice_the_reason_says_so(pipeline, name, data):
    pipeline.context.convert = None
    document = read(pipeline, name, data)
    assert codes(document) == ["converter_missing"] and "LibreOffice" in document.reasons[0].message

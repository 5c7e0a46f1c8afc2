"""Office files, mails and archives, built from a few lines of their own markup."""

import io
import zipfile
from email.message import EmailMessage
from itertools import count

from pagegate.connectors.files import announce
from pagegate.connectors.store.folder import local_file
from pagegate.processors.classify import classify
from pagegate.processors.gate import gate
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.options import Metadata, Reading

ROOT = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{ROOT}/{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "p": "presentationml/2006/main",
        "a": "drawingml/2006/main",
        "c": "drawingml/2006/chart",
        "r": "officeDocument/2006/relationships",
        "m": "officeDocument/2006/math",
        "mc": "markup-compatibility/2006",
    }.items()
)
SHEET = f'xmlns="{ROOT}/spreadsheetml/2006/main" {NAMESPACES}'
CONTENT_TYPES = {
    "word/document.xml": "wordprocessingml.document.main",
    "xl/workbook.xml": "spreadsheetml.sheet.main",
    "ppt/presentation.xml": "presentationml.presentation.main",
}


def archive(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as made:
        for name, data in files.items():
            made.writestr(zipfile.ZipInfo(name), data, compression)
    return buffer.getvalue()


def relationships(*entries):
    """Each is an ID, a kind and a target."""
    lines = (
        f'<Relationship Id="{name}" Type="{ROOT}/officeDocument/2006/relationships/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for name, kind, target in entries
    )
    return f'<Relationships xmlns="{ROOT}/package/2006/relationships">{"".join(lines)}</Relationships>'


def package(main, parts):
    kind = f"application/vnd.openxmlformats-officedocument.{CONTENT_TYPES[main]}+xml"
    types = (
        f'<Types xmlns="{ROOT}/package/2006/content-types"><Override PartName="/{main}" ContentType="{kind}"/></Types>'
    )
    return archive({"[Content_Types].xml": types, "_rels/.rels": relationships(("a", "officeDocument", main)), **parts})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=None, numbered=None, properties=""):
    """A run may be plain text. `numbered` is a list's ID and a level."""
    properties += f'<w:pStyle w:val="{style}"/>' if style else ""
    properties += '<w:numPr><w:ilvl w:val="{1}"/><w:numId w:val="{0}"/></w:numPr>'.format(*numbered) if numbered else ""
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(each if each[:1] == '<' else run(each) for each in runs)}</w:p>"


def docx(*body, links=(), files=None, **parts):
    """Keywords are the insides of other parts, such as `styles`, `numbering` or `footnotes`."""
    related = [*((name, name, f"{name}.xml") for name in parts), *links]
    return package(
        "word/document.xml",
        {
            "word/document.xml": f"<w:document {NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>",
            "word/_rels/document.xml.rels": relationships(*related),
            **{f"word/{name}.xml": f"<w:{name} {NAMESPACES}>{inside}</w:{name}>" for name, inside in parts.items()},
            **(files or {}),
        },
    )


def worksheet(rows, before="", after=""):
    """A row is a list of values, or its own markup. A value is text, a number, a cell's markup, or None."""

    def cell(address, value):
        if isinstance(value, str) and not value.startswith("<c"):
            return f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{address}"{value[2:]}' if isinstance(value, str) else f'<c r="{address}"><v>{value}</v></c>'

    def line(number, row):
        cells = (cell(f"{chr(65 + col)}{number}", value) for col, value in enumerate(row) if value is not None)
        return row if isinstance(row, str) else f'<row r="{number}">{"".join(cells)}</row>'

    return f"<worksheet {SHEET}>{before}<sheetData>{''.join(map(line, count(1), rows))}</sheetData>{after}</worksheet>"


def xlsx(sheets, formats=(), hidden=()):
    """A cell with s="1" has the first of the `formats`."""
    names = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="s{n}" state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets, 1)
    )
    codes = "".join(f'<numFmt numFmtId="{164 + n}" formatCode="{code}"/>' for n, code in enumerate(formats))
    styles = "".join(f'<xf numFmtId="{164 + n}"/>' for n in range(len(formats)))
    related = ((f"s{n}", "worksheet", f"sheet{n}.xml") for n in range(1, len(sheets) + 1))
    return package(
        "xl/workbook.xml",
        {
            "xl/workbook.xml": f"<workbook {SHEET}><sheets>{names}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relationships(("t", "styles", "styles.xml"), *related),
            "xl/styles.xml": (
                f"<styleSheet {SHEET}><numFmts>{codes}</numFmts><cellXfs><xf/>{styles}</cellXfs></styleSheet>"
            ),
            **{f"xl/sheet{n}.xml": sheet for n, sheet in enumerate(sheets.values(), 1)},
        },
    )


def frame(box):
    """`box` is left, top, width and height, on a slide of 100 by 100."""
    return '<a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/>'.format(*(1000 * each for each in box))


def shape(box, *lines, placeholder=None, about=""):
    text = "".join(line if line[:1] == "<" else f"<a:p><a:r><a:t>{line}</a:t></a:r></a:p>" for line in lines)
    marker = f'<p:ph type="{placeholder}"/>' if placeholder else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" {about}/><p:nvPr>{marker}</p:nvPr></p:nvSpPr>'
        f"<p:spPr><a:xfrm>{frame(box)}</a:xfrm></p:spPr><p:txBody>{text}</p:txBody></p:sp>"
    )


def slide(*shapes, attributes=""):
    return f"<p:sld {NAMESPACES} {attributes}><p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld></p:sld>"


def pptx(*slides, **first_slides_parts):
    listed = "".join(f'<p:sldId r:id="s{n}"/>' for n in range(len(slides)))
    size = '<p:sldSz cx="100000" cy="100000"/>'
    return package(
        "ppt/presentation.xml",
        {
            "ppt/presentation.xml": (
                f"<p:presentation {NAMESPACES}><p:sldIdLst>{listed}</p:sldIdLst>{size}</p:presentation>"
            ),
            "ppt/_rels/presentation.xml.rels": relationships(
                *((f"s{n}", "slide", f"s{n}.xml") for n in range(len(slides)))
            ),
            "ppt/_rels/s0.xml.rels": relationships(*((name, name, f"{name}.xml") for name in first_slides_parts)),
            **{f"ppt/s{n}.xml": each for n, each in enumerate(slides)},
            **{f"ppt/{name}.xml": each for name, each in first_slides_parts.items()},
        },
    )


def mail(text, attachments=None, html=None, subject="Pump room"):
    message = EmailMessage()
    message["From"], message["Subject"] = "stores@example.org", subject
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in (attachments or {}).items():
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def read(pipeline, name, data, tamper=None, **reading):
    """The verdict on a file with this name. `tamper` may change the document before the gate sees it."""
    (path := pipeline.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    job = classify(announce(path, local_file(path), Metadata(), [Reading(**reading)]), pipeline.context)
    document = reconcile([pipeline._read(job, n + 1) for n in range(job.page_count)], job, pipeline.context)
    if tamper:
        tamper(document)
    gate(document, job, pipeline.context)
    return document


def texts(document):
    """What an accepted document lets a search find."""
    assert (document.status, document.reasons) == ("accepted", [])
    return [element.text for element in document.elements if element.searchable]


def outline(document):
    assert document.status == "accepted", document.reasons
    return [(element.type, element.level, element.text) for element in document.elements if element.searchable]


def related(document, kind):
    by_id = {element.element_id: element.text for element in document.elements}
    return [(e.text, by_id[link.target]) for e in document.elements for link in e.relations if link.type == kind]


def codes(document):
    assert document.status == "quarantined"
    return [reason.code for reason in document.reasons]

import io
import zipfile

import pytest
from office import ROOT, archive, codes, docx, outline, paragraph, read, related, run, texts

from pagegate.processors.formats.counters import counter
from pagegate.schemas.document import Document

PROSE = "The operator records the inlet pressure and listens for bearing noise at the start of every shift."
STYLES = """<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Secret"><w:name w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>"""
NUMBERING = """<w:abstractNum w:abstractNumId="0">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1-%2)"/></w:lvl>
<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/><w:lvlText w:val="\uf0b7"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>"""


@pytest.fixture
def word(pipeline):
    return lambda *body, **parts: read(pipeline, "a.docx", docx(*body, **parts))


def table(*rows):
    """A cell is its text or markup, or that with its properties."""
    pairs = [[cell if isinstance(cell, tuple) else (cell, "") for cell in row] for row in rows]
    cells = [
        [f"<w:tc><w:tcPr>{own}</w:tcPr>{t if t[:1] == '<' else paragraph(t)}</w:tc>" for t, own in r] for r in pairs
    ]
    return f"<w:tbl>{''.join('<w:tr>' + ''.join(row) + '</w:tr>' for row in cells)}</w:tbl>"


def test_numbers_are_those_that_word_shows(word):
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    deleted = paragraph(
        "<w:del><w:r><w:delText>Gone</w:delText></w:r></w:del>", numbered=(1, 0), properties="<w:rPr><w:del/></w:rPr>"
    )
    document = word(deleted, *(paragraph("Go.", numbered=each) for each in items), numbering=NUMBERING)
    assert [text.split()[0] for text in texts(document)] == ["I.", "I-a)", "I-b)", "•", "II.", "II-a)", "IX.", "X."]
    assert [element.level for element in document.elements] == [1, 2, 2, 3, 1, 2, 1, 1]


@pytest.mark.parametrize(
    ("number", "style", "shown"),
    [
        (28, "upperLetter", "BB"),
        (3, "ganada", "다"),
        (2, "russianLower", "б"),
        (21, "chineseCounting", "二十一"),
        (4, "decimalEnclosedCircle", "④"),
    ],
)
def test_counters(number, style, shown):
    assert counter(number, style) == shown


def test_changes_are_accepted_and_what_cannot_be_seen_is_out(word):
    field = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    document = word(
        paragraph(
            "Tighten to ",
            "<w:del><w:r><w:delText>45</w:delText></w:r></w:del>",
            f"<w:ins>{run('60')}</w:ins>",
            properties="<w:rPr><w:del/></w:rPr>",
        ),
        paragraph(
            " Nm",
            run(" vanished", "<w:vanish/>"),
            run(" white", '<w:color w:val="FFFFFF"/>'),
            run(" tiny", '<w:sz w:val="2"/>'),
        ),
        paragraph("Hidden by its style.", style="Secret"),
        paragraph(
            "See ",
            field("begin"),
            "<w:r><w:instrText>REF x</w:instrText></w:r>",
            "inner",
            field("separate"),
            "4.2",
            field("end"),
            run(" or 5", "<w:strike/>"),
        ),
        styles=STYLES,
    )
    assert texts(document) == ["Tighten to 60 Nm", "See 4.2"]
    assert [(each.role, each.text) for each in document.elements if not each.searchable] == [("struck", "or 5")]
    assert "vanished" not in document.model_dump_json() and set(document.census.left_out) == {"hidden", "deleted"}


def test_headings_come_from_styles_under_any_id(word):
    document = word(
        paragraph("Seals", style="berschrift1"), paragraph("Shafts", style="Own"), paragraph(PROSE), styles=STYLES
    )
    assert outline(document) == [("heading", 1, "Seals"), ("heading", 1, "Shafts"), ("paragraph", None, PROSE)]
    assert document.elements[2].heading_path == ["Shafts"]


def test_without_styles_headings_come_from_their_typography(word):
    sizes = {"Pump manual": 48, "Seals": 30, "Removal": 20, "Shafts": 30}
    body = (
        each
        for text, size in sizes.items()
        for each in (paragraph(run(text, f'<w:b/><w:sz w:val="{size}"/>')), paragraph(PROSE))
    )
    found = outline(word(*body, paragraph(run("Never run it dry.", "<w:b/>")), paragraph(PROSE)))
    assert [each for each in found if each[0] != "paragraph"] == [
        ("title", 1, "Pump manual"),
        ("heading", 1, "Seals"),
        ("heading", 2, "Removal"),
        ("heading", 1, "Shafts"),
    ]


def test_merged_and_nested_cells(word):
    document = word(
        table(
            [("Model", '<w:vMerge w:val="restart"/>'), ("Flow", '<w:gridSpan w:val="2"/>')],
            [("", "<w:vMerge/>"), "Min", "Max"],
            ["P-40", "3", table(["cold", "12"], ["hot", "9"])],
        )
    )
    assert [(cell.text, cell.row_span, cell.col_span, cell.role[0]) for cell in document.elements[0].table.cells] == [
        ("Model", 2, 1, "c"), ("Flow", 1, 2, "c"), ("Min", 1, 1, "c"), ("Max", 1, 1, "c"),
        ("P-40", 1, 1, "d"), ("3", 1, 1, "d"), ("cold | 12\nhot | 9", 1, 1, "d"),
    ]  # fmt: skip


def test_a_framed_warning_guards_the_steps_after_it(word):
    steps = (paragraph(text, numbered=(1, 0)) for text in ("Close it.", "Drain it."))
    document = word(table(["ОСТОРОЖНО", "Горячая вода."]), *steps, numbering=NUMBERING)
    assert related(document, "applies_to") == [
        ("ОСТОРОЖНО\nГорячая вода.", f"{step} it.") for step in ("I. Close", "II. Drain")
    ]


def test_a_text_box_is_read_once(word):
    box = f"<w:drawing><w:txbxContent>{paragraph('In the box.')}</w:txbxContent></w:drawing>"
    both = (
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert texts(word(paragraph("Beside it.", both))) == ["Beside it.", "In the box."]


def test_notes_comments_links_and_margins(word):
    link = f'<w:hyperlink r:id="l">{run("the  maker")}</w:hyperlink>'
    calls = '<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="1"/></w:r>'
    document = word(
        paragraph("Ask  ", link, calls, numbered=(1, 0)),
        paragraph("Then wait.", numbered=(1, 0)),
        '<w:sectPr><w:footerReference r:id="footer"/></w:sectPr>',
        numbering=NUMBERING,
        footnotes=f'<w:footnote w:id="7">{paragraph("By post.")}</w:footnote>',
        comments=f'<w:comment w:id="1">{paragraph("Is that so?")}</w:comment>',
        footer=paragraph("Revision 4"),
        links=[("l", "hyperlink", "https://example.org/")],
    )
    assert texts(document) == ["I. Ask the maker¹", "II. Then wait.", "¹ By post."]
    assert related(document, "footnote_of") == [
        ("Is that so?", "I. Ask the maker¹"),
        ("¹ By post.", "I. Ask the maker¹"),
    ]
    assert [(each.start, each.text, each.target) for each in document.elements[0].inlines] == [
        (7, "the maker", "https://example.org/")
    ]
    assert document.printed_labels == {"revision": "4"}
    assert [str(each.locator) for each in document.elements] == [
        "paragraph 1",
        "comments, paragraph 1",
        "paragraph 2",
        "footnotes, paragraph 1",
        "footer, paragraph 1",
    ]


def test_equations_are_latex_and_symbols_are_what_their_font_draws(word):
    def sign(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    square = f"<m:sSup><m:e>{sign('d')}</m:e><m:sup>{sign('2')}</m:sup></m:sSup>"
    math = f"<m:oMath>{sign('A=')}<m:f><m:num>{sign('π')}{square}</m:num><m:den>{sign('4')}</m:den></m:f></m:oMath>"
    micro, raised = run("m", '<w:rFonts w:ascii="Symbol"/>'), run("2", '<w:vertAlign w:val="superscript"/>')
    document = word(paragraph(math), paragraph("So ", math, " is 5 ", micro, "m", raised))
    assert outline(document) == [
        ("equation", None, r"A=\frac{\pi d^{2}}{4}"),
        ("paragraph", None, r"So $A=\frac{\pi d^{2}}{4}$ is 5 μm²"),
    ]


def test_strict_open_xml_reads_the_same(pipeline):
    parts = zipfile.ZipFile(io.BytesIO(docx(paragraph(PROSE))))
    strict = {
        name: parts.read(name)
        .decode()
        .replace(f"{ROOT}/wordprocessingml/2006", "http://purl.oclc.org/ooxml/wordprocessingml")
        for name in parts.namelist()
    }
    assert texts(read(pipeline, "a.docx", archive(strict))) == [PROSE]


def test_an_element_has_a_locator_and_no_invented_box(word):
    document = Document.decode(word(paragraph("One."), paragraph(), paragraph("Three.")).model_dump_json())
    assert document.pages == [] and document.source.page_count == 0
    assert [(e.page, e.bbox.normalized, e.parts, e.locator.paragraph) for e in document.elements] == [
        (0, [], [], 1),
        (0, [], [], 3),
    ]


def test_text_that_the_backend_misses_quarantines_the_document(word):
    document = word(
        paragraph(PROSE), paragraph("<w:r><w:unheardOf><w:t>Shut the valve first.</w:t></w:unheardOf></w:r>")
    )
    assert codes(document) == ["text_lost"] and "Shut the valve first." in document.reasons[0].message


def test_the_gate_counts_the_elements_itself(pipeline):
    def tamper(document):
        document.elements[0].text = PROSE.replace("pressure ", "")

    assert codes(read(pipeline, "a.docx", docx(paragraph(PROSE)), tamper)) == ["text_lost"]


def test_an_exponent_that_is_raised_by_hand_does_not_join_its_number(pipeline):
    raised = run("6", '<w:position w:val="8"/><w:sz w:val="14"/>')
    body = paragraph("Up to 10", raised, " cycles of ", run("40", '<w:position w:val="6"/>'), " bar.")
    assert texts(read(pipeline, "a.docx", docx(body))) == ["Up to 10⁶ cycles of 40 bar."]


def test_text_under_a_black_highlight_is_redacted_and_white_on_black_is_not(pipeline):
    black = '<w:highlight w:val="black"/>'
    shown = run("Stop", f'<w:color w:val="FFFFFF"/>{black}')
    document = read(
        pipeline, "a.docx", docx(paragraph("Ask ", run("Quill", black), run("feather", black), ": ", shown))
    )
    assert texts(document) == ["Ask [redacted]: Stop"] and "Quill" not in document.model_dump_json()


def test_black_text_in_a_black_paragraph_or_cell_is_redacted(pipeline):
    fill, secret = '<w:shd w:val="clear" w:fill="000000"/>', run("Quill", '<w:color w:val="000000"/>')
    cell = "<w:tc><w:tcPr>{}</w:tcPr>{}</w:tc>".format
    rows = (
        [cell(fill, paragraph("Role")), cell(fill, paragraph("Name"))],
        [cell("", paragraph("Agent")), cell(fill, paragraph(secret))],
    )
    table = f"<w:tbl>{''.join(map('<w:tr>{}</w:tr>'.format, map(''.join, rows)))}</w:tbl>"
    document = read(pipeline, "a.docx", docx(paragraph("Ask ", secret, properties=fill), table))
    assert texts(document) == ["Ask [redacted]", "Role\tName\nAgent\t[redacted]"]


def test_struck_text_and_comments_in_a_footnote_stay_out_of_its_text(word):
    note = paragraph("Up to ", run("90 ", "<w:strike/>"), "70 bar.", '<w:r><w:commentReference w:id="1"/></w:r>')
    document = word(
        paragraph("See the limit.", '<w:r><w:footnoteReference w:id="7"/></w:r>'),
        footnotes=f'<w:footnote w:id="7">{note}</w:footnote>',
        comments=f'<w:comment w:id="1">{paragraph("Is that so?")}</w:comment>',
    )
    assert texts(document) == ["See the limit.¹", "¹ Up to 70 bar."]
    assert {each.text for each in document.elements if not each.searchable} == {"90", "Is that so?"}

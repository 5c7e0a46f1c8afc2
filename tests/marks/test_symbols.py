"""Check boxes, ticks, dots and the glyphs of symbol fonts."""

import pymupdf
import pytest
from pdfs import PROSE, Sheet

from pagegate.processors.extract.glyph_shapes import read_key
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.letters import plain
from pagegate.processors.source import PDF, SourceFile
from pagegate.schemas.geometry import IDENTITY, Box

LABELS = ["Power is isolated", "Line is drained", "Permit is signed"]
CHECKLIST = ["☑ Power is isolated", "☐ Line is drained", "☑ Permit is signed"]
SCHEDULE = [["Task", "Daily", "Weekly"], ["Check the oil", "", ""], ["Clean the filter", "", ""], ["Grease", "", ""]]


def tick(sheet, x, y):
    sheet.page.draw_polyline([(x + 2, y + 6), (x + 5, y + 10), (x + 11, y + 1)], width=1.4)


def square(sheet, x, y):
    return sheet.box(x, y, x + 12, y + 12, stroke=(0, 0, 0), width=0.7)


def drawn(sheet, x, y, ticked):
    square(sheet, x, y)
    if ticked:
        tick(sheet, x, y)


def crossed(sheet, x, y, ticked):
    corners = [(x, y), (x + 12, y), (x + 12, y + 12), (x, y + 12)]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        sheet.rule(*start, *end)
    if ticked:
        sheet.rule(x, y, x + 12, y + 12).rule(x, y + 12, x + 12, y)


def typed(sheet, x, y, ticked):
    square(sheet, x, y).text(x + 2.5, y + 10, "X" * ticked)


def field(sheet, x, y, ticked):
    widget = pymupdf.Widget()
    widget.field_type, widget.field_name, widget.field_value = pymupdf.PDF_WIDGET_TYPE_CHECKBOX, f"box{y}", ticked
    widget.rect = pymupdf.Rect(x, y, x + 12, y + 12)
    square(sheet, x, y).page.add_widget(widget)


def radio(sheet, x, y, ticked):
    sheet.page.draw_circle((x + 6, y + 6), 5.5, width=0.7)
    if ticked:
        sheet.page.draw_circle((x + 6, y + 6), 2.5, fill=(0, 0, 0))


def inked(sheet, x, y, ticked):
    square(sheet, x, y)
    if ticked:
        sheet.box(x + 3, y + 3, x + 9, y + 9, fill=(0, 0, 0))


def pictured(sheet, x, y, ticked):
    picture = Sheet((14, 14))
    drawn(picture, 1, 1, ticked)
    sheet.picture(x, y, x + 13, y + 13, picture.png(300))


def checklist(draw):
    sheet = Sheet().paragraph(72, 100, PROSE)
    for row, label in enumerate(LABELS):
        draw(sheet.text(92, 170 + 22 * row, label), 72, 160 + 22 * row, row != 1)
    return sheet


def texts(document):
    assert document.status == "accepted", document.reasons
    return [element.text for element in document.elements]


@pytest.mark.parametrize("draw", [drawn, crossed, typed, field, radio, inked, pictured])
def test_a_box_stands_before_its_label(pipeline, draw):
    assert texts(pipeline.parse(checklist(draw))) == [PROSE, *CHECKLIST]


def test_boxes_that_are_printed_after_their_labels_move_before_them(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 170, "Tested? Yes").text(156, 170, "No")
    drawn(sheet, 138, 160, False)
    drawn(sheet, 174, 160, True)
    assert texts(pipeline.parse(sheet))[-1] == "Tested? ☐ Yes ☑ No"


def dot(sheet, x, y):
    sheet.page.draw_circle((x + 6, y + 6), 3, fill=(0, 0, 0))


def schedule(draw):
    sheet = Sheet().paragraph(72, 100, PROSE).table(72, 170, SCHEDULE, [160, 80, 80])
    for x, y in ((240, 194), (320, 214), (320, 234)):
        draw(sheet, x, y)
    return sheet


@pytest.mark.parametrize("draw, mark", [(tick, "✓"), (dot, "●")])
def test_marks_fill_their_cells(pipeline, draw, mark):
    rows = texts(pipeline.parse(schedule(draw)))[-1].splitlines()
    assert rows[1:] == marked_rows(mark)


def glyph_without_character(sign, height=1.0):
    """A schedule whose marks are set in a font that maps them to a private code."""
    font = pymupdf.Font("zadb")

    def draw(sheet, x, y):
        xref = sheet.page.insert_font("signs", fontbuffer=font.buffer)
        origin = pymupdf.Point(x, y + 10)
        sheet.page.insert_text(origin, sign, fontname="signs", fontsize=11, morph=(origin, pymupdf.Matrix(1, height)))
        fonts.add(xref)

    fonts = set()
    document = schedule(draw).document
    (xref,) = fonts
    for each in (xref, int(document.xref_get_key(xref, "DescendantFonts")[1].strip("[").split()[0])):
        document.xref_set_key(each, "BaseFont", "/Signs")
    pair = f"<{font.has_glyph(ord(sign)):04x}> <e001>"
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange 1 beginbfchar {pair} endbfchar"
    document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    return document


def marked_rows(mark):
    return [f"Check the oil\t{mark}\t", f"Clean the filter\t\t{mark}", f"Grease\t\t{mark}"]


def test_a_small_tick_with_no_character_is_read_by_its_shape(pipeline):
    document = glyph_without_character("✔", height=0.6)
    assert texts(pipeline.parse(document.tobytes()))[1].splitlines()[1:] == marked_rows("✓")


def wedge(sheet, x, y):
    sheet.page.draw_polyline([(x + 2, y + 2), (x + 10, y + 2), (x + 6, y + 10)], fill=(0, 0, 0), closePath=True)


@pytest.mark.parametrize("build", [lambda: glyph_without_character("✿").tobytes(), lambda: schedule(wedge)])
def test_a_mark_in_a_cell_that_has_no_name_is_withheld(default_pipeline, build):
    document = default_pipeline.parse(build())
    assert texts(document)[1].splitlines()[1:] == marked_rows("[withheld]")
    assert len(document.withheld) == 3


def test_a_legend_bullets_and_the_end_of_a_proof_are_no_marks(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 300, "This ends the proof.")
    square(sheet, 500, 290)
    for row, fill in enumerate([(1, 1, 1), (0.3, 0.5, 0.9), (0, 0, 0)]):
        y = 160 + 18 * row
        sheet.box(72, y, 82, y + 10, fill=fill, stroke=(0, 0, 0)).text(88, y + 9, f"Line {row}")
        dot(sheet.text(320, y + 10, "An item of a list"), 304, y)
    assert not set("☐☑✓●") & set("".join(texts(pipeline.parse(sheet))))


@pytest.mark.parametrize(
    "font, codes, signs",
    [
        ("Wingdings-Regular", "þ¨üý\uf0fe", "☑☐✓☒☑"),
        ("Wingdings2", "RP£\uf052", "☑✓☐☑"),
        ("Wingdings 3", "u", "▶"),
        ("Webdings", "a", "✓"),
    ],
)
def test_each_dingbat_font_has_its_own_table(font, codes, signs):
    assert "".join(plain(code, font) for code in codes) == signs


def test_the_punctuation_of_an_east_asian_font_stays_as_it_is(pipeline):
    sheet = Sheet().text(72, 100, "Wait").text(120, 100, "then go")
    sheet.page.insert_font("wide", fontbuffer=pymupdf.Font("cjk").buffer)
    sheet.page.insert_text((100, 100), "…", fontname="wide")
    assert texts(pipeline.parse(sheet)) == ["Wait … then go"]


def test_a_font_of_signs_that_reports_letters_is_read_by_its_shapes(pipeline):
    sheet = Sheet().paragraph(72, 100, PROSE)
    xref = sheet.page.insert_font("signs", fontbuffer=pymupdf.Font("symb").buffer)
    for row, sign in enumerate("≤→≠"):
        y = 170 + 30 * row
        sheet.text(72, y, "left").text(106, y, "right").page.insert_text((91, y), sign, fontname="signs", fontsize=11)
    document = sheet.document
    for each in (xref, int(document.xref_get_key(xref, "DescendantFonts")[1].strip("[").split()[0])):
        document.xref_set_key(each, "BaseFont", "/Keys")
    pairs = (
        f"<{pymupdf.Font('symb').has_glyph(ord(a)):04x}> <{ord(b):04x}>" for a, b in zip("≤→≠", "¸ùj", strict=True)
    )
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange 3 beginbfchar {' '.join(pairs)} endbfchar"
    document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
    parsed = pipeline.parse(document.tobytes())
    assert texts(parsed)[1:] == ["left ≤ right", "left → right", "left ≠ right"]
    assert parsed.pages[0].trace.text_health.faults == ["Keys: its symbols were read by their shapes"]


@pytest.mark.parametrize("legend, read", [("ENTER", "ENTER"), ("F10", "F10"), ("HOME", "HOME"), ("&", None)])
def test_a_key_is_read_as_its_legend(legend, read):
    key = Box(100, 100, 108 + pymupdf.get_text_length(legend, fontsize=14), 119)
    sheet = Sheet().box(*key.padded(-0.5), stroke=(0, 0, 0), width=1, radius=0.1).text(104, 114.5, legend, 14)
    ink = PageInk(SourceFile(sheet.pdf(), PDF).page(1), IDENTITY, Box(0, 0, 595, 842))
    assert read_key(key, 20, ink) == read


def test_an_icon_leaves_a_trace_in_its_sentence_and_needs_no_review(pipeline):
    icon = Sheet((12, 12))
    wedge(icon, 0, 0)
    sheet = Sheet().paragraph(72, 100, PROSE).text(72, 200, "Press the").text(136, 200, "button.")
    sheet.picture(121, 190, 133, 202, icon.png(300))
    sheet.picture(72, 240, 84, 252, icon.png(300)).text(88, 250, "An icon before a line is an ornament.")
    document = pipeline.parse(sheet)
    assert texts(document)[1:] == ["Press the \ufffc button.", "An icon before a line is an ornament."]
    assert not document.withheld

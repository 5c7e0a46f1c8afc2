"""Text that a reader cannot see is not extracted, and text that they can see is."""

import pymupdf
import pytest
from pdfs import Sheet

WHITE, BLACK, NAVY = (1, 1, 1), (0, 0, 0), (0, 0.1, 0.4)
PATCH = (60, 280, 300, 310)


def secret(sheet, **options):
    return sheet.text(72, 300, "secret words", **options)


def wrapped(sheet, before, resources=None):
    """The secret, drawn after the given operators."""
    secret(sheet)
    document, xref = sheet.document, sheet.page.get_contents()[-1]
    document.update_stream(xref, b"q " + before + b" " + document.xref_stream(xref) + b" Q")
    if resources:
        document.xref_set_key(int(document.xref_get_key(sheet.page.xref, "Resources")[1].split()[0]), *resources)


def noise():
    return Sheet((240, 30)).box(0, 0, 120, 30, fill=NAVY).box(20, 5, 60, 20, fill=(0.6, 0.6, 0.6)).png()


HIDDEN = {
    "render mode 3": lambda s: secret(s, render_mode=3),
    "clip-only render mode": lambda s: wrapped(s, b"7 Tr"),
    "white on white": lambda s: secret(s, color=WHITE),
    "nearly white": lambda s: secret(s, color=(0.98, 0.98, 0.98)),
    "the colour of its ground": lambda s: secret(s.box(*PATCH, fill=NAVY), color=NAVY),
    "transparent": lambda s: secret(s, fill_opacity=0),
    "nearly transparent": lambda s: secret(s, fill_opacity=0.01),
    "under a white box": lambda s: secret(s).box(*PATCH, fill=WHITE),
    "under a picture": lambda s: secret(s).picture(*PATCH, noise()),
    "tiny": lambda s: secret(s, size=0.8),
    "off the page": lambda s: s.text(700, 300, "secret words"),
    "clipped away": lambda s: wrapped(s, b"0 0 10 10 re W n"),
    "blended away": lambda s: wrapped(s.box(*PATCH, fill=WHITE), b"/B gs", ("ExtGState", "<</B <</BM /Lighten>>>>")),
    "in a layer that is off": lambda s: secret(s, oc=s.document.add_ocg("off", on=False)),
    "white, under visible text": lambda s: s.text(72, 100, "secret", color=WHITE),
}


@pytest.mark.parametrize("hide", HIDDEN.values(), ids=HIDDEN)
def test_hidden_text_is_left_out(pipeline, hide):
    sheet = Sheet().text(72, 100, "Plain text")
    hide(sheet)
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["Plain", "text"]


def highlighted(sheet):
    secret(sheet).page.add_highlight_annot(pymupdf.Rect(PATCH))


VISIBLE = {
    "white on navy": lambda s: secret(s.box(*PATCH, fill=NAVY), color=WHITE),
    "white on a picture": lambda s: secret(s.picture(*PATCH, noise()), color=WHITE),
    "red on an equally bright green": lambda s: secret(s.box(*PATCH, fill=(0, 0.51, 0)), color=(1, 0, 0)),
    "light grey": lambda s: secret(s, color=(0.8, 0.8, 0.8)),
    "small print": lambda s: secret(s, size=3.5),
    "outlined": lambda s: secret(s, size=20, render_mode=1),
    "white with a black outline": lambda s: secret(s, size=20, render_mode=2, fill=WHITE, color=BLACK),
    "under a tint": lambda s: secret(s).box(*PATCH, fill=(1, 1, 0), fill_opacity=0.4),
    "under a highlighter": highlighted,
}


@pytest.mark.parametrize("show", VISIBLE.values(), ids=VISIBLE)
def test_visible_text_is_kept(pipeline, show):
    sheet = Sheet()
    show(sheet)
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["secret", "words"]


def test_a_figure_that_was_painted_over_gives_way_to_its_correction(pipeline):
    sheet = Sheet().text(72, 100, "Total").text(120, 100, "4,800").box(116, 88, 170, 104, fill=WHITE)
    sheet.text(120, 100, "9,150")
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["Total", "9,150"]


def test_replacement_text_cannot_say_what_the_page_does_not(pipeline):
    sheet = Sheet().text(72, 100, "Pay 50 euros")
    xref = sheet.page.get_contents()[-1]
    lie = b"/Span <</ActualText (Pay 80 euros)>> BDC " + sheet.document.xref_stream(xref) + b" EMC"
    sheet.document.update_stream(xref, lie)
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["Pay", "50", "euros"]


def test_a_thin_dash_is_seen_wherever_it_falls_between_pixels(pipeline):
    sheet = Sheet()
    for step in range(40):
        sheet.text(72 + step * 0.37, 100 + step * 12.07, "−", size=6, font="tiro")
    assert len(pipeline.page(sheet, "extract").words) == 40


@pytest.mark.parametrize("hidden", [{"color": WHITE}, {"fill_opacity": 0.01}, {"size": 1}])
def test_hidden_text_does_not_pass_as_part_of_a_visible_word(pipeline, hidden):
    start = 100 - pymupdf.get_text_length("Table", fontsize=hidden.get("size", 11))
    sheet = Sheet().text(start, 100, "Table", **hidden).text(100, 100, "borrowed")
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["borrowed"]


def test_a_word_in_two_visible_colours_is_one_word(pipeline):
    sheet = Sheet().text(100 - pymupdf.get_text_length("re"), 100, "re", color=(1, 0, 0)).text(100, 100, "start")
    assert [word.text for word in pipeline.page(sheet, "extract").words] == ["restart"]

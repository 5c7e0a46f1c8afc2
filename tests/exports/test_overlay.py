import io

import pytest
from pdfs import PROSE, Sheet
from PIL import Image

from pagegate.exports.overlay import draw_overlay
from pagegate.processors.source import PDF, SourceFile


@pytest.mark.parametrize("rotation", [0, 90])
def test_each_element_is_framed_where_the_page_shows_it(pipeline, rotation):
    sheet = Sheet().text(72, 200, "Pump care", 18, "hebo").paragraph(72, 260, PROSE)
    sheet.page.set_rotation(rotation)
    data = sheet.pdf()
    document = pipeline.parse(data)
    picture = Image.open(io.BytesIO(draw_overlay(document, SourceFile(data, PDF), 1))).convert("RGB")
    assert (picture.width > picture.height) == bool(rotation)

    def edge_is(element, channel):
        x, y, width, height = element.bbox.normalized
        left, row = round((x + width) * picture.width), round((y + 0.7 * height) * picture.height)
        pixels = [picture.getpixel((column, row)) for column in range(left - 2, left + 3)]
        return any(pixel[channel] > pixel[2 - channel] + 60 for pixel in pixels)

    heading, paragraph = document.elements
    assert edge_is(heading, 0) and edge_is(paragraph, 2)

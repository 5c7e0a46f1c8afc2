"""Lines are cut from a raster with all of their ink."""

import numpy as np
import pytest
import scans
from pdfs import Sheet

from pagegate.processors.ocr.image.lines import find_lines
from pagegate.processors.ocr.image.pixels import find_components


@pytest.mark.parametrize("font", ["helv", "tiro", "hebo"])
@pytest.mark.parametrize("text", ["Öffnung", "État des lieux Änderung", "ÜBER", "mini review"])
def test_accents_and_dots_stay_with_their_line(text, font):
    image = scans.pixels(Sheet((200, 40)).text(10, 25, text, 12, font))
    [strip] = find_lines(image, 33).strips
    assert len(find_components(strip.ink).boxes) == len(find_components(image < 150).boxes)


def test_components_have_their_boxes_and_areas():
    mask = np.array([[1, 1, 0, 1], [0, 1, 0, 1], [0, 0, 0, 1]], bool)
    _, boxes, areas = find_components(mask)
    assert (boxes[1:].tolist(), areas.tolist()) == ([[0, 0, 2, 2], [3, 0, 4, 3]], [0, 3, 3])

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


def test_more_components_than_narrow_labels_can_count():
    mask = np.zeros((600, 600), bool)
    mask[::2, ::2] = True
    assert len(find_components(mask).boxes) == 300 * 300 + 1


def test_a_descender_that_touches_the_next_line_stays_in_both():
    sheet = Sheet((200, 50)).text(10, 20, "dnnnpnnnd", 12).text(10, 32, "dnnnlnnnd", 12)
    image = scans.pixels(sheet.rule(38, 20, 38, 26, width=1))
    assert [len(strip.runs) for strip in find_lines(image, 33).strips] == [9, 9]


def test_light_print_on_a_low_bar_is_made_dark():
    image = scans.pixels(Sheet((200, 40)).box(5, 14, 70, 24, fill=0).text(12, 22, "Step 2 of 14", 8, color=1))
    [strip] = find_lines(image, 33).strips
    assert (len(strip.runs), strip.ink.mean() < 0.4) == (9, True)

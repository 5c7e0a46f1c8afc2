"""Words that Latin and Cyrillic draw alike take their script from their company."""

import numpy as np
import pytest

from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.scripts.homoglyphs import AS_LATIN, settle_homoglyphs
from pagegate.processors.ocr.text.pieces import OcrLine, Piece
from pagegate.schemas.geometry import Box


def settled(text):
    line = OcrLine(None, [Piece(word, 0, 1, 0.9, None) for word in text.split()])
    settle_homoglyphs([line])
    return " ".join(piece.text for piece in line.pieces)


@pytest.mark.parametrize(
    "text",
    [
        "Все расходы несёт заказчик, а насос меняют с актом КС-2",
        "Сигнал E417 звучит при 5 MPa и 40 °C в XX веке",
        "Запустите git copy files через USB-порт",
        "Установите Debian с GNOME",
        "A cop may copy a cap",
    ],
)
def test_a_word_takes_the_script_of_its_line_unless_it_is_a_code_or_a_unit(text):
    assert settled(text.translate(AS_LATIN)) == text


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("глава З.1 закона No 52-Ф3", "глава 3.1 закона № 52-ФЗ"),
        ('3аказчик 000 "Луч"', 'Заказчик ООО "Луч"'),
        ("сигнал NO615 в 1б8 случаях", "сигнал NO615 в 168 случаях"),
        ("итого 12 000 рублей, No smoking", "итого 12 000 рублей, No smoking"),
    ],
)
def test_figures_and_letters_of_one_shape(read, meant):
    assert settled(read) == meant


@pytest.mark.parametrize(("second", "first"), [("2.", "1."), ("II.", "I.")])
def test_the_first_number_of_a_list_follows_the_second(second, first):
    lines = [
        OcrLine(Strip(np.zeros((20, 30), np.uint8), Box(0, y, 30, y + 20), em=28), [Piece(text, 0, 30, 0.7, None)])
        for y, text in ((0, "I."), (40, second))
    ]
    settle_homoglyphs(lines)
    assert lines[0].text == first

"""The characters that the line model knows, and how each is split into a class and a mark."""

import string
import unicodedata
from functools import cache

RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
TWINS = dict(zip("АВСЕНКМОРТХІЈасеорхуіј", "ABCEHKMOPTXIJaceopxyij", strict=True))
"""Cyrillic letters that are drawn as Latin ones. Each pair is one class, and the decoder picks the script."""
BULLETS = "•·※○●□■△▲▶◆①②③④⑤⑥⑦⑧⑨✓★☑"
SIGNS = "«»„“”‘’–—№°±×µΩ…§©®→≤≥₩€£「」†‡¶™¥¢½¼¾÷≈≠∞√←↑↓‰¡¿"
GREEK = "αβγδεηθλπρστφχψωΔΣ"
"""Those that formulas use. Greek prose is not read."""
SYLLABLE, UNKNOWN = "가", "\ufffd"
"""The class of every Hangul syllable, and that of every character that the model does not know."""
CLASSES = [
    "",
    " ",
    SYLLABLE,
    UNKNOWN,
    *string.ascii_letters + string.digits + string.punctuation + BULLETS + SIGNS + GREEK + "ßæÆœŒøØłŁđĐðþÞı",
    *(each for each in RUSSIAN + RUSSIAN.upper() + "єЄґҐђЂљЉњЊћЋџЏ" if each not in {*TWINS, "ё", "Ё"}),
]
RAISED = "^"
SUPERSCRIPTS, SUBSCRIPTS, FIGURES = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "₀₁₂₃₄₅₆₇₈₉", "0123456789-+"
MARKS = ["", RAISED, *"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0326\u0327\u0328"]
"""A letter's accent is predicted beside its class, so that what is learnt of "é" holds for "ś"."""


@cache
def label(character: str) -> tuple[int, int]:
    """The indices of a character's class and of its mark. A subscript is read as a plain figure."""
    base, mark = character, ""
    if "가" <= character <= "힣":
        base = SYLLABLE
    elif character in SUPERSCRIPTS + SUBSCRIPTS:
        base, mark = (FIGURES * 2)[(SUPERSCRIPTS + SUBSCRIPTS).index(character)], RAISED * (character in SUPERSCRIPTS)
    elif character not in CLASSES:
        parts = unicodedata.normalize("NFD", character)
        base, mark = parts[0], parts[1:]
    base = TWINS.get(base, base)
    if base not in CLASSES or mark not in MARKS:
        return CLASSES.index(UNKNOWN), 0
    return CLASSES.index(base), MARKS.index(mark)

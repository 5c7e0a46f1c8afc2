"""What a word's letters say about its script."""

import re

from pagegate.processors.ocr.text.pieces import Piece

CONVINCING = 0.8
"""The confidence of a reading that can overrule another engine's."""

_SYLLABLES = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3"
_FOREIGN = f"\u0370-\u1cff{_SYLLABLES}"
_MARKS = r""".,:;!?()«»"'“”„…/\-–—"""
SYLLABLE, FOREIGN_LETTER = re.compile(f"[{_SYLLABLES}]"), re.compile(f"[{_FOREIGN}]")
FOREIGN_WORD = re.compile(rf"[{_MARKS}]*[{_FOREIGN}][{_FOREIGN}{_MARKS}]*")

TWINS = str.maketrans("АВЕКМНОРСТХУЗавекмнорстхузбги", "ABEKMHOPCTXY3aBeKMHopcTxy36ru")
"""Cyrillic letters, and what the Latin engine takes them for."""
_SAME_SHAPE = frozenset("АВЕКМНОРСТХУЗавекмнорстхуз")
_ODD_CASE = re.compile("[а-я][А-Я][а-я]{2}|[А-Я]{2}-[а-я]")
_CYRILLIC_LOOK = re.compile("(?:[ABEKMHOPCTXYaeopcxykΠ∏κΛΦΓ]|II|N(?=[AOP]))+")
_NO_LATIN_WORD = re.compile("[a-z][A-Z]|[ABEHKOPT]II|II[ABEHKOPY]|[Π∏]")
_GREEK = re.compile("[α-ω].?[α-ω].?[α-ω]")


def well_formed(text: str) -> bool:
    """Whether it is written as a foreign word is, unlike "тТогг" for "mTorr"."""
    return bool(FOREIGN_WORD.fullmatch(text)) and not _ODD_CASE.search(text)


def convincing(piece: Piece) -> bool:
    return piece.confidence >= CONVINCING and well_formed(piece.text)


def evidence(pieces: list[Piece]) -> int:
    """Letters that can only be of a foreign script, in words that were read well. A syllable counts double."""
    letters = FOREIGN_LETTER.findall("".join(piece.text for piece in pieces if convincing(piece)))
    return sum(2 if SYLLABLE.match(letter) else 1 for letter in letters if letter not in _SAME_SHAPE)


def has_twin(latin: str) -> bool:
    """Whether this could be what the Latin engine makes of a Cyrillic or a Greek word."""
    return bool(_CYRILLIC_LOOK.fullmatch(re.sub(r"[\W\d]", "", latin)) or _GREEK.search(latin))


def may_be_latin(text: str) -> bool:
    return text.isascii() and not _NO_LATIN_WORD.search(text)


def mangled(latin: Piece) -> bool:
    """Whether it very likely is: "OIIACHO" for "ОПАСНО", or Greek with the Latin engine's accents."""
    if latin.reader.locates_glyphs and _GREEK.search(latin.text):
        return True
    word = latin.text.strip(".,:!")
    if len(word) < 4 or not has_twin(word) or re.search(r"[^\w∏]|[1-9]|00", word):
        return False
    return latin.confidence < CONVINCING or bool(_NO_LATIN_WORD.search(word))

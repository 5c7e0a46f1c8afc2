"""What a word's letters say about its script."""

import re

from pagegate.processors.ocr.text.pieces import FOREIGN_LETTER, Piece

CONVINCING = 0.8
"""The confidence of a reading that can overrule another engine's."""

SYLLABLE = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_SAME_SHAPE = frozenset("АВЕКМНОРСТХУЗавекмнорстхуз")
_CYRILLIC_LOOK = re.compile("(?:[ABEKMHOPCTXYaeopcxykΠ∏κΛΦΓ]|II|N(?=[AOP]))+")
_NO_LATIN_WORD = re.compile("[a-z][A-Z]|[ABEHKOPT]II|II[ABEHKOPY]|[Π∏]")
_GREEK = re.compile("[α-ω].?[α-ω].?[α-ω]")


def evidence(pieces: list[Piece]) -> int:
    """Letters that can only be of a foreign script, in words that were read well. A syllable counts double."""
    letters = FOREIGN_LETTER.findall("".join(piece.text for piece in pieces if piece.confidence >= CONVINCING))
    return sum(2 if SYLLABLE.match(letter) else 1 for letter in letters if letter not in _SAME_SHAPE)


def has_twin(latin: str) -> bool:
    """Whether this could be what the Latin engine makes of a Cyrillic or a Greek word."""
    return bool(_CYRILLIC_LOOK.fullmatch(re.sub(r"[\W\d]", "", latin)) or _GREEK.search(latin))


def may_be_latin(text: str) -> bool:
    return text.isascii() and not _NO_LATIN_WORD.search(text)


def mangled(latin: Piece) -> bool:
    """Whether a Latin reading is very likely of another script: "OIIACHO" for "ОПАСНО", or a run of Greek letters."""
    if latin.reader.locates_glyphs and _GREEK.search(latin.text):
        return True
    word = latin.text.strip(".,:!")
    if len(word) < 4 or not has_twin(word) or re.search(r"[^\w∏]|[1-9]|00", word):
        return False
    return latin.confidence < CONVINCING or bool(_NO_LATIN_WORD.search(word))

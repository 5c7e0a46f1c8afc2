"""Picks the script of words such as "сор" and "cop", whose letters Latin and Cyrillic draw alike."""

import re
from itertools import pairwise

from pagegate.processors.ocr.text.pieces import SURE, OcrLine, Piece
from pagegate.schemas.tokens import LATIN_UNITS

CYRILLIC_TWINS, LATIN_TWINS = "АВСЕНКМОРТХЁасеорхуё", "ABCEHKMOPTXËaceopxyë"
AS_LATIN, AS_CYRILLIC = str.maketrans(CYRILLIC_TWINS, LATIN_TWINS), str.maketrans(LATIN_TWINS, CYRILLIC_TWINS)

_LETTERS = re.compile("[A-Za-zËë\u0400-\u04ff]+")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_ALWAYS_LATIN = re.compile(r"\W*(?:[A-Z]{1,5}-?\d{2,}.*|X{2,3}\W*)|.*°C\W*|.*\d[xX]\d.*")
"""A code, a Roman numeral, degrees Celsius or a size."""
_UNIT = re.compile(rf"(?:{LATIN_UNITS})\W*")
_RUSSIAN_PREPOSITIONS = frozenset(["c", "co", "o", "y"])
_LETTER_AS_THREE = re.compile(r"(?<![^\W\d])(?<![^\W\d]\.)З(?![.-]?[^\W\d]|-\d)")
_THREE_AS_LETTER = re.compile(r"(?<!\d)3(?=[а-я]{3}|[А-Я]{2})|(?<=[А-Я])3(?=[А-Я])|(?<=\d-Ф)3|(?<=[А-Я]{4})3\b")
"""The letter "З" and the figure 3 are told apart by their company: "3.1", "Закон" and "52-ФЗ"."""
_ITEM_NUMBER = re.compile(r"(?:\d{1,2}|[IVl]{1,3})[.)]")
_COMPANY = re.compile("[O0]{3}")
"""Before a name in quotes, this is "ООО", a limited company, and no number."""


def settle_homoglyphs(lines: list[OcrLine]) -> None:
    """A word follows its other letters, or else its neighbours in the line, or else most of the page."""
    _settle_first_item(lines)
    for piece in (piece for line in lines for piece in line.pieces if re.search("[З3б]", piece.text)):
        piece.text = re.sub(r"б(?=\d)", "6", piece.text)
        piece.text = _THREE_AS_LETTER.sub("З", _LETTER_AS_THREE.sub("3", piece.text))
    if not any(_CYRILLIC.search(line.text) for line in lines):
        return
    votes = [_script(piece.text) for line in lines for piece in line.pieces]
    if "cyrillic" not in votes:
        return
    usual = "cyrillic" if 2 * votes.count("cyrillic") >= votes.count("latin") else "latin"
    for line in lines:
        scripts = [_script(piece.text) for piece in line.pieces]
        for index, piece in enumerate(line.pieces):
            if _is_company(piece, line.pieces[index + 1 :], "cyrillic" in scripts or usual == "cyrillic"):
                piece.text, piece.confidence, piece.alternatives = "ООО", max(piece.confidence, 0.9), []
            elif "cyrillic" in scripts and _is_number_sign(piece, line.pieces[index + 1 :]):
                piece.text = re.sub(
                    "^(?:N[oOe°]|№)[lI]?", lambda sign: "№1" if sign[0][-1] in "lI" else "№", piece.text
                )
            elif _LETTERS.search(piece.text):
                script = scripts[index] or _from_context(line, index, scripts) or usual
                piece.text = _LETTERS.sub(lambda run, script=script: _in_script(run[0], script), piece.text)  # type: ignore[misc]


def _settle_first_item(lines: list[OcrLine]) -> None:
    """A list's number that reads as "I." or "l." is "1." if the next number below it is "2."."""
    numbered = [line for line in lines if line.pieces and _ITEM_NUMBER.fullmatch(line.pieces[0].text)]
    for line, following in pairwise(sorted(numbered, key=lambda line: line.strip.box.y0)):
        number, stop = line.pieces[0], line.pieces[0].text[-1]
        aligned = abs(line.strip.box.x0 - following.strip.box.x0) < line.strip.em
        if number.text[:-1] in ("I", "l", "1") and following.pieces[0].text == f"2{stop}" and aligned:
            number.text, number.confidence = f"1{stop}", max(number.confidence, SURE)


def _script(text: str) -> str | None:
    """That of most of the letters which only one script has."""
    letters = "".join(_LETTERS.findall(text))
    latin = sum(letter.isascii() and letter not in LATIN_TWINS for letter in letters)
    cyrillic = sum(letter >= "\u0400" and letter not in CYRILLIC_TWINS for letter in letters)
    return "cyrillic" if cyrillic and cyrillic >= latin else "latin" if latin else None


def _in_script(letters: str, script: str) -> str:
    return letters.translate(AS_CYRILLIC if (_script(letters) or script) == "cyrillic" else AS_LATIN)


def _from_context(line: OcrLine, index: int, scripts: list[str | None]) -> str | None:
    text = line.pieces[index].text.translate(AS_LATIN)
    counted = index > 0 and line.pieces[index - 1].text[-1:].isdigit()
    if _ALWAYS_LATIN.fullmatch(text) or (counted and _UNIT.fullmatch(text)):
        return "latin"
    if "cyrillic" not in scripts:
        return "latin" if "latin" in scripts else None
    beside = [next(filter(None, side), None) for side in (scripts[:index][::-1], scripts[index + 1 :])]
    return "latin" if beside == ["latin", "latin"] and text not in _RUSSIAN_PREPOSITIONS else "cyrillic"


def _is_number_sign(piece: Piece, following: list[Piece]) -> bool:
    """Many fonts draw "№" as "No"."""
    return bool(
        re.match(r"(?:(?:N[oe°]|№) ?|NO )(?:\d|[lI]\b)", " ".join(each.text for each in [piece, *following[:1]]))
    )


def _is_company(piece: Piece, following: list[Piece], russian: bool) -> bool:
    quoted = bool(following) and following[0].text[:1] in tuple('«"“„')
    return russian and quoted and bool(_COMPANY.fullmatch(piece.text.translate(AS_LATIN)))

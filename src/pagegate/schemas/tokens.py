"""The built-in critical tokens: text in which one wrong character does harm."""

from pagegate.schemas.languages import FIRST_CJK, any_of, phrases

# Korean joins its particles to the word before, so \b would miss "E204가". Only these characters continue a token.
WORD = "0-9A-Za-zА-Яа-яЁёЄІЇҐєіїґ"
START, END = f"(?<![{WORD}])", f"(?![{WORD}])"
CAPITAL = "[A-ZА-Я]"
NUMBER = r"(?:(?<![\d.,])[-−+±])?\d{1,12}(?:[.,]\d{1,12}){0,4}"

LATIN_UNITS = (
    r"m?Torr|[hkMG]?Pa|m?bar|psi|mmHg|sccm|slm|rpm|pp[mb]|dB|[kMG]?Hz|[mk]?V(?:AC|DC)?|m?Ah|mA|[kM]?Wh?|[kM]?Ω"
    r"|N·?m|kN|[nµμmck]m|[µμmk]g|[mµμ][lL]|[lL]/min|m/s|km/h|ms|min|°\s?[CFС]|[℃℉%]"
)
# After a number, a lone letter is as often a word or a label as a unit: "1850 A new age", "2019 г.".
ONE_LETTER_UNITS = r"[ALmgsВАНмл](?!\s?[A-Za-zА-Яа-я'’])"


def _words(key: str, cjk: bool) -> str:
    """CJK words are listed apart, because no space need stand before or after them."""
    return any_of([phrase for phrase in phrases(key) if (phrase >= FIRST_CJK) == cjk])


UNITS = rf"(?:{LATIN_UNITS}|{_words('critical.units', False)}|{ONE_LETTER_UNITS}){END}|{_words('critical.units', True)}"

CRITICAL_TOKENS = {
    "alarm_code": rf"{START}{CAPITAL}{{1,3}}\d{{3,5}}{END}",
    "part_id": rf"{START}{CAPITAL}{{1,5}}-\d{{2,}}(?:-?[0-9A-ZА-Я]){{0,20}}{END}",
    "quantity": rf"{START}{NUMBER}\s?(?:{UNITS})",
    "safety_state": f"{START}{_words('critical.states', False)}{END}|{_words('critical.states', True)}",
}

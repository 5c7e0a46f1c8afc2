"""The built-in critical tokens: text in which one wrong character does harm."""

# Korean joins its particles to the word before, so \b would miss "E204가". Only these characters continue a token.
WORD = "0-9A-Za-zА-Яа-яЁё"
START, END = f"(?<![{WORD}])", f"(?![{WORD}])"
CAPITAL = "[A-ZА-Я]"
NUMBER = r"(?:(?<![\d.,])[-−+±])?\d{1,12}(?:[.,]\d{1,12}){0,4}"

LATIN_UNITS = (
    r"m?Torr|[hkMG]?Pa|m?bar|psi|mmHg|sccm|slm|rpm|pp[mb]|dB|[kMG]?Hz|[mk]?V(?:AC|DC)?|m?Ah|mA|[kM]?Wh?|[kM]?Ω"
    r"|N·?m|kN|[nµμmck]m|[µμmk]g|[mµμ][lL]|[lL]/min|m/s|km/h|ms|min|°\s?[CFС]|[℃℉%]"
)
RUSSIAN_UNITS = (
    r"м?Торр|[гкМГ]?Па|м?бар|атм|об/мин|л/мин|м/с|км/ч|дБ|[кМГ]?Гц|[мк]В|мА|[кМ]?Вт|[кМ]?Ом|Н·?м|кН"
    r"|мкм|[нмск]м|[мк]г|мл|мс|мин"
)
KOREAN_UNITS = "밀리미터|센티미터|킬로그램|밀리리터|파스칼|암페어|퍼센트|미터|그램|리터|볼트|와트|기압|시간|[도초분]"
# After a number, a lone letter is as often a word or a label as a unit: "1850 A new age", "2019 г.".
ONE_LETTER_UNITS = r"[ALmgsВАНмл](?!\s?[A-Za-zА-Яа-я'’])"

ENGLISH_STATES = "ON|OFF|OPEN|CLOSED?|(?:UN)?LOCKED|LOCKOUT|(?:DE-)?ENERGI[SZ]ED|(?:EN|DIS)ABLED|(?:E-)?STOP|DO NOT"
RUSSIAN_STATES = "ВЫ?КЛ(?:ЮЧЕН[АО]?)?|(?:ОТ|ЗА)КРЫТ[АО]?|(?:ЗА|РАЗ)БЛОКИРОВАН[АО]?|СТОП|ЗАПРЕЩЕНО"
KOREAN_STATES = "켜짐|꺼짐|열림|닫힘|잠김|비상 ?정지"

CRITICAL_TOKENS = {
    "alarm_code": rf"{START}{CAPITAL}{{1,3}}\d{{3,5}}{END}",
    "part_id": rf"{START}{CAPITAL}{{1,5}}-\d{{2,}}(?:-?[0-9A-ZА-Я]){{0,20}}{END}",
    "quantity": rf"{START}{NUMBER}\s?(?:(?:{LATIN_UNITS}|{RUSSIAN_UNITS}|{ONE_LETTER_UNITS}){END}|{KOREAN_UNITS})",
    "safety_state": rf"{START}(?:{ENGLISH_STATES}|{RUSSIAN_STATES}){END}|{KOREAN_STATES}",
}

"""Formats list numbers as letters, Roman numerals and so on."""

ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"),
    (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "chicago": "*†‡§",
}
"""After the last letter the first comes twice: y, z, aa, bb."""
ENCLOSED = {"decimalEnclosedCircle": ("①", 20), "decimalEnclosedCircleChinese": ("①", 20), "circledHangul": ("㉮", 14)}
CAPITALS = {"upperLetter": "lowerLetter", "upperRoman": "lowerRoman", "russianUpper": "russianLower"}
HAN = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
LARGEST = 3999


def counter(number: int, style: str) -> str:
    """Formats a number in one of Word's `numFmt` styles. An unknown style gives Arabic numerals."""
    if style == "none":
        return ""
    if not 0 < number <= LARGEST:
        return str(number)
    if style in CAPITALS:
        return counter(number, CAPITALS[style]).upper()
    if alphabet := ALPHABETS.get(style):
        turns, index = divmod(number - 1, len(alphabet))
        return alphabet[index] * (turns + 1)
    if style in ENCLOSED and number <= ENCLOSED[style][1]:
        return chr(ord(ENCLOSED[style][0]) + number - 1)
    if style == "lowerRoman":
        text = ""
        for value, letters in ROMAN:
            times, number = divmod(number, value)
            text += letters * times
        return text
    if style in HAN and number < 100:
        digits = ["", *"一二三四五六七八九"]
        tens, units = divmod(number, 10)
        return digits[tens] * (tens > 1) + "十" * (tens > 0) + digits[units]
    return f"{number:02}" if style == "decimalZero" else str(number)

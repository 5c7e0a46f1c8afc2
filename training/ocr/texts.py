# ruff: noqa: SIM905
"""Random lines of Korean, Russian and English, from message catalogues and word lists, with codes and numbers."""

import gettext
import random
import re
import string
import unicodedata
from pathlib import Path

RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
TWINS = dict(zip("АВСЕНКМОРТХасеорху", "ABCEHKMOPTXaceopxy", strict=True))
"""Cyrillic letters that are drawn as Latin ones. Each pair is one class, and the decoder picks the script."""
BULLETS = "•·※○●□■△▲▶◆①②③④⑤⑥⑦⑧⑨✓"
SIGNS = "«»„“”‘’–—№°±×µΩ…§©®→≤≥₩€£²³「」"
SYLLABLE, UNKNOWN = "가", "\ufffd"
"""The class of every Hangul syllable, and that of every character that the model does not know."""
CLASSES = [
    "",
    " ",
    SYLLABLE,
    UNKNOWN,
    *string.ascii_letters + string.digits + string.punctuation + BULLETS + SIGNS,
    *(letter for letter in RUSSIAN + RUSSIAN.upper() if letter not in TWINS),
]
COMMON_SYLLABLES = [text for text in map(chr, range(0xAC00, 0xD7A4)) if len(text.encode("euc_kr")) == 2]
OTHER_SCRIPTS = [
    "".join(map(chr, range(0x4E00, 0x9FA0, 23))),
    "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年日月本前後比美韓対会社用業",
    "あいうえおかきくさしすたちてとなにのはまもらりるれをんアイカキクサシスタテトナラリルン",
    "αβγδεζηθλξπςσφψωΔΘΞΣΨ",
    "אבגדהזחטכלמנעפצקרשת",
    "աբգդեզէըթժիլխծկձղճմնշ",
]
ACCENTED = {each[0]: each[1:] for each in "aàáâäãå eéèêëę iíîï oóôöõ uúüù nñń cçćč sšśß zžż еє".split()}
UNITS = (
    "mTorr kPa MPa Pa bar psi rpm ppm dB Hz kHz MHz GHz V mV kV mA A W kW kWh kΩ N·m mm cm km µm m m² m³ kg mg g ml "
    "L l/min m/s ms min s °C °C °F % % MB GB"
).split()
LOCAL_UNITS = {
    "en": UNITS,
    "ru": "кПа МПа бар об/мин мм см м м² кг г г. кВт Вт В А мА Ом Гц шт. руб. тыс. млн ч мин л °C %".split(),
    "ko": "년 월 일 개 원 명 만명 억원 초 분 회 도 호 장 % %p 시간".split(),
}
ABBREVIATIONS = "ООО ООО ОАО ЗАО АО ПАО ГОСТ СНиП РФ ТУ ИНН ОГРН НДС ФЗ ТЗ ПО т.д. т.е. п. ст. ул. д. стр.".split()
PARTICLES = "은 는 이 가 을 를 의 에 에서 로 으로 와 과 도 만 이다. 입니다. 합니다. 했다. 있다. 및 등 였음".split()
BRACKETS = {
    "en": ["()", "()", "[]", '""', "“”", "‘’", "''", "<>", "{}"],
    "ru": ["()", "()", "«»", "«»", "«»", '""', "„“", "[]"],
    "ko": ["()", "()", "[]", '""', "“”", "‘’", "「」", "<>"],
}


class Texts:
    def __init__(self, root: Path, chance: random.Random) -> None:
        self.chance = chance
        self.words = {
            "en": _words(root / "usr/share/dict/american-english", "[A-Za-z]+"),
            "ru": _words(root / "usr/share/hunspell/ru_RU.dic", "[А-Яа-яЁё]+"),
            "ko": _words(root / "usr/share/hunspell/ko.dic", "[가-힣]+"),
        }
        korean, russian = _catalogues(root, "ko"), _catalogues(root, "ru")
        self.prose = {"en": _prose(russian), "ru": _prose(russian.values()), "ko": _prose(korean.values())}

    def line(self, language: str, length: int) -> str:
        """About this many characters, and at least one word."""
        chance, words = self.chance, []
        bracketing = chance.choice([0.02, 0.02, 0.15])
        if chance.random() < 0.08:
            words.append(chance.choice([*BULLETS, *"••--–—*#$", f"{self._digits(2)}.", f"{self._digits(1)})"]))
        while not words or sum(map(len, words)) + len(words) < length:
            for word in self._phrase(language, tokens=0.4 if length < 6 else 0.25):
                if chance.random() < bracketing:
                    left, right = chance.choice(BRACKETS[language])
                    word = left + word + right
                    word = words.pop() + word if language == "ko" and words and left == "(" else word
                words.append(word + (chance.choice(",,,,....:;!?…") if chance.random() < 0.08 else ""))
                if sum(map(len, words)) + len(words) >= length:
                    break
        text = " ".join(words)
        return text.upper().replace("Μ", "µ") if chance.random() < 0.05 else text

    def unknown_line(self, length: int) -> str:
        letters = self.chance.choice(OTHER_SCRIPTS)
        sizes = self.chance.choices(range(1, 9), k=length // 5 + 1)
        return " ".join("".join(self.chance.choices(letters, k=size)) for size in sizes)

    def _phrase(self, language: str, tokens: float) -> list[str]:
        chance, draw = self.chance, self.chance.random()
        particle = chance.choice(PARTICLES) if language == "ko" and chance.random() < 0.4 else ""
        if draw < tokens:
            return (self._token(language) + particle).split()
        if draw < tokens + 0.04 and language != "en":
            return (" ".join(self._phrase("en", 0)[:2]) + particle).split()
        if (draw := chance.random()) < 0.35:
            start = chance.randrange(len(self.prose[language]))
            return self.prose[language][start : start + chance.randint(2, 6)]
        if draw > (0.75 if language == "ko" else 0.93):
            letters = {"ko": COMMON_SYLLABLES, "ru": RUSSIAN, "en": string.ascii_lowercase}[language]
            return ["".join(chance.choices(letters, k=chance.randint(1 if language == "ko" else 2, 5)))]
        word = chance.choice(self.words[language])
        if chance.random() < (0.03 if language == "en" else 0.003):
            at = chance.randrange(len(word))
            word = word[:at] + chance.choice(ACCENTED.get(word[at], word[at])) + word[at + 1 :]
        return [(word.capitalize() if chance.random() < 0.2 else word) + particle + "-" * (chance.random() < 0.03)]

    def _digits(self, most: int) -> str:
        return "".join(self.chance.choices("0001" + string.digits, k=self.chance.randint(1, most)))

    def _token(self, language: str) -> str:
        """A number, a code, an address or a sign."""
        chance, digits, pick = self.chance, self._digits, self.chance.choice
        local = language == "ru" and chance.random() < 0.6

        def capitals(most: int) -> str:
            letters = "АБВГДЕЖЗЗИКЛМНОООПРСТУФХЦЧШЭЮЯ" if local else string.ascii_uppercase
            return "".join(chance.choices(letters, k=chance.randint(1, most))).rstrip("З") or "А"

        def word() -> str:
            return pick(self.prose["en"]).strip(string.punctuation).lower()[:9] or "x"

        number = pick([*[""] * 8, *"-+±~$€£₩"]) + digits(3) + pick(["", "", f".{digits(2)}", f",{digits(3)}"])
        makers = [
            lambda: number,
            lambda: digits(5),
            lambda: number + pick([" ", " ", ""]) + pick(UNITS),
            lambda: number + pick([" ", ""]) + pick(LOCAL_UNITS[language]),
            lambda: pick("....--/:–").join(digits(pick([1, 2, 4])) for _ in range(chance.randint(2, 4))),
            lambda: capitals(3) + pick(["", "-"]) + digits(5) + pick(["", "", "", capitals(1), f"-{capitals(2)}"]),
            lambda: pick([capitals(5), capitals(5), pick(ABBREVIATIONS)]) if local else capitals(5),
            lambda: pick(["", "", "1", "11", "20"]) + digits(2) + pick(["", "", ".", ",", ";", ")"]),
            lambda: pick(["№ ", "№ ", "№", "N ", ""]) + digits(3) + pick(["", "-ФЗ", "-р", pick("абвг")]) if local
            else pick(["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "XI", "XX"]) + pick(["", "."]),
            lambda: f"{capitals(1)}.{capitals(1)}." if local else word() + word().capitalize() + pick(["", digits(2)]),
            lambda: pick(["", "", "/", "--", "https://", "www."]) + pick("/._-@=").join([word(), word()]) + pick(
                ["", "", "/", ".org", ".html", digits(2)]
            ),
            lambda: pick(string.punctuation + SIGNS + "–—–—-") + pick(["", "", word(), digits(2)]),
        ]  # fmt: skip
        return pick(makers)()


def _words(path: Path, pattern: str) -> list[str]:
    entries = (line.split("/")[0] for line in unicodedata.normalize("NFC", path.read_text()).splitlines())
    return [entry for entry in entries if re.fullmatch(pattern, entry)]


def _catalogues(root: Path, language: str) -> dict[str, str]:
    messages = {}
    for path in sorted(root.glob(f"usr/**/{language}/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            entries = gettext.GNUTranslations(file)._catalog.items()
        messages |= {key.split("\x04")[-1]: text for key, text in entries if key and isinstance(key, str)}
    return messages


def _prose(messages) -> list[str]:
    """The words of the messages in their order, without shortcut keys and placeholders."""
    known = re.compile(f"[{re.escape(''.join(CLASSES) + ''.join(TWINS))}가-힣]{{1,24}}")
    texts = (re.sub(r"\([~_]\w\)|[~_]|\S*[%$<]\S+", "", message) for message in dict.fromkeys(messages))
    return [word for text in texts for word in text.split() if known.fullmatch(word)]

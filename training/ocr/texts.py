# ruff: noqa: SIM905
"""Random lines of prose, message catalogues and word lists in many languages, with codes and numbers."""

import gettext
import random
import re
import string
import unicodedata
from pathlib import Path

from alphabet import BULLETS, CLASSES, FIGURES, GREEK, RUSSIAN, SIGNS, SUBSCRIPTS, SUPERSCRIPTS, UNKNOWN, label

EUROPEAN = "cs da de de es es et fi fr fr fr hr hu is it lt lv nb nl pl pl pt pt ro sk sv tr".split()
SLAVIC = "bg sr uk uk".split()
"""The other languages in Latin letters and in Cyrillic ones, each as often as it is drawn."""
COMMON_SYLLABLES = [text for text in map(chr, range(0xAC00, 0xD7A4)) if len(text.encode("euc_kr")) == 2]
OTHER_SCRIPTS = [
    "".join(map(chr, range(0x4E00, 0x9FA0, 23))),
    "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年日月本前後比美韓対会社用業",
    "あいうえおかきくさしすたちてとなにのはまもらりるれをんアイカキクサシスタテトナラリルン",
    "ααβγδεεζηθιικλνξπρςσττυφχψωάέήίόύώΔΘΛΞΣΨ",
    "אבגדהזחטכלמנעפצקרשת",
    "აბგდევზთიკლმნოპრსტუფქღყშ",
    "ابتجحدرسشصطعفقكلمنهويﺑﺘﺠﺴﻌﻘﻠﻤﻨﻴ",
    "ươạảấầậắếệịọốộớợụứự",
    "աբգդեզէըթժիլխծկձղճմնշ",
]
ACCENTED = "aàáâäãåāăąæ cçćč dďđ eéèêëěėēę gğ iíìîïīı lłľ nñńň oóòôöõőøœ rř sšśşșß tťț uúùûüůűū yý zžżź".split()
ACCENTED = {each[0]: each[1:] for each in ACCENTED}
ALIKE_INITIALS = [(0, 15), (0, 15), (0, 1), (3, 16), (3, 5), (3, 4), (6, 7), (6, 11), (9, 12), (12, 14), (14, 18)]
ALIKE_VOWELS = [(0, 2), (1, 5), (4, 6), (5, 7), (8, 12), (8, 18), (13, 17), (13, 18), (11, 19), (16, 19), (10, 15)]
ALIKE_VOWELS += [(14, 16), (14, 15), (9, 11), (9, 10)]
"""Hangul letters that differ by one stroke, as in 고 and 코, by their numbers in Unicode's order."""
UNITS = (
    "mTorr kPa MPa Pa bar psi rpm ppm dB Hz kHz MHz GHz V mV kV mA A W kW kWh kΩ N·m mm cm km µm m m² m³ kg mg g ml "
    "L l/min m/s ms min s °C °C °F % % MB GB ° ° µg µs Ω K mol cm² km² s⁻¹ ft in lb"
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
        catalogues = {code: _catalogues(root, code) for code in dict.fromkeys(["ko", "ru", *EUROPEAN, *SLAVIC])}
        self.prose = {code: _prose(messages.values()) for code, messages in catalogues.items()}
        sayings = root / "usr/share/games/fortunes"
        self.prose["ru"] += _prose(_sayings(sayings / "ru"))
        glosses = re.findall(r"\| (.*)", "".join(map(Path.read_text, sorted(root.glob("usr/share/wordnet/data.*")))))
        self.prose["en"] = _prose([*catalogues["ru"], *_sayings(sayings), *glosses[::2]])

    def line(self, language: str, length: int) -> str:
        """About this many characters, and at least one word."""
        chance, words = self.chance, []
        own, language = language, "ru" if language in SLAVIC else "en" if language in EUROPEAN else language
        running = length > 12 and chance.random() < 0.4
        bracketing = chance.choice([0.02, 0.02, 0.15])
        if chance.random() < 0.08:
            words.append(chance.choice([*BULLETS, *"••--–—*#$", f"{self._digits(2)}.", f"{self._digits(1)})"]))
        while not words or sum(map(len, words)) + len(words) < length:
            if chance.random() < (0.85 if running else 0.6 * (own != language)):
                phrase = self._passage(own)
            else:
                phrase = self._phrase(language, tokens=0.45 if length < 6 else 0.3)
            for word in phrase:
                if chance.random() < bracketing:
                    left, right = chance.choice(BRACKETS[language])
                    word = left + word + right
                    word = words.pop() + word if language == "ko" and words and left == "(" else word
                words.append(word + (chance.choice(",,,,....:;!?…") if chance.random() < 0.08 else ""))
                if sum(map(len, words)) + len(words) >= length:
                    break
        text = " ".join(words)
        if language == "en" and chance.random() < 0.6:  # as a printer sets it
            text = re.sub(r'(?<!\S)"', "“", text).replace('"', "”").replace("'", "’")
            text = re.sub(" ?-- ?" if chance.random() < 0.8 else "[,;] ", "—", text, count=1)
        if chance.random() < 0.012:  # an entry in a table of contents
            text = (
                text[:20]
                + chance.choice([" ", ""])
                + chance.choice([".", ". "]) * chance.randint(4, 12)
                + self._digits(3)
            )
        if (draw := chance.random()) < 0.11:
            text = re.sub("[^µΑ-ω]+", lambda run: run[0].upper() if draw < 0.07 else string.capwords(run[0], " "), text)
        return text

    def unknown_line(self, length: int) -> str:
        letters = self.chance.choice(OTHER_SCRIPTS)
        sizes = self.chance.choices(range(1, 9), k=length // 5 + 1)
        return " ".join("".join(self.chance.choices(letters, k=size)) for size in sizes)

    def _passage(self, language: str) -> list[str]:
        start = self.chance.randrange(len(self.prose[language]))
        return self.prose[language][start : start + self.chance.randint(2, 8)]

    def _near_miss(self, word: str) -> str:
        """The Korean word with one stroke of one syllable changed, so that the model must look and cannot guess."""
        at = self.chance.randrange(len(word))
        code = ord(word[at]) - ord("가")
        initial, vowel = code // 588, code // 28 % 21
        changes = [588 * (sum(pair) - 2 * initial) for pair in ALIKE_INITIALS if initial in pair]
        changes += [28 * (sum(pair) - 2 * vowel) for pair in ALIKE_VOWELS if vowel in pair]
        other = chr(ord(word[at]) + self.chance.choice(changes or [0]))
        return word[:at] + other + word[at + 1 :] if len(other.encode("euc_kr")) == 2 else word

    def _phrase(self, language: str, tokens: float) -> list[str]:
        chance, draw = self.chance, self.chance.random()
        particle = chance.choice(PARTICLES) if language == "ko" and chance.random() < 0.4 else ""
        if draw < tokens:
            return (self._token(language) + particle).split()
        if draw < tokens + 0.04 and language != "en":
            return (" ".join(self._phrase("en", 0)[:2]) + particle).split()
        if (draw := chance.random()) < 0.35:
            return self._passage(language)
        if draw > (0.82 if language == "ko" else 0.93):
            letters = {"ko": COMMON_SYLLABLES, "ru": RUSSIAN, "en": string.ascii_lowercase}[language]
            return ["".join(chance.choices(letters, k=chance.randint(1 if language == "ko" else 2, 5)))]
        word = chance.choice(self.words[language])
        if language == "ko" and chance.random() < 0.4:
            word = self._near_miss(word)
        elif language == "en" and chance.random() < 0.1:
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

        def raised(text: str) -> str:
            return text.translate(str.maketrans(FIGURES, SUPERSCRIPTS))

        def formula() -> str:
            return "".join(
                pick(["H", "C", "O", "N", "Cl", "Si", "x", "T"]) + pick(["", "", "⁺", *SUBSCRIPTS[1:7]]) for _ in "ab"
            )

        number = pick([*[""] * 12, *"-+±~$$€£₩¥<>"]) + digits(3) + pick(["", "", f".{digits(2)}", f",{digits(3)}"])
        makers = [
            lambda: number,
            lambda: digits(5),
            lambda: pick([capitals(2) + "I", "I" + capitals(2), "l" + word(), "AI", capitals(2) + "O" + digits(3)]),
            lambda: digits(2) + pick(["0", "0%", "%", ",000", ".0", "00"]),
            lambda: pick([number + "%", f"({number})", f"0.{digits(4)}", f"{digits(3)},{digits(1)}00,{digits(1)}00"]),
            lambda: pick([word() + pick(["", ".", ","]) + raised(digits(2)), "10" + raised(pick(["", "-"]) + digits(1)),
                          formula(), number + pick(["°", "°C", " °C", "°F"]), f"{digits(2)}°{digits(2)}'"]),
            lambda: pick([pick(GREEK), pick(GREEK) + word()[0], word()[0]]) + pick(["", " = ", "=", " < ", "-"]) + pick(
                ["", number]
            ),
            lambda: "".join(chance.choices("0O1IlB8S5Z2" + string.ascii_uppercase + string.digits, k=pick([3, 5, 7])))
            if chance.random() < 0.3 else pick(["19", "20", "18"]) + digits(1) + digits(1) + pick(["", "", "s", ")"]),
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


def _sayings(folder: Path) -> list[str]:
    paths = [path for path in sorted(folder.iterdir()) if path.is_file() and path.suffix not in (".dat", ".u8")]
    return [path.read_text(errors="replace") for path in paths if path.name != "ascii-art"]


def _prose(messages) -> list[str]:
    """The words of the messages in their order, without shortcut keys and placeholders."""
    text = re.sub(r"\([~_]\w\)|[~_]", "", " ".join(dict.fromkeys(messages)))
    unwanted = {each for each in set(text) if CLASSES[label(each)[0]] == UNKNOWN} | set("%$<")
    return [word for word in text.split() if len(word) <= 24 and unwanted.isdisjoint(word)]

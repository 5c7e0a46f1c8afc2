"""The words and marks by which typesetters announce what a block is, in English, Korean and Russian."""

import re

BULLETS = "•●○◦▪▫■□◆◇♦❖‣⁃∙·▶►▸▹➢➤➔→⇒✓✔✗☐☑☒★☆❑❍ㆍ◎▷⮚➣⯈◉⦁∎❏➜"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
ROMAN = r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
KOREAN_COUNT = "가나다라마바사아자차카타파하"

BULLET = re.compile(rf"[{BULLETS}]\s*|[-–—−*+oㅇ]\s+|§\s+(?!\d)")
COUNTER = re.compile(
    rf"(?:\(?(?:\d{{1,3}}|[a-zа-я{KOREAN_COUNT}]|{ROMAN})\)"
    rf"|(?:\d{{1,3}}(?:\.\d{{1,2}})*|[a-z{KOREAN_COUNT}]|{ROMAN})\."
    r"|\d{1,2}(?:\.\d{1,2})+(?=\s*$|\s+(?-i:[^a-zа-я\d%°]))|\[\d{1,3}\])(?:\s+|$)|[①-⑳]\s*",
    re.IGNORECASE,
)
STEP = re.compile(r"(?:step|шаг|단계)\s*\d+|\d+\s*단계", re.IGNORECASE)
SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+(?=\D)|([A-Z](?:\.\d{1,2})+)\.?\s+|(?:[IVX]{1,5}|[A-Z])\.\s+"
)
DIVISION = re.compile(
    r"(?:(chapter|part|section|article|appendix|annex|schedule|глава|часть|раздел|статья|приложение)"
    r"\s+(?:\d+(?:\.\d+)*|(?-i:[IVX]+|[A-ZА-Я])|one|two|three|four|five|six|seven|eight|nine|ten)\b"
    r"|제\s?\d+\s?([편장절조])(?![가-힣])|(§)\s?\d+)",
    re.IGNORECASE,
)
NUMBERED_UNIT = re.compile(r"[A-ZА-Я][^\W\d_]+ [#№]?\d{1,3}(?:\.\d{1,2})*\s?[.:–—-]\s")
"""Such as "Exercise 4: "."""
CONTENTS = re.compile(
    r"(?:table of )?contents|list of (?:tables|figures)|содержание|оглавление|목 ?차|차 ?례", re.IGNORECASE
)
USUAL_HEADING = re.compile(
    r"(?:[\dIVX.]+\s+)?(?:abstract|(?:executive )?summary|preface|foreword|introduction|background|overview|scope"
    r"|methods?|methodology|results|discussion|conclusions?|acknowledge?ments?|references|bibliography|glossary|index"
    r"|аннотация|введение|заключение|выводы|(?:список )?литератур[аы]|요 ?약|초 ?록|서 ?론|개 ?요|결 ?론|참고 ?문헌"
    rf"|{CONTENTS.pattern}):?",
    re.IGNORECASE,
)
CAPTION = re.compile(
    r"[\[<(〈]?(?:(?P<table>table|tab\.|tbl\.|таблица|табл\.|표)"
    r"|figure|fig\.?|chart|diagram|graph|exhibit|illustration|image|photo|plate|map|scheme|listing"
    r"|рисунок|рис\.|схема|диаграмма|그림|사진|도표)"
    r"(?:\s*(?:(?-i:[A-ZА-Я]{1,3})[.-]?)?\d+(?:\s?[.\-–]\d+)*[a-z]?\b|\s+(?-i:[IVX]+|[A-Z])\b|(?=\s?:))",
    re.IGNORECASE,
)
SOURCE_NOTE = re.compile(r"\(?(?:sources?|data source|источник|출처|자료)\s*[:：]", re.IGNORECASE)
TABLE_NOTE = re.compile(r"[*∗†‡⁰¹²³⁴-⁹ᵃᵇᶜᵈ]|(?i:Notes?|Примечани[ея]|주\d?)\s?[:.)]")
CONTINUED = re.compile(r"\b(?:continued|cont(?:'d|d|\.)|продолжение|окончание)|계속", re.IGNORECASE)
FOOTNOTE_MARK = re.compile(r"[(⁽]?[⁰¹²³⁴-⁹]+[)⁾]?|[*∗†‡§¶]+|\d{1,3}(?:[.)]?(?=\s)|(?=[A-ZА-Я][a-zа-я]))")
PAGE_NUMBER = re.compile(
    rf"[-–—\[(|\s]*(?:(?:page|p\.|стр\.?|страница|페이지)\s*)?(?:\d{{1,4}}|{ROMAN})"
    r"(?:\s*(?:/|of|из)\s*\d{1,4})?(?:\s*(?:쪽|페이지))?[-–—\])|\s]*",
    re.IGNORECASE,
)
WATERMARK = re.compile(
    r"\b(?:draft|confidential|copy|sample|specimen|void|preliminary|uncontrolled|superseded|obsolete|do not"
    r"|черновик|копия|образец|проект|конфиденциально|초안|대외비|사본|견본)\b",
    re.IGNORECASE,
)
LEADER = re.compile(r"(?:[.·…_]\s?){4,}")
DATE = re.compile(
    r"(?:\d{1,2}\s+)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\s+(?:\d{1,2},?\s+)?\d{4}"
    r"|\d{4}년 ?\d{1,2}월(?: ?\d{1,2}일)?|\d{1,2} [а-я]+ \d{4}(?: ?г\.?| года)?",
    re.IGNORECASE,
)
FIELD = re.compile(r"[^\W\d_a-zа-я][\w/#.() -]{0,30}:(?:\s|$)")
INITIAL = re.compile(r"[A-ZА-Я]\.\s")
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:[.\-]\d{1,3})*[a-z]?\)")
SENTENCE_END = re.compile(r"[.!?…。:;][\"'”’»)\]]*(?:[⁰¹²³⁴-⁹˒,]+|\[\d+\])?$")

PRINTED = {
    "revision": re.compile(
        r"(?:\b(?:rev(?:ision)?|ver(?:sion)?|issue|edition|редакция|ред|версия|изм)\b\.?|개정(?:\s?번호)?|버전)"
        r"\s*[:№#]?\s*(\d+(?:\.\d+)*[a-z]?|(?-i:[A-Z]\d*))\b",
        re.IGNORECASE,
    ),
    "classification": re.compile(
        r"(\b(?:(?:strictly |company )?confidential|internal(?: use(?: only)?)?|restricted|(?:top )?secret|unclassified"
        r"|public|конфиденциально|для служебного пользования|(?:совершенно )?секретно|коммерческая тайна)"
        r"|대외비|사내 ?한|기밀|내부용)\b(?! ?[^\W\d_]{2})",
        re.IGNORECASE,
    ),
}
"""What a header or a footer may say of the whole document."""

SIGNAL_WORDS = {
    "danger": "danger|опасно|опасность|위험",
    "warning": "warning|предупреждение|осторожно|경고",
    "caution": "caution|attention|внимание|предостережение|주의 ?사항|주의",
    "notice": "notice|important|уведомление|важно|알림|중요",
    "note": "note|tip|примечание|совет|참고|비고|노트",
}
SIGNAL = re.compile(
    r"[\W_]{0,4}(?:"
    + "|".join(f"(?P<{role}>{words})" for role, words in SIGNAL_WORDS.items())
    + r")(?!\w)(?P<stop>\s*[:!.：\]>】]|\s+[-–—]\s)?",
    re.IGNORECASE,
)


def marker(text: str) -> str | None:
    """The bullet or counter with which a list item would begin."""
    match = BULLET.match(text) or COUNTER.match(text)
    return match[0].strip() if match else None


def is_marker(text: str) -> bool:
    return len(text) < 9 and (marker(text + " ") == text or (text.isdigit() and len(text) < 4))


def is_caption(text: str) -> bool:
    """It begins with a figure's or a table's number, and not as the subject of a sentence."""
    label = CAPTION.match(text)
    rest = text[label.end() :] if label else ""
    return bool(label) and not (rest.lstrip()[:1].islower() or rest[:1] in (",", ")") or "가" <= rest[:1] <= "힣")


def is_signal(text: str) -> bool:
    """It begins with a signal word that is plainly a label: alone, or set off by a mark."""
    match = SIGNAL.match(text)
    return bool(match and (match["stop"] or match.end() == len(text)))


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-12:]))


def is_capitals(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return len(letters) > 3 and sum(letter.isupper() for letter in letters) > 0.85 * len(letters)

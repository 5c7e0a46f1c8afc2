"""The words and marks by which typesetters announce what a block is. The words are in schemas/languages."""

import re

from pagegate.schemas.languages import FIRST_CJK, any_of, phrases, with_plain_spellings

BULLETS = "•●○◦▪▫■□◆◇♦❖‣⁃∙·▶►▸▹➢➤➔→⇒✓✔✗☐☑☒★☆❑❍ㆍ◎▷⮚➣⯈◉⦁∎❏➜"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
ROMAN = r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
COUNTING_LETTERS = "".join(phrases("counters"))

BULLET = re.compile(rf"[{BULLETS}]\s*|[-–—−*+oㅇ]\s+|§\s+(?!\d)")
COUNTER = re.compile(
    rf"(?:\(?(?:\d{{1,3}}|[a-zа-я{COUNTING_LETTERS}]|{ROMAN})\)"
    rf"|(?:\d{{1,3}}(?:\.\d{{1,2}})*|[a-z{COUNTING_LETTERS}]|{ROMAN})\."
    r"|\d{1,2}(?:\.\d{1,2})+(?=\s*$|\s+(?-i:[^a-zа-я\d%°]))|\[\d{1,3}\])(?:\s+|$)|[①-⑳]\s*"
    rf"|(?:（(?:\d{{1,3}}|[{COUNTING_LETTERS}])）|(?:\d{{1,2}}|[{COUNTING_LETTERS}])[、．](?!\d))\s*",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?:19|20)\d\d")
STEP = re.compile(any_of("step"), re.IGNORECASE)
SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+(?=\D)|([A-Z](?:\.\d{1,2})+)\.?\s+|(?:[IVX]{1,5}|[A-Z])\.\s+"
)
DIVISION_RANKS = {"part": -3, "chapter": -2, "section": -1, "article": 0}
"""Named divisions stand above numbered sections, whose ranks begin at 1."""
_CJK_DIGITS = "".join(word for word in phrases("number_words") if word >= FIRST_CJK)
_ORDINAL = rf"\d+(?:\.\d+)*|(?-i:[IVX]+|[A-ZА-Я])|[{_CJK_DIGITS}]+|{any_of('number_words')}"
DIVISION = re.compile(
    "(?:"
    + "|".join(f"(?P<{name}>{any_of(f'divisions.{name}', _ORDINAL)})" for name in DIVISION_RANKS)
    + r"|§\s?\d+)(?!\w)",
    re.IGNORECASE,
)
NUMBERED_UNIT = re.compile(r"[A-ZА-Я][^\W\d_]+ [#№]?\d{1,3}(?:\.\d{1,2})*\s?[.:–—-]\s")
"""Such as "Exercise 4: "."""
CONTENTS = re.compile(any_of("headings.contents"), re.IGNORECASE)
USUAL_HEADING = re.compile(rf"(?:[\dIVX.]+\s+)?(?:{any_of('headings.usual')}|{CONTENTS.pattern}):?", re.IGNORECASE)
CAPTION = re.compile(
    rf"[\[<(〈【]?(?:(?P<table>{any_of('captions.table')})|{any_of('captions.figure')})"
    r"(?:\s*(?:(?-i:[A-ZА-Я]{1,3})[.-]?)?\d+(?:\s?[.\-–]\d+)*[a-z]?\b|\s+(?-i:[IVX]+|[A-Z])\b|(?=\s?:))",
    re.IGNORECASE,
)
SOURCE_NOTE = re.compile(rf"\(?{any_of('captions.source')}\s*[:：]", re.IGNORECASE)
TABLE_NOTE = re.compile(rf"[*∗†‡⁰¹²³⁴-⁹ᵃᵇᶜᵈ]|(?i:{any_of('captions.note')})\s?[:：.)]")
CONTINUED = re.compile(rf"(?<![a-zа-я]){any_of('captions.continued')}", re.IGNORECASE)
FOOTNOTE_MARK = re.compile(r"[(⁽]?[⁰¹²³⁴-⁹]+[)⁾]?|[*∗†‡§¶]+|\d{1,3}(?:[.)]?(?=\s)|(?=[A-ZА-Я][a-zа-я]))")
_OUT_OF = rf"\s*(?:/|{any_of('margins.of')})\s*\d{{1,4}}"
_FOLIO = rf"(?:\d{{1,4}}|{ROMAN})(?:{_OUT_OF})?"
PAGE_NUMBER = re.compile(rf"[-–—\[(|\s]*(?:{any_of('margins.page', _FOLIO)}|{_FOLIO})[-–—\])|\s]*", re.IGNORECASE)
NAMED_PAGE = rf"(?i:{any_of([each for each in phrases('margins.page') if each.index('#') > 3 or each >= FIRST_CJK])})"
"""A pattern for "Page 3". It leaves out abbreviations as short as "p. 3", which also end citations."""
PAGE_OF_PAGES = rf"{NAMED_PAGE}(?i:{_OUT_OF})"
WATERMARK = re.compile(rf"\b{any_of('margins.watermark')}\b", re.IGNORECASE)
PAGE_REFERENCE = re.compile(r", \d{1,4}$")
LEADER = re.compile(r"[.·…_](?:\s?(?:[.·…_]\s?){3,}|(?<=\D \.) \d{1,4}$)")
"""A row of dots. A long title leaves room for only one before its page number."""
DATE = re.compile(
    rf"(?:\d{{1,2}}\.?\s+)?{any_of('months')}\.?\s+(?:\d{{1,2}},?\s+)?\d{{4}}(?: ?{any_of('after_date')})?"
    rf"|{any_of('date')}",
    re.IGNORECASE,
)
FIELD = re.compile(r"[^\W\d_a-zа-я][\w/#.() -]{0,30}:(?:\s|$)")
INITIAL = re.compile(r"[A-ZА-Я]\.\s")
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:[.\-]\d{1,3})*[a-z]?\)")
SENTENCE_END = re.compile(r"[.!?…:;。！？：；][\"'”’»)\]]*(?:[⁰¹²³⁴-⁹˒,]+|\[\d+\])?$")

PRINTED = {
    "revision": re.compile(
        rf"(?<![a-zа-я]){any_of('margins.revision')}(?![a-zа-я])\.?"
        r"\s*[:№#]?\s*(\d+(?:\.\d+)*[a-z]?|(?-i:[A-Z]\d*))\b",
        re.IGNORECASE,
    ),
    "classification": re.compile(
        rf"(?<![a-zа-я])({any_of('margins.classification')})\b(?! ?[^\W\d_]{{2}})", re.IGNORECASE
    ),
}
"""What a header or a footer may say of the whole document."""

SIGNAL_WORDS = {
    role: any_of(with_plain_spellings(phrases(f"signal_words.{role}")))
    for role in ("danger", "warning", "caution", "notice", "note")
}
"""From the gravest down. A word that two languages rank differently takes the graver role."""
SIGNAL = re.compile(
    r"[\W_]{0,4}(?:"
    + "|".join(f"(?P<{role}>{words})" for role, words in SIGNAL_WORDS.items())
    + r")(?!\w)(?P<stop>\s*[:!.：！\]>】]|\s+[-–—]\s)?",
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


def division_rank(text: str) -> int | None:
    """The rank of the named division, such as "Chapter 3", with which the text begins."""
    match = DIVISION.match(text)
    return DIVISION_RANKS.get(match.lastgroup or "", 0) if match else None


def role_of_signal(match: re.Match[str]) -> str:
    """The role, such as `danger`, of the word that `SIGNAL` has matched."""
    return next(role for role in SIGNAL_WORDS if match[role])


def is_signal(text: str) -> bool:
    """It begins with a signal word that is plainly a label: alone, or set off by a mark."""
    match = SIGNAL.match(text)
    return bool(match and (match["stop"] or match.end() == len(text)))


def ends_sentence(text: str) -> bool:
    return not text[-1:].isalpha() and bool(SENTENCE_END.search(text[-12:]))


def ends_in_page_reference(text: str) -> bool:
    """As an entry of an index does."""
    return text[-1:].isdigit() and bool(PAGE_REFERENCE.search(text[-6:]))


def is_capitals(text: str) -> bool:
    if text[len(text) // 3 :].islower():  # Most text, and far quicker to tell.
        return False
    capitals = sum(map(str.isupper, text))
    return capitals > 3 and capitals > 0.85 * sum(map(str.isalpha, text))

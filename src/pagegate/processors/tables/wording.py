"""What a cell's text says about its part in a table, in English, Korean and Russian."""

import re
from functools import lru_cache

CURRENCY = frozenset("$£€¥₩₽")
BULLETS = frozenset("•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖◆◇*-–—")
LEADER = re.compile(r"[.·…_]{3,}|[-=]{5,}|…+")
"""Dots that lead the eye to the next cell, or a rule made on a typewriter."""
MARKER = re.compile(r"\(?(\d{1,2}(\.\d{1,2})*|[a-zа-я가-하]|[ivx]{1,4})[.)]|\[\w{1,12}]|[①-⑳]|[^\w\s]", re.IGNORECASE)
"""What opens a list item or a reference."""
CAPTION = re.compile(
    r"[<\[(]?(table|tab\.|exhibit|figure|fig\.|chart|таблица|табл\.|рис(унок|\.)|표|그림)\s*[A-ZА-Я]{0,3}[-.]?[\dIVX]",
    re.IGNORECASE,
)
TABLE_CAPTION = re.compile(r"[<\[(]?(table|tab\.|таблица|табл\.|표)\s*[A-ZА-Я]{0,3}[-.]?[\dIVX]", re.IGNORECASE)
NOTE = re.compile(r"(sources?|notes?|источники?|примечани[ея]|자료|출처|주)\s*[:.)]|[*†‡※]+\s*\w", re.IGNORECASE)
SIGNAL_WORD = re.compile(
    r"\W*(danger|warning|caution|notice|note|опасно(сть)?|предупреждение|внимание|осторожно|примечание|위험|경고|주의|참고)\W*",
    re.IGNORECASE,
)
TOTAL = re.compile(r"((grand )?totals?|итого|всего|합\s?계|총\s?계)\W*", re.IGNORECASE)
CONTINUED = re.compile(r"\b(continued|cont'?d|cont\.|продолжение|окончание)|계속", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d([-–/]\d{2,4})?\W?|(19|20)\d\d\s?(년|г\.?)")

_FIGURE = re.compile(r"[^\w]{0,4}\d[\d\W]*([^\W\d]{1,5}[\d\W]{0,4})?|[-–—−‒†‡#…]{1,3}|\.\.|n[./]?a\.?", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"([,/&(]|\w[-–\u00ad]|\b(and|or|of|the|to|for|in|on|with|by|an|per|from|at|и|или|в|на|для|по|с|от|из|к)|\s(및|또는))$"
)


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    """A number, with its sign or unit, or the dash that stands for a missing one."""
    return len(text) <= 32 and bool(_FIGURE.fullmatch(text))


def is_unfinished(text: str) -> bool:
    """No cell ends like this, so more of it follows."""
    return bool(_UNFINISHED.search(text[-8:]))

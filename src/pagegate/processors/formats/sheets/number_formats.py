"""Applies Excel's number formats to cell values (ECMA-376, part 1, 18.8.31)."""

import calendar
import math
import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)",
    8: "#,##0.00;(#,##0.00)", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy",
    16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)", 41: "#,##0;(#,##0);-", 42: "#,##0;(#,##0);-",
    43: "#,##0.00;(#,##0.00);-", 44: "#,##0.00;(#,##0.00);-", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
    48: "##0.0E+0", 49: "@",
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
}  # fmt: skip
"""The formats that a file names only by number. Dates that follow the reader's locale are written year first."""

TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|a{3,4}|.', re.I | re.S)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne
}  # fmt: skip
DATE_TOKEN = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|am/pm|a/p|\[(?:h+|m+|s+)\]", re.I)
DIGITS = frozenset("0#?")
EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
LONGEST_CODE = 255
LAST_DAY = 2_957_000
SECONDS = {"h": 3600, "m": 60, "s": 1}

Formatter = Callable[[float], str]


def general(value: float) -> str:
    """Applies the General format: ten significant digits, or all digits of a long integer, which is often a code."""
    if 1e9 <= abs(value) < 1e15 or value == 0:
        return str(round(value))
    return f"{value:.10f}".rstrip("0") if 1e-9 < abs(value) < 1e-4 else f"{value:.10G}"


class NumberFormat:
    def __init__(self, code: str, from_1904: bool) -> None:
        sections: list[list[str]] = [[]]
        for token in TOKEN.findall(code[:LONGEST_CODE] or "General"):
            sections.append([]) if token == ";" else sections[-1].append(token)
        self._text = sections.pop() if len(sections) > 3 or "@" in sections[-1] else ["@"]
        sections = sections or [["General"]]
        self._is_general = [[token.lower() for token in each] for each in sections] == [["general"]]
        self._sections = [_section(tokens, from_1904) for tokens in sections]
        self._conditions = [next(filter(None, map(CONDITION.fullmatch, tokens)), None) for tokens in sections]

    def text(self, text: str) -> str:
        return text if self._text == ["@"] else "".join(text if each == "@" else _literal(each) for each in self._text)

    def number(self, stored: str) -> str:
        """Formats a number, given as the text that the file stores."""
        if self._is_general and stored.isdigit() and len(stored) < 16:
            return stored
        try:
            value = float(stored)
        except ValueError:
            return stored
        if not math.isfinite(value):
            return stored
        index, signed = self._choose(value)
        shown = " ".join(self._sections[index](abs(value)).split())
        return f"-{shown}" if signed and value < 0 and re.search("[1-9]", shown) else shown

    def _choose(self, value: float) -> tuple[int, bool]:
        """Returns the index of the format's section for a value, and whether a minus sign must be added."""
        count = len(self._sections)
        if not any(self._conditions):
            return (1, False) if value < 0 and count > 1 else (2 if value == 0 and count > 2 else 0, True)
        for index, condition in enumerate(self._conditions):
            if condition and COMPARISONS[condition[1]](value, float(condition[2])):
                return index, not (condition[1][0] == "<" and float(condition[2]) <= 0)
            if not condition and (index == count - 1 or (value < 0) == (index == 1)):
                return index, index != 1 or count == 2
        return count - 1, True


@lru_cache(maxsize=1024)
def formatter(code: str, from_1904: bool = False) -> NumberFormat:
    return NumberFormat(code, from_1904)


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "_" | "*":  # Padding
            return " "
        case "[":  # A colour, a condition, or a currency with its locale
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case _:
            return token


def _section(tokens: list[str], from_1904: bool) -> Formatter:
    if any(token.lower() == "general" for token in tokens):
        return lambda value: "".join(general(value) if t.lower() == "general" else _literal(t) for t in tokens)
    if any(map(DATE_TOKEN.fullmatch, tokens)):
        return _date(tokens, from_1904)
    if "/" in tokens[1:-1] and tokens[tokens.index("/") - 1] in DIGITS:
        return _fraction(tokens)
    exponent = next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    return _decimal(tokens) if exponent is None else _scientific(tokens, exponent)


def _decimal(tokens: list[str]) -> Formatter:
    places = [index for index, token in enumerate(tokens) if token in DIGITS]
    if not places:
        return lambda value: "".join(map(_literal, tokens))
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else len(tokens)
    whole, decimals = [n for n in places if n < point], [n for n in places if n > point]
    commas = [n for n, token in enumerate(tokens) if token == "," and n and tokens[n - 1] in (*DIGITS, ",", ".")]
    grouped = any(whole and comma < whole[-1] for comma in commas)
    power = 2 * tokens.count("%") - 3 * sum(not whole or comma > whole[-1] for comma in commas)
    blank = ["" if n in commas or n in places else _literal(token) for n, token in enumerate(tokens)]
    fewest_whole = next((len(whole) - rank for rank, n in enumerate(whole) if tokens[n] == "0"), 0)
    fewest_decimals = max((rank + 1 for rank, n in enumerate(decimals) if tokens[n] == "0"), default=0)
    step = Decimal(1).scaleb(-len(decimals))
    # Most codes are like #,##0.00, which Python's own formatting gives in half the time.
    between = "".join(blank[places[0] : places[-1]])
    is_plain = fewest_whole == 1 and fewest_decimals == len(decimals) and between == "." * bool(decimals)
    before, after, plain_format = "".join(blank[: places[0]]), "".join(blank[places[-1] :]), "," * grouped + "f"

    def show(value: float) -> str:
        rounded = EXACT.quantize(Decimal(f"{value:.15g}").scaleb(power), step)
        if is_plain:
            return before + format(rounded, plain_format) + after
        left, _, right = f"{rounded:f}".partition(".")
        left, shown = left.lstrip("0").rjust(fewest_whole, "0"), blank.copy()
        for place, digit in zip(decimals, right.rstrip("0").ljust(fewest_decimals, "0"), strict=False):
            shown[place] = digit
        if grouped:
            left = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", left) if len(left) > 3 else left
        else:
            for place in reversed(whole[1:]):  # Literals may stand between the digits, as in a telephone number.
                left, shown[place] = left[:-1], left[-1:]
        first = whole[0] if whole else point
        shown[first] = left + shown[first]
        return "".join(shown)

    return show


def _scientific(tokens: list[str], at: int) -> Formatter:
    mantissa, exponent = _decimal(tokens[:at]), _decimal(tokens[at + 1 :])
    left, _, right = "".join(token for token in tokens[:at] if token in (*DIGITS, ".")).partition(".")

    def show(value: float) -> str:
        power = int(f"{value:.{len(right)}e}".partition("e")[2])
        power -= power % max(len(left), 1)
        sign = "-" if power < 0 else tokens[at][1].strip("-")
        return f"{mantissa(float(Decimal(value).scaleb(-power)))}{tokens[at][0]}{sign}{exponent(abs(power))}"

    return show


def _fraction(tokens: list[str]) -> Formatter:
    code = "".join(token if len(token) == 1 else "'" for token in tokens)
    found = re.search(r"([0#?,]+[^0#?/]+)?[0#?]+/([0#?]+|[1-9]\d*)", code)
    if not found:
        return general
    before, after = ("".join(map(_literal, part)) for part in (tokens[: found.start()], tokens[found.end() :]))

    def show(value: float) -> str:
        if found[2][0] in DIGITS:
            top, bottom = Fraction(value).limit_denominator(10 ** len(found[2]) - 1).as_integer_ratio()
        else:
            top, bottom = round(Fraction(value) * int(found[2])), int(found[2])
        whole, top = divmod(top, bottom) if found[1] else (0, top)
        return before + (f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)) + after

    return show


def _date(tokens: list[str], from_1904: bool) -> Formatter:
    # The year of a Japanese era (ggge) is written as the Gregorian year.
    tokens = (
        ["yyyy" if token == "e" else token for token, _ in groupby(tokens) if token != "g"] if "e" in tokens else tokens
    )
    codes = [token.lower() if DATE_TOKEN.fullmatch(token) else "" for token in tokens]
    places = [index for index, code in enumerate(codes) if code]
    for rank, index in enumerate(places):  # After hours or before seconds, m means minutes.
        before, after = codes[places[rank - 1]] if rank else "", codes[places[min(rank + 1, len(places) - 1)]]
        if codes[index] in ("m", "mm") and (before.lstrip("[")[:1] == "h" or after[0] == "s"):
            codes[index] = "n" * len(codes[index])
    decimals = [n for n, token in enumerate(tokens) if token == "0" and "." in tokens[max(0, n - 3) : n]][:3]
    twelve = "am/pm" in codes or "a/p" in codes
    literals = list(map(_literal, tokens))

    @lru_cache(maxsize=1024)  # A column of dates has few different ones.
    def show(value: float) -> str:
        if value > LAST_DAY:
            return general(value)
        seconds, part = divmod(round(value * 86400 * 10 ** len(decimals)), 10 ** len(decimals))
        # Excel counts a 29 February 1900 that never was.
        epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (value < 60))
        moment, shown = epoch + timedelta(seconds=seconds), literals.copy()
        for index in places:
            shown[index] = _date_part(codes[index], moment, seconds, twelve)
        for index, digit in zip(decimals, str(part).zfill(len(decimals)), strict=False):
            shown[index] = digit
        return "".join(shown)

    return show


def _date_part(code: str, moment: datetime, seconds: int, twelve: bool) -> str:
    length = len(code)
    match code[0]:
        case "y":
            return str(moment.year) if length > 2 else f"{moment.year % 100:02}"
        case "m" if length > 2:
            return calendar.month_name[moment.month][: {3: 3, 5: 1}.get(length)]
        case "a" if "/" in code:
            return code.upper().split("/")[moment.hour >= 12]
        case "d" | "a" if length > 2:
            return calendar.day_name[moment.weekday()][: 3 if length == 3 else None]
        case "[":
            return str(seconds // SECONDS[code[1]]).zfill(length - 2)
        case "h":
            number = moment.hour % 12 or 12 if twelve else moment.hour
        case "m":
            number = moment.month
        case "d":
            number = moment.day
        case _:
            number = moment.minute if code[0] == "n" else moment.second
    return str(number).zfill(min(length, 2))

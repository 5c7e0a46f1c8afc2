"""Converts MathML to LaTeX. As plain text, a fraction or a power would run its digits together."""

import re

from selectolax.lexbor import LexborNode

from pagegate.processors.formats.inline import clean
from pagegate.processors.formats.latex import ESCAPED, without_needless_spaces

TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
NO_BAR = re.compile(r"0(?:\.0*)?[a-z%]*")
"""The thickness of the bar in a binomial coefficient, which is no fraction."""
MAX_DEPTH = 50


def math_to_latex(math: LexborNode) -> str:
    """Returns the LaTeX that the formula carries as its source, or else converts its markup."""
    source = math.css_first("annotation[encoding='application/x-tex']")
    return clean(source.text() if source else math.attrs.get("alttext") or without_needless_spaces(_latex(math, 0)))


def _latex(node: LexborNode, depth: int) -> str:
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [each for each in node.iter() if each.is_element_node]
    if not children or depth > MAX_DEPTH:
        text = node.text().strip().translate(ESCAPED)
        return rf"\text{{{text}}}" if node.tag == "mtext" else text
    parts = [_latex(each, depth + 1) for each in children]
    match node.tag:
        case "mfrac" if NO_BAR.fullmatch(node.attrs.get("linethickness") or ""):
            return "{" + r"\atop ".join(parts) + "}"
        case "mmultiscripts":
            # The base, then pairs of a subscript and a superscript. Those after <mprescripts> come before the base.
            split = next((index for index, each in enumerate(children) if each.tag == "mprescripts"), len(parts))
            return _scripts(parts[split + 1 :]) + "".join(parts[:1]) + _scripts(parts[1:split]).removeprefix("{}")
        case str(tag) if tag in TEMPLATES:
            return TEMPLATES[tag].format(*parts, "", "")
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            given = {"open": "(", "separators": ",", "close": ")"} | node.attributes
            left, between, right = ((given[name] or "").strip() for name in ("open", "separators", "close"))
            return left.translate(ESCAPED) + (between[:1] or " ").join(parts) + right.translate(ESCAPED)
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case _:
            return "".join(parts)


def _scripts(parts: list[str]) -> str:
    pairs = zip(parts[::2], parts[1::2], strict=False)
    return "".join("{}" + f"_{{{low}}}" * bool(low) + f"^{{{high}}}" * bool(high) for low, high in pairs)

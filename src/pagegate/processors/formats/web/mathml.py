"""Converts MathML to LaTeX. As plain text, a fraction or a power would run its digits together."""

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
        case str(tag) if tag in TEMPLATES:
            return TEMPLATES[tag].format(*parts, "", "")
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            return f"{node.attrs.get('open') or '('}{','.join(parts)}{node.attrs.get('close') or ')'}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case _:
            return "".join(parts)

"""Reads the paragraphs of a shape, with the bullets and numbers that they inherit."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.counters import counter
from pagegate.processors.formats.drawings import A, is_blacked_out, run_format
from pagegate.processors.formats.inline import TINY, Paragraph, bullet, symbols
from pagegate.processors.formats.latex import M, to_latex
from pagegate.processors.formats.package import NOTHING, R, Xml, child, integer, local_name, texts
from pagegate.schemas.document import REDACTED, ElementType
from pagegate.schemas.locator import Locator

BULLETS = (A + "buNone", A + "buChar", A + "buAutoNum", A + "buBlip")
COUNTERS = {
    "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
}  # fmt: skip
PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")


@dataclass
class TextReader:
    content: Content
    address: Callable[[str | None], str | None]
    locator: Locator

    def blocks(self, body: Xml, styles: list[Xml], *, covered: bool = False) -> list[Block]:
        """Returns a text body's blocks. `styles` are the list styles that apply, the most specific first.

        Text that is `covered` by a black bar is redacted whole, since the file does not say which words lie under it.
        """
        blocks: list[Block] = []
        counts: dict[int, tuple[list[tuple[str, str]], int]] = {}
        for node in body.iterchildren(A + "p"):
            own = child(node, A + "pPr")
            depth = min(max(integer(own.get("lvl")), 0), 8) + 1
            levels = [own, *(child(style, f"{A}lvl{depth}pPr") for style in styles)]
            paragraph = self._paragraph(node, [child(level, A + "defRPr") for level in levels], covered)
            found = paragraph.blocks(self.locator)
            blocks += found
            if not found or not found[0].searchable:
                continue
            mark = next((each for level in levels for each in level.iterchildren(*BULLETS)), NOTHING)
            rule, last = counts.get(depth, ([], 0))
            counts = {above: count for above, count in counts.items() if above < depth}
            if local_name(mark) == "buAutoNum":
                same = [(name, mark.get(name, "1")) for name in ("type", "startAt")]
                counts[depth] = same, last + 1 if rule == same else integer(mark.get("startAt"), 1)
                _listed(found[0], _number(counts[depth][1], mark.get("type", "")), "step", depth)
            elif local_name(mark) in ("buChar", "buBlip"):
                font = next(
                    (each.get("typeface", "") for level in levels for each in level.iterchildren(A + "buFont")), ""
                )
                _listed(found[0], bullet(mark.get("char", ""), font), "bullet", depth)
        return blocks

    def _paragraph(self, node: Xml, defaults: list[Xml], covered: bool) -> Paragraph:
        paragraph = Paragraph()
        for run in node:
            if run.tag == A + "br":
                paragraph.add("\n")
            elif run.tag in (A + "r", A + "fld"):
                own = child(run, A + "rPr")
                text, start = child(run, A + "t").text or "", len(paragraph.pieces)
                unfilled = child(own, A + "noFill") is not NOTHING and child(own, A + "ln") is NOTHING
                if (
                    unfilled
                    or child(own, A + "solidFill", "*", A + "alpha").get("val") == "0"
                    or integer(own.get("sz"), 1800) <= 100 * TINY
                ):
                    self.content.omit(text, "hidden")
                    continue
                if covered or is_blacked_out(own, defaults):
                    self.content.omit(text, "redacted")
                    paragraph.redact()
                    continue
                for code in set(SYMBOL_CODE.findall(text)):
                    text = text.replace(code, symbols(code, child(own, A + "sym").get("typeface", "")))
                paragraph.add(text, run_format(own, defaults))
                paragraph.link(start, self.address(child(own, A + "hlinkClick").get(R + "id")))
            else:
                for math in run.iter(M + "oMath"):
                    self.content.omit("".join(texts(math, A + "t")))
                    paragraph.add(REDACTED if covered else f"${to_latex(math)}$")
        return paragraph


def _listed(block: Block, label: str, role: str, depth: int) -> None:
    block.type, block.role, block.level = ElementType.LIST_ITEM, role, depth
    block.prepend(label)


def _number(number: int, scheme: str) -> str:
    """Formats a list number. `scheme` names its style and its punctuation, as in `alphaLcParenR`."""
    style = next((style for name, style in COUNTERS.items() if scheme.startswith(name)), "decimal")
    return next((form for name, form in PUNCTUATION.items() if scheme.endswith(name)), "{}").format(
        counter(number, style)
    )

"""Reads the content of a Word paragraph: runs, fields, links, symbols, equations and anchored objects."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.inline import MONO_FONT, TINY, Paragraph, RunFormat, symbol_table, symbols
from pagegate.processors.formats.latex import M, to_latex
from pagegate.processors.formats.package import MC, NOTHING, R, Xml, child, descendant, integer, texts
from pagegate.processors.formats.word.styles import OFF, VAL, Properties, Styles, W, is_on, properties

T, RUN, RUN_PROPERTIES = W + "t", W + "r", W + "rPr"
CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
REMOVED = frozenset({W + "del", W + "moveFrom"})
ANCHORS = frozenset(
    W + name for name in ("drawing", "pict", "object", "footnoteReference", "endnoteReference", "commentReference")
)
BLACK = "000000"
SHIFTS = {"superscript": 1, "subscript": -1}
HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')


@dataclass
class Field:
    """An open Word field. Its instruction is hidden, and its result follows a separator mark."""

    start: int
    instruction: str = ""
    shown: bool = False


@dataclass
class RunReader:
    """Reads the paragraphs of one part. A field may stay open from one paragraph to the next."""

    styles: Styles
    content: Content
    address: Callable[[str | None], str | None]
    """The target of a link, by its relationship's ID."""
    anchor: Callable[[Xml, Paragraph, RunFormat], list[Block]]
    """Reads a drawing, or the note that a reference calls."""
    on_white: bool = False
    """Nothing lies behind the text, so white text cannot be seen."""
    equations: list[str] = field(default_factory=list)
    """Those of the current paragraph."""
    _fields: list[Field] = field(default_factory=list)

    def read(self, parent: Xml, paragraph: Paragraph, inherited: Properties) -> None:
        for node in parent:
            tag = node.tag
            if tag == RUN:
                self._run(node, paragraph, inherited)
            elif tag in REMOVED:
                self.omit(node, "deleted")
            elif tag == M + "oMath":
                self.content.omit("".join(texts(node, T)))
                if latex := to_latex(node):
                    self.equations.append(latex)
                    paragraph.add(f"${latex}$")
            elif tag == MC + "AlternateContent":
                self.read(self.chosen(node), paragraph, inherited)
            elif tag != W + "pPr":
                start = len(paragraph.pieces)
                self.read(node, paragraph, inherited)
                if tag == W + "hyperlink":
                    paragraph.link(start, self.address(node.get(R + "id")))
                elif tag == W + "sdt" and descendant(child(node, W + "sdtPr"), "{*}checkbox") is not NOTHING:
                    ticked = descendant(node, "{*}checked").values()[:1] in (["1"], ["true"])
                    paragraph.pieces[start:] = ["☑" if ticked else "☐"]
                    self.content.omit("".join(texts(node, T)))

    def omit(self, node: Xml, cause: str | None = None) -> None:
        self.content.omit("".join(texts(node, T, W + "delText")), cause)

    def chosen(self, alternatives: Xml) -> Xml:
        """Returns the first branch of an `mc:AlternateContent`. The others repeat it for older programs."""
        for other in list(alternatives)[1:]:
            self.omit(other)
        return alternatives[0] if len(alternatives) else NOTHING

    def _run(self, run: Xml, paragraph: Paragraph, inherited: Properties) -> None:
        found = inherited
        if len(run) and run[0].tag == RUN_PROPERTIES:
            own = properties(run[0])
            found = inherited | self.styles[own.get("rStyle")].run | own
        font, size = found.get("rFonts", ""), integer(found.get("sz"), 20) / 2
        struck, shift = is_on(found, "strike") or is_on(found, "dstrike"), SHIFTS.get(found.get("vertAlign", ""), 0)
        form = RunFormat(
            size, is_on(found, "b"), bool(font and MONO_FONT.search(font)), struck, shift, is_on(found, "i")
        )
        vanished = is_on(found, "vanish")
        unseen = vanished or size <= TINY or (self.on_white and _is_white(found))
        for node in run:
            tag = node.tag
            if tag == W + "fldChar":
                self._field(node, paragraph, unseen)
            elif tag == W + "instrText" and self._fields:
                self._fields[-1].instruction += node.text or ""
            elif tag == RUN_PROPERTIES:
                continue
            elif vanished or (unseen and tag == T):
                self.omit(node, "hidden")
            elif self._fields and not all(each.shown for each in self._fields):
                self.omit(node)
            elif tag == T and _is_blacked_out(found):
                self.omit(node, "redacted")
                paragraph.redact()
            elif tag == T:
                text = node.text or ""
                if symbol_table(font):
                    self.content.omit(text)
                    text = symbols(text, font)
                shift = form.shift or _shift_by_position(found, size, text, paragraph)
                paragraph.add(
                    text.upper() if is_on(found, "caps") else text, form._replace(shift=shift) if shift else form
                )
            elif tag in CHARACTERS:
                paragraph.add(CHARACTERS[tag], form)
            elif tag == W + "sym" and re.fullmatch("[0-9A-Ca-cE-Fe-f]?[0-9A-Fa-f]{1,3}", node.get(W + "char", "")):
                paragraph.add(symbols(chr(int(node.get(W + "char", ""), 16)), node.get(W + "font", "")), form)
            elif tag == W + "ruby":
                self.omit(child(node, W + "rt"), "ruby")
                self.read(child(node, W + "rubyBase"), paragraph, inherited)
            elif tag in ANCHORS or tag == MC + "AlternateContent":
                paragraph.attached += self.anchor(node, paragraph, form)
            elif tag == W + "delText":
                self.omit(node, "deleted")

    def _field(self, mark: Xml, paragraph: Paragraph, unseen: bool) -> None:
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(Field(len(paragraph.pieces)))
            if not unseen:
                paragraph.add(_form_value(child(mark, W + "ffData")))
        elif self._fields and kind == "separate":
            self._fields[-1].shown = True
        elif self._fields:
            ended = self._fields.pop()
            if link := HYPERLINK.match(ended.instruction):
                paragraph.link(ended.start, link[1])


def _shift_by_position(found: Properties, size: float, text: str, paragraph: Paragraph) -> int:
    """Returns 1 or -1 for a short run in smaller type that is raised or lowered by hand, as an exponent may be."""
    if "position" not in found or len(text) > 4 or size >= paragraph.typography.size:
        return 0
    points = integer(found["position"]) / 2
    return (points > 0.2 * size) - (points < -0.1 * size)


def _is_blacked_out(found: Properties) -> bool:
    """Whether the text is black on black. Word turns automatic text white on shading, but not on a highlight."""
    colour = found.get("color", "auto")
    if found.get("highlight") == "black":
        return colour in ("auto", BLACK)
    return colour == found.get("shd") == BLACK and not is_on(found, "highlight")


def _is_white(found: Properties) -> bool:
    plain = found.get("shd", "auto").upper() in ("AUTO", "FFFFFF") and not is_on(found, "highlight")
    return plain and found.get("color", "").upper() == "FFFFFF"


def _form_value(data: Xml) -> str:
    """Returns the text that a legacy check box or drop-down list shows."""
    if (box := child(data, W + "checkBox")) is not NOTHING:
        state = properties(box)
        return "☐ " if state.get("checked", state.get("default", "0")) in OFF else "☑ "
    choices = child(data, W + "ddList")
    entries = [each.get(VAL, "") for each in choices.iterchildren(W + "listEntry")]
    chosen = integer(child(choices, W + "result").get(VAL))
    return entries[chosen] if 0 <= chosen < len(entries) else ""

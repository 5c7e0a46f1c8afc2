"""Reads Markdown by rendering it to HTML: CommonMark with GitHub's tables, task lists, alerts, struck text and math."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline

from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.web import WebPage, read_html
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator
from pagegate.schemas.reasons import ReasonCode

FRONT_MATTER = re.compile(r"---\r?\n(\w[\w-]*:.*?)\r?\n(?:---|\.\.\.)\r?\n", re.DOTALL)
TASK = re.compile(r"\[([ xX])\] ")
ALERT = re.compile(r"\[!([A-Z]+)\]$")
MATH = re.compile(r"\$\$[^$`]+\$\$|(?<!\w)\$(?!\s)[^$`\n]+(?<![\s\\])\$(?!\w)")
"""LaTeX between dollar signs. Prices, as in "$5 or **$6**", do not match."""
MAX_DEPTH = 100


def _reference_unless_footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A block rule that keeps a footnote as text. CommonMark would take one of a single word for a link's target."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)


def _keep_math(state: StateInline, silent: bool) -> bool:
    """An inline rule that leaves LaTeX as it is typed. Markdown would take its * and _ for emphasis."""
    if not (math := MATH.match(state.src, state.pos, state.posMax)):
        return False
    state.pending += "" if silent else math[0]
    state.pos = math.end()
    return True


class Markdown(WebPage):
    def estimated_memory_mb(self) -> int:
        return len(self.data) * 300 >> 20

    def read(self) -> Content:
        text, parser = decode_text(self.data), MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH})
        parser.enable(["table", "strikethrough"]).inline.ruler.before("escape", "math", _keep_math)
        parser.block.ruler.at("reference", _reference_unless_footnote)
        if front := FRONT_MATTER.match(text):
            text = "\n" * front[0].count("\n") + text[front.end() :]
        tokens = parser.parse(text)
        if any(token.level >= MAX_DEPTH - 1 for token in tokens):  # The parser drops whatever lies deeper.
            raise RefusedError(
                ReasonCode.TOO_LARGE, f"The file nests lists or quotations {MAX_DEPTH} deep. Flatten it."
            )
        for index, token in enumerate(tokens):
            if token.map and token.type != "inline":
                token.attrSet("data-source-line", token.map[0] + 1)
            if token.type == "fence":  # Its attributes would go on the inner tag.
                token.type = "code_block"
            if token.children and index > 1 and (first := token.children[0]).type == "text":
                if tokens[index - 2].type == "list_item_open" and (task := TASK.match(first.content)):
                    first.content = f"{'☐' if task[1] == ' ' else '☑'} {first.content[task.end() :]}"
                elif tokens[index - 2].type == "blockquote_open" and (alert := ALERT.match(first.content)):
                    first.content = f"{alert[1]}:"
        content = read_html(parser.renderer.render(tokens, parser.options, {}), self.limits, whole=True)
        if front:
            content.blocks.insert(0, Block(ElementType.HEADER, front[1], Locator(line=2), searchable=False))
        return content

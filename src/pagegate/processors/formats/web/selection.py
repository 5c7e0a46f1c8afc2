"""Applies a web page's own CSS, and finds the boilerplate around its main content. Nodes are named by `mem_id`."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

HIDDEN = (
    "[hidden]:not([hidden=until-found]), dialog:not([open]), datalist, rt, rp, iframe, noembed, noframes, video, audio,"
    "title, desc, .sr-only, .visually-hidden, .screen-reader-text, .katex-html,"
    ".hidden:not([class*=':']), .d-none:not([class*='-block']):not([class*='-flex']):not([class*='-table'])"
)
"""Hidden by the browser itself, or by a class that common style sheets define."""
DISPLAY = re.compile(r"(?<![\w-])(display|visibility)\s*:\s*([\w-]+)", re.IGNORECASE)
OUT_OF_SIGHT = re.compile(
    r"(?<![\w-])(?:opacity\s*:\s*0(?:\.0*)?\s*(?:[;!]|$)|(?:left|top|text-indent)\s*:\s*-\d{4}|clip\s*:\s*rect\(\s*[01]\D"
    r"|mso-hide\s*:\s*all|(?:max-)?height\s*:\s*0(?![.\d])(?=.*overflow\s*:\s*hidden)(?!.*padding))",
    re.IGNORECASE | re.DOTALL,
)
TINY = re.compile(r"(?<![\w-])font-size\s*:\s*(?:0[a-z%]*|[01](?:\.\d+)?p[xt])\s*(?:[;!]|$)", re.IGNORECASE)
WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|#fff(?:fff)?\b|rgb\(255,\s*255,\s*255\))", re.IGNORECASE)
BLACK = r"\s*:\s*(?:black|#000(?:000)?|rgb\(0,\s*0,\s*0\))\s*(?:[;!]|$)"
BLACK_ON_BLACK = re.compile(rf"(?=.*;\s*color{BLACK})(?=.*background(?:-color)?{BLACK})", re.IGNORECASE | re.DOTALL)
CSS_TOKEN = re.compile(r"/\*.*?(?:\*/|$)|[{};]|[^{};/]+|/", re.DOTALL)
OTHER_MEDIA = re.compile(r"@(?!media|supports|layer)|@media(?:(?!.*screen).*print|.*max-(?:device-)?width)", re.DOTALL)
"""Rules for paper, for telephones, and those that style no element."""
MOST_RULES = 2000
TEXT_STYLE = re.compile(
    r"display\s*:\s*(?:block|table-cell|(?:inline-)?(?:flex|grid))|vertical-align\s*:\s*(?:super|sub)"
    r"|text-decoration[\w-]*\s*:[^;]*line-through"
)
UTILITY_CLASSES = (
    ".flex, .inline-flex, .grid, .d-flex, .d-inline-flex, .d-grid {display: flex} .block, .d-block {display: block}"
    ".line-through, .text-decoration-line-through {text-decoration: line-through}"
)
"""Classes of Tailwind and Bootstrap, whose style sheets a saved page only links to."""

NAVIGATION = (
    "nav, [role=navigation], [role=search], [role=menu], [role=menubar], [role=dialog], [role=alertdialog],"
    "a.headerlink, .mw-editsection"
)
LINK_LIST = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|pagination|pager|share|social|related|toolbar"
    r"|skip|dropdown|catlinks|header|masthead|footer)(?![a-z])"
)
CONSENT = re.compile(r"(?:cookie|consent|gdpr)s?[-_]?(?:banner|notice|bar|consent|popup|dialog)|advertisement")
SHORTEST_PROSE = 300
"""Characters outside links."""


def hidden_nodes(tree: LexborHTMLParser) -> set[int]:
    """Returns the nodes that CSS hides. The page's own style sheets are applied by specificity, then by order."""
    verdicts = {node.mem_id: ((0, 0, 0), True) for node in tree.css(HIDDEN)}
    sheets = _style_sheets(tree)
    # In a style sheet, an opacity of 0 is the start of an animation.
    effects = ((selector, _hides(declarations.replace("opacity", ""))) for selector, declarations in _rules(sheets))
    rules = [(selector, hides) for selector, hides in effects if hides is not None]
    for selector, hides in rules[:MOST_RULES] if any(hides for _, hides in rules) or verdicts else ():
        weight = selector.count("#"), len(re.findall(r"[.\[:]", selector)), len(selector.split())
        for node in _select(tree, selector):
            if weight >= verdicts.get(node.mem_id, (weight,))[0]:
                verdicts[node.mem_id] = weight, hides
    coloured = "link[rel=stylesheet], [bgcolor], [background], [style*=background i]"
    on_white = not any("background" in sheet for sheet in sheets) and tree.css_first(coloured) is None
    for node in tree.css("[style]"):
        style = node.attrs.get("style") or ""
        # Mail layouts set the size to 0 on a wrapper, and restore it inside.
        unseen = (TINY.search(style) or (on_white and WHITE.search(style))) and len(node.css("[style], [class]")) == 1
        if (inline := True if unseen else _hides(style)) is not None:
            verdicts[node.mem_id] = (0, 0, 0), inline
    return {name for name, (_, hides) in verdicts.items() if hides}


def text_styles(tree: LexborHTMLParser) -> dict[int, str]:
    """Returns each node's declarations from the page's style sheets that change how its text reads.

    Without them a raised digit would join its number, and so would two values that are laid out side by side.
    """
    rules = ((selector, _text_style(given)) for selector, given in _rules([UTILITY_CLASSES, *_style_sheets(tree)]))
    found: dict[int, str] = {}
    for selector, relevant in [rule for rule in rules if rule[1]][:MOST_RULES]:
        for node in _select(tree, selector):
            found[node.mem_id] = f"{found.get(node.mem_id, '')};{relevant}"
    return found


def _text_style(declarations: str) -> str:
    blacked_out = ["color:black;background:black"] if BLACK_ON_BLACK.match(f";{declarations.strip()}") else []
    return ";".join(TEXT_STYLE.findall(declarations) + blacked_out)


def _style_sheets(tree: LexborHTMLParser) -> list[str]:
    return [node.text() for node in tree.css("style") if "print" not in (node.attrs.get("media") or "")]


def _select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector)
    except SelectolaxError:  # A browser, too, skips a rule that it does not understand.
        return []


def _hides(declarations: str) -> bool | None:
    """Whether CSS declarations hide their element. Returns None if they do not affect its visibility."""
    values = dict(DISPLAY.findall(declarations.lower()))
    if values.get("display") == "none" or values.get("visibility") == "hidden" or OUT_OF_SIGHT.search(declarations):
        return True
    return False if values else None


def _rules(sheets: list[str]) -> Iterator[tuple[str, str]]:
    """Yields each selector that applies on a wide screen, with its declarations."""
    opened: list[str] = []
    since: list[str] = []
    for token in (token for sheet in sheets for token in CSS_TOKEN.findall(sheet)):
        if token == "{":
            opened.append("".join(since).rpartition(";")[2].strip().removeprefix("<!--"))
            since = []
        elif token == "}":
            declarations, since = "".join(since), []
            if 0 < len(opened) < 8 and len(declarations) < 5000 and not any(map(OTHER_MEDIA.match, opened)):
                yield from ((selector.strip(), declarations) for selector in opened[-1].split(",") if selector.strip())
            del opened[-1:]
        elif not token.startswith("/*"):
            since.append(token)


def boilerplate_nodes(body: LexborNode) -> dict[int, str]:
    """Maps each boilerplate node to `navigation`, `header` or `footer`."""
    found = {node.mem_id: "navigation" for node in body.css(NAVIGATION)}
    total = _length(body)
    for node in body.css("div, ul, ol, aside, section, table, form, a[class]"):
        attributes = node.attributes
        names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}".lower()
        if node.tag == "aside" or LINK_LIST.search(names) or CONSENT.search(names):
            size, prose = _length(node), _prose(node)
            if (
                size < 0.9 * total
                and (prose < size / 2 or CONSENT.search(names))
                and node.css_first("h1, main") is None
            ):
                found[node.mem_id] = "navigation"
    for node in body.css("header, footer, [role=banner], [role=contentinfo], #footer, body > .footer"):
        if _length(node) < total / 2 and node.css_first("h1") is None and not _is_in_content(node):
            found[node.mem_id] = "header" if node.tag == "header" or node.attrs.get("role") == "banner" else "footer"
    mains = body.css("main:not([hidden]), [role=main]") or body.css("article")
    if len({node.mem_id for node in mains}) == 1 and _length(mains[0]) and _prose(mains[0]) >= _prose(body) / 4:
        found = dict.fromkeys(_outside(mains[0], body), "navigation") | found
    return found


def _outside(main: LexborNode, body: LexborNode) -> Iterator[int]:
    """Yields the nodes outside the main content, except a page title and running text."""
    titled = main.css_first("h1") is not None
    node = main
    while node.mem_id != body.mem_id and (parent := node.parent) is not None:
        for other in parent.iter():
            if other.mem_id != node.mem_id and other.is_element_node:
                heads = not titled and other.css_first("h1") is not None
                if not heads and (other.tag == "aside" or _prose(other) < max(SHORTEST_PROSE, _length(other) / 2)):
                    yield other.mem_id
        node = parent


def _is_in_content(node: LexborNode) -> bool:
    above = node.parent
    while above is not None and above.tag not in ("main", "article", "section", "blockquote", "figure"):
        above = above.parent
    return above is not None


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _prose(node: LexborNode) -> int:
    return _length(node) - sum(map(_length, node.css("a[href]")))

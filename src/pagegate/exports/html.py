"""A document as one HTML page. Each element's tag carries its ID and its place, so a passage can be cited."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from itertools import groupby
from mimetypes import guess_type

from pagegate.exports.context import generated_text
from pagegate.exports.html_table import table_html
from pagegate.exports.inlines import inline_html
from pagegate.schemas.base import BlobRef
from pagegate.schemas.document import FURNITURE, Document, Element, ElementType

TAGS = {
    ElementType.TITLE: "h1",
    ElementType.LIST_ITEM: "li",
    ElementType.TABLE: "div",
    ElementType.FIGURE: "figure",
    ElementType.EQUATION: "figure",
    ElementType.CODE: "pre",
    ElementType.WARNING: "aside",
    ElementType.CALLOUT: "aside",
}
STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:52rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse}td,th{border:1px solid #bbb;padding:.2rem .5rem;text-align:start}
ul{list-style:none}img{max-width:100%}pre,.table{overflow-x:auto}aside{white-space:pre-line}
aside{border-left:4px solid #888;background:#f4f4f4;margin:1rem 0;padding:.5rem 1rem}
.warning,.quarantined{border-color:#d9480f;background:#fff4e6}.caption{font-style:italic}
.footnote,.header,.footer,.page_number,.watermark,figcaption{font-size:.85rem;color:#555}"""

Fetch = Callable[[BlobRef], bytes | None]


def to_html(document: Document, *, furniture: bool = False, fetch: Fetch = lambda crop: None) -> str:
    """Self-contained, and without scripts. `fetch` gives the crops of figures and equations, which are embedded."""
    shown = (e for e in document.elements if e.searchable or e.figure or (furniture and e.type in FURNITURE))
    body = []
    if document.status != "accepted":
        reasons = "\n".join(escape(reason.message) for reason in document.reasons)
        body.append(f'<aside class="quarantined"><strong>Quarantined.</strong>\n{reasons}</aside>')
    for is_list, elements in groupby(shown, lambda element: element.type == ElementType.LIST_ITEM):
        tags = [_element(element, fetch) for element in elements]
        body += ["<ul>", *tags, "</ul>"] if is_list else tags
    language = f' lang="{escape(document.language)}"' if document.language else ""
    head = [
        f"<!doctype html>\n<html{language}>",
        '<head>\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">',
        f"<title>{escape(document.source.name)}</title>\n<style>\n{STYLE}\n</style>\n</head>\n<body>",
    ]
    return "\n".join([*head, *body, "</body>\n</html>\n"])


def _element(element: Element, fetch: Fetch) -> str:
    tag = f"h{min(element.level or 1, 6)}" if element.type == ElementType.HEADING else TAGS.get(element.type, "p")
    box = " ".join(f"{value:g}" for value in element.bbox.normalized)
    where = (
        f'data-place="{escape(str(element.locator))}"'
        if element.locator
        else f'data-page="{element.page}" data-box="{box}"'
    )
    place = f'id="{escape(element.element_id)}" class="{element.type}" {where}'
    return f'<{tag} {place} dir="auto">{_content(element, tag, fetch)}</{tag}>'


def _content(element: Element, tag: str, fetch: Fetch) -> str:
    if element.table:
        return table_html(element.table) + "".join(f"<p>{escape(text)}</p>" for text in element.table.unplaced)
    if tag != "figure":
        return inline_html(element.text, element.inlines)
    picture = ""
    if element.figure and (crop := element.figure.crop) and (data := fetch(crop)):
        address = f"data:{guess_type(crop.key)[0]};base64,{b64encode(data).decode()}"
        picture = f'<img alt="{escape(element.figure.caption or element.type)}" src="{address}">'
    text = escape(" · ".join(element.text.splitlines()))
    generated = f'<p class="generated">{escape(line)}</p>' if (line := generated_text(element)) else ""
    return picture + generated + (f"<figcaption>{text}</figcaption>" if element.searchable else "")

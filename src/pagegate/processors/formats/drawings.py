"""Reads the DrawingML that Word, PowerPoint and Excel share: charts, SmartArt and pictures."""

from collections import defaultdict
from collections.abc import Sequence

from pagegate.processors.formats.blocks import Block, Grid
from pagegate.processors.formats.inline import MONO_FONT, Paragraph, RunFormat, clean
from pagegate.processors.formats.package import (
    NOTHING,
    TRUE,
    Package,
    R,
    Xml,
    child,
    descendant,
    integer,
    local_name,
    texts,
)
from pagegate.processors.formats.pictures import figure
from pagegate.processors.formats.sheets.number_formats import formatter
from pagegate.processors.formats.tables import check_cells
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
GRAPHICS = (A + "blip", C + "chart", DIAGRAM + "relIds")


def graphic_blocks(package: Package, part: str, node: Xml, locator: Locator, alt_text: str | None) -> list[Block]:
    """Returns the blocks of a node whose tag is one of `GRAPHICS`."""
    if node.tag == C + "chart":
        return _chart(package, package.xml(package.target(part, node.get(R + "id"))), locator)
    if node.tag == DIAGRAM + "relIds":
        return _diagram(package.xml(package.target(part, node.get(R + "dm"))), locator)
    return [figure(package.target(part, node.get(R + "embed")), locator, alt_text)]


def plain_text(body: Xml) -> str:
    """Returns a text body's text, with one line for each paragraph and without struck runs."""
    text = Paragraph()
    for node in body.iter(A + "p", A + "br", A + "r", A + "fld"):
        own = child(node, A + "rPr")
        if node.tag in (A + "p", A + "br"):
            text.add("\n" if node.tag == A + "p" else " ")
        elif is_blacked_out(own):
            text.redact()
        else:
            text.add(child(node, A + "t").text or "", run_format(own))
    return clean("".join(text.pieces))


def run_format(own: Xml, defaults: Sequence[Xml] = ()) -> RunFormat:
    """The format of a run with these properties. `defaults` are those that it inherits, the most specific first."""
    given = {name: str(value) for each in reversed([own, *defaults]) for name, value in each.items()}
    return RunFormat(
        size=integer(given.get("sz"), 1800) / 100,
        bold=given.get("b") in TRUE,
        mono=bool(MONO_FONT.search(child(own, A + "latin").get("typeface", ""))),
        struck=given.get("strike", "noStrike") != "noStrike",
        shift=integer(given.get("baseline", "").rstrip("%")),
        italic=given.get("i") in TRUE,
    )


def is_blacked_out(own: Xml, defaults: Sequence[Xml] = ()) -> bool:
    """Whether a run with these properties is black on a black highlight."""
    colour = next((fill for each in (own, *defaults) for fill in each.iterchildren(A + "solidFill")), None)
    return is_black(child(own, A + "highlight")) and (colour is None or is_black(colour))


def is_black(fill: Xml) -> bool:
    """Whether a fill or a highlight is plain, opaque black. In nearly all themes, so is the first text colour."""
    return any(each.get("val") in ("000000", "black", "tx1", "dk1") and not len(each) for each in fill)


def _chart(package: Package, space: Xml, locator: Locator) -> list[Block]:
    """Returns a chart's title and its cached data as a table, with categories as rows and series as columns."""
    chart = child(space, C + "chart")
    dates_from_1904 = child(space, C + "date1904").get("val") in TRUE
    across = plain_text(child(descendant(chart, C + "catAx", C + "dateAx"), C + "title"))
    axes = [plain_text(child(axis, C + "title")) for axis in chart.iter(C + "valAx")]
    title = " ".join(texts(child(chart, C + "title"), C + "v")) or plain_text(child(chart, C + "title"))
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = defaultdict(dict)
    for series in chart.iter(C + "ser"):
        categories = _points(descendant(series, C + "cat", C + "xVal"), dates_from_1904)
        for index, value in _points(descendant(series, C + "val", C + "yVal"), dates_from_1904).items():
            rows[index, categories.get(index, "")][len(names)] = value
        names.append(clean(" ".join(texts(child(series, C + "tx"), C + "v"))))
    check_cells(len(rows) * len(names), package.limits)
    caption = "\n".join(filter(None, [title, *axes]))
    blocks = [Block(ElementType.CAPTION, caption, locator, "table")] if caption else []
    if rows:
        body = [[key[1], *(rows[key].get(column, "") for column in range(len(names)))] for key in sorted(rows)]
        header = [[across, *names]] if across or any(names) else []
        grid = Grid([list(row) for row in header + body], header_rows=len(header))
        blocks.append(Block(ElementType.TABLE, "", locator, "chart", grid=grid))
    return blocks


def _points(data: Xml, dates_from_1904: bool) -> dict[int, str]:
    numeric = descendant(data, C + "numCache", C + "numLit") is not NOTHING
    code = descendant(data, C + "formatCode").text or "General"
    found: dict[int, str] = {}
    for level in list(data.iter(C + "lvl")) or [data]:  # The innermost level of categories comes first.
        points = {integer(each.get("idx")): each for each in level.iter(C + "pt")}
        group = ""
        for index in sorted(found.keys() | points.keys()):
            if index in points:
                group = child(points[index], C + "v").text or ""
                if numeric:
                    group = formatter(points[index].get("formatCode", code), dates_from_1904).number(group)
            found[index] = clean(f"{group} {found.get(index, '')}")
    return found


def _diagram(model: Xml, locator: Locator) -> list[Block]:
    """Returns a SmartArt diagram as a nested list."""
    points = {each.get("modelId"): each for each in model.iter(DIAGRAM + "pt")}
    below = defaultdict(list)
    for link in sorted(model.iter(DIAGRAM + "cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))
    waiting = [(name, 0) for name, point in reversed(points.items()) if point.get("type") != "doc"]
    waiting += [(name, 0) for name, point in points.items() if point.get("type") == "doc"]
    blocks = []
    while waiting:
        name, depth = waiting.pop()
        if (point := points.pop(name, None)) is not None:
            waiting += [(each, depth + 1) for each in reversed(below[name])]
            if text := " ".join(plain_text(each) for each in point if local_name(each) == "t"):
                blocks.append(Block(ElementType.LIST_ITEM, f"• {text}", locator, "bullet", max(depth, 1)))
    return blocks

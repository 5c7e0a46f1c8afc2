"""Resolves Word's styles through their `basedOn` chains."""

import re
from dataclasses import dataclass, field

from pagegate.processors.formats.package import NOTHING, Xml, child

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = W + "val"
OFF = frozenset({"0", "false", "off", "none"})
NAME_START = len(W)
ATTRIBUTES = {"rFonts": W + "ascii", "shd": W + "fill"}
"""Where a property's value is, if it is not in `val`."""
HEADING_NAME = re.compile(r"heading ?([1-9])")

Properties = dict[str, str]
"""By their tags, such as `b` or `outlineLvl`."""


def properties(element: Xml) -> Properties:
    """Returns the properties in a `w:rPr` or `w:pPr`. The children of `w:numPr` are flattened into them."""
    found: Properties = {}
    for each in element:
        name = each.tag[NAME_START:]
        if name == "numPr":
            found |= properties(each)
        elif name in ATTRIBUTES:
            if value := each.get(ATTRIBUTES[name]):
                found[name] = value
        else:
            found[name] = each.get(VAL, "1")
    return found


def is_on(found: Properties, name: str) -> bool:
    return found.get(name, "0") not in OFF


@dataclass
class Style:
    name: str = ""
    """In lower case. Word stores the names of its own styles in English, whatever language it shows."""
    paragraph: Properties = field(default_factory=dict)
    run: Properties = field(default_factory=dict)


class Styles:
    def __init__(self, root: Xml) -> None:
        self._elements = {each.get(W + "styleId"): each for each in root.iterchildren(W + "style")}
        self._resolved: dict[str | None, Style] = {}
        self.default_run = properties(child(root, W + "docDefaults", W + "rPrDefault", W + "rPr"))
        usual = (name for name, each in self._elements.items() if each.get(W + "default", "0") not in OFF)
        self.default = next((name for name in usual if self._elements[name].get(W + "type") == "paragraph"), None)

    def __getitem__(self, identifier: str | None) -> Style:
        if identifier not in self._resolved:
            chain: dict[str | None, Xml] = {}
            link = identifier
            while link and link not in chain:
                chain[link] = self._elements.get(link, NOTHING)
                link = child(chain[link], W + "basedOn").get(VAL)
            style = self._resolved[identifier] = Style()
            for link, element in reversed(chain.items()):
                style.name = child(element, W + "name").get(VAL, link or "").lower()
                if heading := HEADING_NAME.fullmatch(style.name):
                    style.paragraph["outlineLvl"] = str(int(heading[1]) - 1)
                style.paragraph |= properties(child(element, W + "pPr"))
                style.run |= properties(child(element, W + "rPr"))
        return self._resolved[identifier]

"""What the heading model knows of a block: its type, its wording, its neighbours and its page.

Lengths are in sizes of the running text. No feature depends on a font's name or on the page's size, and only `usual`,
`division` and the like depend on the language. A change here needs a new model: see training/layout.
"""

import re
from collections import defaultdict
from functools import cache
from math import log

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import DISPLAY, Region
from pagegate.processors.lines import Style
from pagegate.processors.trees import ABSENT, Features
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.page import PageContent, Shape

REACH = 8.0
"""How far above and below a block its neighbours are looked for, in its own font size."""
RUNNING_WORDS = 12
SAMPLE = 8
"""Blocks of one style that are asked what follows them."""
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
"""Letters of scripts that put no spaces between words. Two of them count as a word."""
NEIGHBOUR = ("gap", "words", "size", "bold", "alike", "listed", "float", "table", "shift", "centred", "width", "plain")
NAMES = {side: [f"{side}_{name}" for name in NEIGHBOUR] for side in ("above", "below", "beside")}
NO_NEIGHBOUR = (2 * REACH, *[ABSENT] * (len(NEIGHBOUR) - 1))


class PageFeatures:
    def __init__(self, regions: list[Region], page: PageContent, body: Style) -> None:
        content = [region for region in regions if region.type not in FURNITURE]
        self.page, self.body, self.nearby = page, body, SpatialIndex(content)
        self.art = SpatialIndex([*(Shape(rule) for rule in page.rules if rule.width > rule.height), *page.shapes])
        self.words = {region: _word_count(region) for region in content}
        self.in_style: dict[Style, list[Region]] = defaultdict(list)
        texts = [region for region in content if region.type is ElementType.PARAGRAPH]
        for region in texts:
            self.in_style[region.style].append(region)
        self.total = sum(self.words[region] for region in texts) or 1
        self.neighbour, self._style_features = cache(self._neighbour), cache(self._use_of_style)
        self.largest = max((region.style.size for region in texts if len(region.text) > 3), default=body.size)
        self.top = min((region.box.y0 for region in content), default=0.0)

    def of(self, region: Region) -> Features:
        style, box, size = region.style, region.box, self.body.size
        features = {
            **_type_features(region, self.body),
            **_wording_features(region.text),
            "words": self.words[region],
            "lines": len(region.lines),
            "width": box.width / style.size,
            **self._style_features(style),
            "points": style.size,
            "of_largest": style.size / self.largest,
            "page_words": log(self.total),
            "page_depth": box.cy / self.page.frame.height,
            "from_top": min((box.y0 - self.top) / size, 20.0),
            **self._ornament_features(region),
        }
        above, below = self.neighbour(region, -1), self.neighbour(region, 1)
        further = self.neighbour(below, 1) if below else None
        for name, other in (("above", above), ("below", below), ("beside", self._beside(region))):
            values = self._neighbour_features(region, other) if other else NO_NEIGHBOUR
            features.update(zip(NAMES[name], values, strict=True))
        features["above_unfinished"] = bool(above and above.lines and not labels.ends_sentence(above.text))
        features["further_words"] = self.words[further] if further else ABSENT
        features["further_alike"] = bool(further and further.style == style)
        features["below_lower"] = bool(
            below and below.type is ElementType.PARAGRAPH and opens_in_lower_case(below.text)
        )
        number = labels.SECTION_NUMBER.match(region.text)
        features["numbered_clauses"] = bool(number and below and below.text.startswith(f"{number[1]}.1"))
        features["nearer_below"] = min(features["above_gap"], REACH) - min(features["below_gap"], REACH)
        return features | _conventions(features)

    def _use_of_style(self, style: Style) -> Features:
        group = self.in_style[style]
        words = [self.words[region] for region in group]
        pairs = [(region, self.neighbour(region, 1)) for region in group[:SAMPLE]]
        leads = sum(bool(b and b.style != style and (b.block or self.words[b] > 2 * self.words[a])) for a, b in pairs)
        return {
            "style_blocks": len(group),
            "style_long": sum(count > RUNNING_WORDS for count in words) / len(group),
            "style_share": sum(words) / self.total,
            "style_leads": leads / len(pairs),
        }

    def _neighbour(self, region: Region, direction: int) -> Region | None:
        """The nearest block above (-1) or below (1)."""
        box, size = region.box, max(region.style.size, self.body.size)
        y0, y1 = (box.y1, box.y1 + REACH * size) if direction > 0 else (box.y0 - REACH * size, box.y0)
        found = (
            other
            for other in self.nearby.within(box.x0 - size / 2, y0, box.x1 + 2 * size, y1)
            if (other.box.cy - box.cy) * direction > 0 and box.y_overlap(other.box) < box.height / 2
        )
        return min(
            found, key=lambda other: size * (box.x_overlap(other.box) < 0) - box.y_overlap(other.box), default=None
        )

    def _beside(self, region: Region) -> Region | None:
        """The block that starts level with it on its right, as the text of a heading in the margin does."""
        box, size = region.box, region.style.size
        found = self.nearby.within(box.x1, box.y0, box.x1 + 2 * REACH * size, box.y0 + size)
        level = (other for other in found if other.box.x0 > box.x1 and abs(other.box.y0 - box.y0) < size)
        return min(level, key=lambda other: other.box.x0, default=None)

    def _neighbour_features(self, region: Region, other: Region) -> list[float]:
        box, theirs, size = region.box, other.box, self.body.size
        text = other.type not in (ElementType.FIGURE, ElementType.TABLE) and bool(other.lines)
        return [
            max(-box.y_overlap(theirs), -box.x_overlap(theirs)) / size,
            min(self.words[other], 60) if text else 0,
            other.style.size / region.style.size if text else 0,
            text and other.style.heavier(self.body),
            text and other.style == region.style,
            text and (other.lines[0].bulleted or bool(labels.marker(other.text))),
            other.type is ElementType.FIGURE,
            other.type is ElementType.TABLE,
            max(-5.0, min(5.0, (theirs.x0 - box.x0) / size)),
            abs(theirs.cx - box.cx) < size / 2 < abs(theirs.x0 - box.x0),
            min(box.width / (theirs.width or 1.0), 3.0),
            text and other.style == self.body,
        ]

    def _ornament_features(self, region: Region) -> Features:
        box, size = region.box, region.style.size
        near = self.art.within(box.x0, box.y0 - size, box.x1, box.y1 + 0.8 * size)
        across = [shape for shape in near if shape.box.x0 <= box.x0 + size and shape.box.x1 >= box.x1 - size]
        tinted = (shape.box.height for shape in across if shape.fill not in (None, 0xFFFFFF))
        rules = [shape.box.y0 for shape in across if shape.box.height < 3]
        return {
            "band": any(box.height <= height < box.height + 3 * size for height in tinted),
            "rule_under": any(y > box.y1 - 0.4 * size for y in rules),
            "rule_over": any(y < box.y0 for y in rules),
        }


def _conventions(of: Features) -> Features:
    """What typesetters say for or against a heading. Trees would need far more examples to find these."""
    running, large = of["below_words"] > RUNNING_WORDS, of["size"] >= DISPLAY
    return {
        "other_face": of["bolder"] <= 0 and (of["italic"] or (of["other_font"] and not of["mono"])),
        "words_too_many": of["words"] > RUNNING_WORDS + 2 and not large,
        "below_introduced": (running or of["below_listed"] > 0) and of["above_gap"] > max(0.9, of["below_gap"] - 0.3),
        "title_apart": running and of["title_case"] > 0.75 and of["lines"] == 1 and of["above_gap"] > 1.4,
        "beside_introduced": of["beside_words"] > RUNNING_WORDS and of["beside_width"] < 0.4 and of["bolder"] > 0,
        "below_fellow": of["below_alike"] > 0 and not running and not large,
        "below_title": of["above_gap"] > REACH and of["below_size"] > 1.2 and max(of["below_gap"], of["from_top"]) < 3,
        "below_runs_on": running and of["below_lower"],
        "above_gap_none": of["above_gap"] < min(0.5, of["below_gap"] + 0.1),
    }


def _word_count(region: Region) -> int:
    return region.word_count + (0 if region.text.isascii() else len(UNSPACED.findall(region.text)) // 2)


def _type_features(region: Region, body: Style) -> Features:
    style = region.style
    return {
        "size": style.size / body.size if not style.same_size(body) else 1.0,
        "bolder": style.heavier(body) - body.heavier(style),
        "italic": style.italic and not body.italic,
        "mono": style.mono and not body.mono,
        "other_font": style.font != body.font and not UNSPACED.search(region.text),
        "other_color": style.color != body.color and not style.ocr,
        "ocr": style.ocr + (style.ocr and not body.ocr),
        "run_in": region.lines[0].words[0].bold and not region.lines[-1].words[-1].bold,
        "bulleted": region.bulleted,
    }


def _wording_features(text: str) -> Features:
    words = [word for word in text.split() if len(word) > 3]
    number = labels.SECTION_NUMBER.match(text)
    return {
        "capitals": labels.is_capitals(text),
        "title_case": sum(word[0].isupper() for word in words) / len(words) if words else ABSENT,
        "digits": sum(map(str.isdigit, text[number.end() if number else 0 :])) / len(text),
        "commas": text.count(",") + text.count("，") + text.count("、"),
        "numbered": 1 + number[0].strip(". ").count(".") if number else 0,
        "division": bool(labels.DIVISION.match(text) or labels.NUMBERED_UNIT.match(text)),
        "usual": bool(labels.USUAL_HEADING.fullmatch(text)),
        "lower": opens_in_lower_case(text),
        "quoted": text[0] in '“"«‘([' and text.rstrip(".")[-1] in '”"»’)]',
        "stop": text[-1] in ".,;。、",
        "colon": text[-1] in ":：",
        "inner_stop": ". " in text[number.end() if number else 0 :],
    }


def opens_in_lower_case(text: str) -> bool:
    """Not counting the letter of a lettered item."""
    return text.removeprefix(labels.marker(text) or "").lstrip()[:1].islower()

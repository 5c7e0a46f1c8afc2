"""The heading model: gradient-boosted trees, trained by training/headings/train.py and stored beside this file."""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from pagegate.processors.layout.heading_features import Features

MODEL = Path(__file__).with_suffix(".json")
EVIDENCE = {
    "its type": ("size", "bolder", "italic", "mono", "other_", "ocr", "run_in", "of_largest", "capitals"),
    "its length": ("words", "lines", "width"),
    "the white round it": ("above_gap", "below_gap", "nearer_below"),
    "what follows it": ("below_", "beside_", "further_"),
    "what precedes it": ("above_",),
    "the use of its style on the page": ("style_",),
    "its place on the page": ("page_", "from_top"),
    "a rule or a band": ("band", "rule_"),
    "its number": ("numbered", "division"),
    "its wording": ("",),
}
"""Groups of features, by the beginnings of their names, as an explanation calls them. The first match holds."""
TELLING = 0.4
"""A group is named if it moves the log-odds by this much."""


@cache
def _model() -> tuple[float, list[Any], dict[str, str]]:
    """A tree is [value] or [value, feature, threshold, tree at or below it, tree above it]."""
    stored = json.loads(MODEL.read_bytes())
    groups = {
        name: next(group for group, starts in EVIDENCE.items() if name.startswith(starts))
        for name in stored["features"]
    }
    return stored["bias"], stored["trees"], groups


def predict(features: Features) -> tuple[float, str]:
    """The log-odds that a block is a heading, and the evidence for and against.

    Each split's change of the expected value is credited to its feature (the method of Saabas).
    """
    log_odds, trees, groups = _model()
    effects: dict[str, float] = defaultdict(float)
    for node in trees:
        while len(node) > 1:
            value, name, threshold, low, high = node
            node = low if features[name] <= threshold else high
            effects[groups[name]] += node[0] - value
        log_odds += node[0]
    ranked = sorted(effects, key=lambda group: -abs(effects[group]))
    sides = {
        "for": [group for group in ranked if effects[group] > TELLING][:3],
        "against": [group for group in ranked if effects[group] < -TELLING][:2],
    }
    reason = "; ".join(f"{side}: {', '.join(named)}" for side, named in sides.items() if named)
    return log_odds, reason or "no single sign stands out"

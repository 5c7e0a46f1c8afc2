"""Small models of gradient-boosted trees, stored as JSON in the package. training/trees.py fits them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from math import exp
from pathlib import Path
from typing import Any

Features = dict[str, float]

TELLING = 0.4
"""An explanation names the groups of features that move the log-odds by this much."""


class Trees:
    """A yes-or-no model. A tree is [value], or [value, feature, threshold, tree up to it, tree above it]."""

    def __init__(self, path: Path, evidence: Mapping[str, tuple[str, ...]] | None = None) -> None:
        """`evidence` names groups of features for `reason`, by the beginnings of their names. The first match holds."""
        self.path, self._evidence = path, evidence or {}

    @cached_property
    def stored(self) -> dict[str, Any]:
        return dict(json.loads(self.path.read_bytes()))

    def log_odds(self, features: Features) -> float:
        total: float = self.stored["bias"]
        for node in self.stored["trees"]:
            while len(node) > 1:
                node = node[3] if features[node[1]] <= node[2] else node[4]
            total += node[0]
        return total

    def probability(self, features: Features) -> float:
        return 1 / (1 + exp(-self.log_odds(features)))

    def reason(self, features: Features) -> str:
        """The evidence for and against. Each split's change of value is credited to its feature (Saabas's method)."""
        effects: dict[str, float] = defaultdict(float)
        groups = self._groups
        for node in self.stored["trees"]:
            while len(node) > 1:
                value, name, threshold, low, high = node
                node = low if features[name] <= threshold else high
                effects[groups[name]] += node[0] - value
        ranked = sorted(effects, key=lambda group: -abs(effects[group]))
        sides = {
            "for": [group for group in ranked if effects[group] > TELLING][:3],
            "against": [group for group in ranked if effects[group] < -TELLING][:2],
        }
        reason = "; ".join(f"{side}: {', '.join(named)}" for side, named in sides.items() if named)
        return reason or "no single sign stands out"

    @cached_property
    def _groups(self) -> dict[str, str]:
        return {
            name: next((group for group, starts in self._evidence.items() if name.startswith(starts)), name)
            for name in self.stored["features"]
        }

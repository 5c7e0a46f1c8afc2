"""Small models of gradient-boosted trees, stored as JSON in the package. training/trees.py fits them."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from math import exp, inf
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Features = dict[str, float]

ABSENT = -9.0
"""The value of a feature that does not apply, such as the gap to a neighbour that is not there."""
TELLING = 0.4
"""An explanation names the groups of features that move the log-odds by this much."""


class _Nodes(NamedTuple):
    """A leaf is its own lower child, with a threshold that nothing exceeds."""

    value: NDArray[np.float64]
    feature: NDArray[np.intp]
    threshold: NDArray[np.float64]
    low: NDArray[np.intp]
    depth: int
    pick: Callable[[Features], Any]


class Trees:
    """A yes-or-no model. A tree is [value], or [value, feature, threshold, tree up to it, tree above it]."""

    def __init__(self, path: Path, evidence: Mapping[str, tuple[str, ...]] | None = None) -> None:
        """`evidence` names groups of features for `reason`, by the beginnings of their names. The first match holds."""
        self.path, self._evidence = path, evidence or {}

    @cached_property
    def stored(self) -> dict[str, Any]:
        return dict(json.loads(self.path.read_bytes()))

    @cached_property
    def _nodes(self) -> _Nodes:
        """All trees in breadth-first order, so that the roots come first and two children lie side by side."""
        index = {name: number for number, name in enumerate(self.stored["features"])}
        queue, rows, depth = [(tree, 0) for tree in self.stored["trees"]], list[tuple[float, int, float, int]](), 0
        for (value, *split), depth in queue:
            rows.append((value, index[split[0]], split[1], len(queue)) if split else (value, 0, inf, len(rows)))
            queue += [(child, depth + 1) for child in split[2:]]
        value, feature, threshold, low = map(np.array, zip(*rows, strict=True))
        return _Nodes(value, feature, threshold, low, depth, itemgetter(*index))

    def _paths(self, features: Features) -> list[NDArray[np.intp]]:
        """For each depth, the node that each tree has reached."""
        nodes = self._nodes
        following = nodes.low + (np.array(nodes.pick(features), float).take(nodes.feature) > nodes.threshold)
        paths = [np.arange(len(self.stored["trees"]))]
        for _ in range(nodes.depth):
            paths.append(following.take(paths[-1]))
        return paths

    def log_odds(self, features: Features) -> float:
        return float(self.stored["bias"] + self._nodes.value.take(self._paths(features)[-1]).sum())

    def probability(self, features: Features) -> float:
        return 1 / (1 + exp(-self.log_odds(features)))

    def reason(self, features: Features) -> str:
        """The evidence for and against. Each split's change of value is credited to its feature (Saabas's method)."""
        paths, (names, group) = np.array(self._paths(features)), self._groups
        values = self._nodes.value.take(paths)
        effects = np.bincount(group.take(paths[:-1]).ravel(), (values[1:] - values[:-1]).ravel(), len(names))
        ranked = sorted(zip(effects.tolist(), names, strict=True))
        sides = {
            "for": [name for effect, name in ranked[:-4:-1] if effect > TELLING],
            "against": [name for effect, name in ranked[:2] if effect < -TELLING],
        }
        reason = "; ".join(f"{side}: {', '.join(named)}" for side, named in sides.items() if named)
        return reason or "no single sign stands out"

    @cached_property
    def _groups(self) -> tuple[list[str], NDArray[np.intp]]:
        """The names of the groups of features, and each node's index into them."""
        of_feature = [
            next((group for group, starts in self._evidence.items() if name.startswith(starts)), name)
            for name in self.stored["features"]
        ]
        names = sorted(set(of_feature))
        return names, np.array([names.index(group) for group in of_feature]).take(self._nodes.feature)

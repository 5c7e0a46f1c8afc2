"""Fits gradient-boosted trees with scikit-learn, and stores them in the form that pagegate.processors.trees reads."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

Example = tuple[dict[str, float], bool]


def fit(
    examples: Sequence[Example],
    weights: Sequence[float] | None = None,
    rising: Collection[str] = (),
    falling: Collection[str] = (),
    trees: int = 160,
    depth: int = 4,
    rate: float = 0.08,
) -> dict[str, Any]:
    """`rising` features may only raise the odds, and `falling` ones only lower them. That keeps out a set's quirks."""
    names = list(examples[0][0])
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        max_depth=depth,
        learning_rate=rate,
        l2_regularization=3,
        max_features=0.3,
        monotonic_cst=[(name in rising) - (name in falling) for name in names],
        early_stopping=False,
        random_state=0,
    )
    x = np.array([[features[name] for name in names] for features, _ in examples], float)
    model.fit(x, [label for _, label in examples], sample_weight=weights)
    exported = [_exported(tree.nodes, 0, names) for (tree,) in model._predictors]
    return {"features": names, "bias": round(model._baseline_prediction.item(), 3), "trees": exported}


def save(model: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(model, separators=(",", ":")) + "\n")


def _exported(nodes: Any, index: int, names: list[str]) -> list[Any]:
    """An inner node's value is the mean of its leaves."""
    node = nodes[index]
    if node["is_leaf"]:
        return [round(float(node["value"]), 3)]
    low, high = _exported(nodes, node["left"], names), _exported(nodes, node["right"], names)
    mean = np.average([low[0], high[0]], weights=[nodes[node["left"]]["count"], nodes[node["right"]]["count"]])
    return [round(float(mean), 3), names[node["feature_idx"]], round(float(node["num_threshold"]), 3), low, high]

import json

import pytest

from pagegate.processors.trees import Trees


@pytest.mark.parametrize(
    "size, bold, log_odds, reason",
    [
        (1.0, 1, -2.5, "against: its size"),
        (1.5, 1, 3.5, "for: bold, its size"),
        (1.5, 0, 0.0, "for: its size; against: bold"),
    ],
)
def test_trees_of_uneven_depth_are_summed_and_explained(tmp_path, size, bold, log_odds, reason):
    trees = [[0.0, "size", 1.0, [-3.0], [1.0, "bold", 0.5, [-0.5], [3.0]]], [1.0]]
    (tmp_path / "model.json").write_text(json.dumps({"features": ["size", "bold"], "bias": -0.5, "trees": trees}))
    model, features = Trees(tmp_path / "model.json", {"its size": ("size",)}), {"bold": bold, "size": size}
    assert (model.log_odds(features), model.reason(features)) == (log_odds, reason)

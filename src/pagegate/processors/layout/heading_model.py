"""The heading model: gradient-boosted trees, trained by training/headings/train.py and stored beside this file."""

from pathlib import Path

from pagegate.processors.trees import Trees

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
MODEL = Trees(Path(__file__).with_suffix(".json"), EVIDENCE)

"""Decides whether a candidate is a table, with the model that training/tables/train.py fits."""

from pathlib import Path

from pagegate.processors.proposals import LIKELY
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.features import features_of
from pagegate.processors.tables.detect.vetoes import is_vetoed
from pagegate.processors.trees import Trees
from pagegate.schemas.document import ElementType, Proposal

EVIDENCE = {
    "its size": ("size_",),
    "how full it is": ("filled",),
    "its rules": ("rules",),
    "a caption": ("caption",),
    "its header": ("header",),
    "its place on the page": ("place_",),
    "its alignment": ("aligned_",),
    "its figures": ("figures_",),
    "its type": ("type_",),
    "its wording": ("",),
}
"""Groups of features, by the beginnings of their names, as an explanation calls them."""
MODEL = Trees(Path(__file__).with_name("table_model.json"), EVIDENCE)


def judge(candidate: Candidate) -> Proposal | None:
    """The proposal that it is a table, or None if it is more likely something else."""
    if is_vetoed(candidate):
        return None
    features, table = features_of(candidate), candidate.table
    if (probability := MODEL.probability(features)) < LIKELY:
        return None
    reason = f"{table.rows} rows and {table.columns} columns; {MODEL.reason(features)}"
    return Proposal(source="grid", type=ElementType.TABLE, confidence=round(probability, 2), reason=reason)

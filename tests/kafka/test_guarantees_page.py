import re
from pathlib import Path

HERE = Path(__file__).parent


def test_every_test_that_the_page_of_guarantees_names_exists():
    page = (HERE.parents[1] / "docs" / "guarantees.md").read_text()
    cited = re.findall(r"`(test_\w+\.py)` ((?:`\w+`(?:, )?)+)", page)
    assert len(cited) > 25
    for file, names in cited:
        for name in re.findall(r"\w+", names):
            assert f"def test_{name}" in "".join(path.read_text() for path in HERE.parent.glob(f"*/{file}"))

import pytest
import servers
from canonical import document, element, table
from commands import pagegate
from hypothesis import given, settings
from hypothesis import strategies as st

from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.folder import FolderLedger
from pagegate.connectors.ledger.tables import verdicts
from pagegate.connectors.result_folder import ResultFolder, ResultWriter
from pagegate.evaluation.cost import estimate
from pagegate.evaluation.gold import load_gold
from pagegate.evaluation.strata import Strata, allot, divide, draw
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import Withheld
from pagegate.schemas.policy import Costs, Policy
from pagegate.schemas.reasons import Reason
from pagegate.schemas.trace import OcrRegion


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """40 one-page documents: 28 plain and 4 with a table at 0.01 s each, and 8 scans at 1 s, of which 2 are held."""
    root = tmp_path_factory.mktemp("results")
    for number in range(40):
        text = table("t", [["a", "b"], ["1", "2"]]) if number < 4 else element("p", "paragraph", "Text.")
        made = document(text, document_id=f"d{number}")
        made.fingerprint.tables, made.source.name = number < 4, f"../file {number}.pdf"
        made.source.blob = ResultFolder(root).store.put(f"source-{number}", f"bytes {number}".encode())
        if number >= 32:
            page = made.pages[0]
            page.page_type, page.trace.timings, page.trace.route = "scanned", {"ocr": 1.0}, ["extract", "ocr"]
            page.trace.ocr_regions = [OcrRegion(bbox=text.bbox, cause="scan", engine="ppocr")]
        if number >= 38:
            made.status, made.reasons = "quarantined", [Reason(code="unreadable_text", message="No.")]
        ResultWriter(root, str(number), False)(type(made).model_validate(made.model_dump(warnings=False)))
    return root


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def ledger(request, folder):
    if request.param == "sqlite":
        yield FolderLedger(folder)
        return
    with servers.postgres() as url:
        copy = Ledger(f"{url}/postgres")
        with FolderLedger(folder).reading() as source, copy.writing() as target:
            target.execute(verdicts.insert(), [dict(row) for row in source.execute(verdicts.select()).mappings()])
        yield copy
        copy.engine.dispose()


def drawn(ledger, size, seed, strata=None):
    with ledger.reading() as connection:
        parts = divide(connection, Strata(strata=strata) if strata else Strata())
    draw(parts, size, seed)
    return parts


def names(parts):
    return {member.document_id for part in parts.values() for member in part.drawn}


def test_a_document_is_in_the_first_stratum_that_it_meets_and_the_parts_sum_to_the_whole(ledger):
    strata = {"held": "status = 'quarantined' -- a comment", "ocr": "ocr_pages > 0 or name like '%:x%'"}
    parts = drawn(ledger, 12, 1, strata)
    assert {name: (len(part.members), len(part.drawn)) for name, part in parts.items()} == {
        "held": (2, 2),
        "ocr": (6, 3),
        "other": (32, 7),
    }


def test_a_sample_is_reproducible_and_grows_without_losing_a_document(ledger):
    assert names(drawn(ledger, 12, 1)) == names(drawn(ledger, 12, 1)) != names(drawn(ledger, 12, 2))
    assert names(drawn(ledger, 12, 1)) < names(drawn(ledger, 20, 1))


def test_a_mistaken_condition_is_named(ledger):
    with pytest.raises(PagegateError, match=r"stratum scans.*column.*scans"):
        drawn(ledger, 5, 1, {"tables": "tables > 0", "scans": "scans > 0"})


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(max_size=2), st.integers(0, 500), min_size=1, max_size=8), st.integers(1, 120))
def test_allotments_sum_to_the_sample_and_fit_their_strata(sizes, total):
    parts = allot(sizes, total)
    assert sum(parts.values()) == min(total, sum(sizes.values()))
    assert all(parts[name] <= size for name, size in sizes.items())
    assert total < 3 * len(sizes) or all(parts[name] >= min(size, 3) for name, size in sizes.items())


def test_the_sample_is_fetched_with_blank_gold(folder, tmp_path):
    assert pagegate("gold", "sample", "--dir", folder, "--size", 9, "--out", tmp_path / "gold").code == 0
    golds = load_gold(tmp_path / "gold").values()
    assert sorted(gold.strata[0] for gold in golds) == ["plain"] * 3 + ["scanned"] * 3 + ["tables"] * 3
    assert all(gold.blank and gold.document.read_bytes().startswith(b"bytes") for gold in golds)
    assert [path.name for path in tmp_path.iterdir()] == ["gold"]


def test_the_estimate_scales_measured_shares_and_times_by_the_prices(ledger):
    policy = Policy(costs=Costs(cpu_hour=3.6, review_hour=60), review_sample=0.1)
    with ledger.reading() as connection:
        found = estimate(connection, 1000, policy, None, review_minutes=2)
    native, scanned, held, sampled = 800 * 0.01 / 1000, 200 * 1 / 1000, 50 * 2, 95 * 2
    assert [line.cost for line in found.lines] == pytest.approx([native, scanned, held, sampled])


def test_the_estimate_includes_the_withheld_parts(tmp_path):
    made = document(element("p", "paragraph", "Tighten to [withheld]."))
    made.withheld = [Withheld(code="doubtful_token", message="No.", withheld_id="w", scope="token", element_id="p")]
    ResultWriter(tmp_path, "a", False)(made)
    with FolderLedger(tmp_path).reading() as connection:
        line = estimate(connection, 120, Policy(costs=Costs(review_hour=60)), None, None).lines[-1]
    assert (line.item, line.count, line.cost) == ("settling withheld parts", 120, 60)


def test_cost_says_what_it_assumed(folder):
    assert "Review time is assumed" in pagegate("cost", "--dir", folder).output

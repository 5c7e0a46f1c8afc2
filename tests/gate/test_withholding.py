import json
from datetime import UTC, datetime

import pytest
from exported import every_export
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import PROSE, Sheet

from pagegate.exports.markdown import to_markdown
from pagegate.processors.gate import gate
from pagegate.processors.gate.approval import approve
from pagegate.processors.gate.integrity import well_formed
from pagegate.processors.gate.order import unbroken_chain
from pagegate.processors.gate.withholding import settle
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.document import WITHHELD, Correction, Document, ElementType
from pagegate.schemas.events import OperatorAction
from pagegate.schemas.geometry import Box
from pagegate.schemas.policy import Limits, Policy
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.schemas.trace import CriticalToken
from pagegate.streams.steps import failed_page

PAGES = 12
ROWS = [["Part", "Torque", "Stock"], ["Seal", "12 Nm", "4"], ["Valve", "up to 35 Nm", "18"], ["Filter", "9 Nm", "2"]]
NAMES = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Heath", "Inlet", "Jetty", "Knoll", "Ledge"]


def manual():
    sheet = Sheet()
    for number, name in enumerate(NAMES, 1):
        sheet = sheet.next_page() if number > 1 else sheet
        sheet.text(72, 150, f"{name} station P{number}00", 18, "hebo")
        sheet.paragraph(
            72, 190, f"{PROSE} Alarm E{number}04 means low pressure at {name}, so reset E{number}04 by hand."
        )
        sheet.paragraph(72, 270, f"{name} has its own key. {PROSE}")
        if number == 2:
            sheet.table(72, 360, ROWS, [150, 100, 100])
    return sheet


class Reading:
    """A manual whose pages have been read, so that a test can cast doubt on them before the join."""

    def __init__(self, pipeline):
        self.context, self.job = pipeline.context, pipeline.job(manual())
        self.pages = [pipeline._read(self.job, number + 1) for number in range(PAGES)]

    def doubt(self, number, token, nth=0, candidates=()):
        page = self.pages[number - 1]
        lines = [line for block in page.blocks for line in block.lines]
        lines += [line for block in page.blocks if block.grid for cell in block.grid.cells for line in cell.lines]
        size = len(token.split())
        runs = [line[start : start + size] for line in lines for start in range(len(line))]
        words = [run for run in runs if " ".join(word.text for word in run).strip(".,") == token][nth]
        bbox = page.locate(Box.around(word.box for word in words))
        page.trace.critical_tokens.append(
            CriticalToken(kind="quantity", text=token, bbox=bbox, status="doubtful", candidates=list(candidates))
        )
        return self

    def spoil(self, number, code=ReasonCode.UNREADABLE_TEXT, region=None):
        self.pages[number - 1].problems.append(Reason(code=code, page=number, message="It is blurred.", region=region))
        return self

    def lose(self, number):
        self.pages[number - 1] = failed_page(number, Reason(code=ReasonCode.PAGE_TIMEOUT, message="It took too long."))
        return self

    def judged(self, **limits):
        self.context.policy = Policy(limits=Limits(**limits))
        pages = [type(page).decode(page.encode()) for page in self.pages]
        document = reconcile(pages, self.job, self.context)
        gate(document, self.job, self.context)
        assert [*well_formed(document), *unbroken_chain(document)] == []
        return document


@pytest.fixture
def reading(pipeline):
    return Reading(pipeline)


def published(document):
    """All that a subscriber could index."""
    elements = json.dumps([element.model_dump(mode="json") for element in document.elements])
    return f"{elements} {to_markdown(document, furniture=True)} {every_export(document)}"


def approval(*corrections):
    return OperatorAction(
        action_id="1", action="approve", actor="ops", at=datetime.now(UTC), document_id="", corrections=corrections
    )


def test_a_doubtful_token_is_withheld_and_the_rest_is_published(reading):
    document = reading.doubt(3, "E304", nth=1, candidates=["E384"]).judged()
    [part] = document.withheld
    assert (document.status, document.reasons) == ("accepted", [])
    assert (part.code, part.page, part.scope) == ("doubtful_token", 3, "token")
    assert (part.reading, part.candidates) == ("E304", ["E384"])
    assert "Alarm E304 means low pressure at Cedar, so reset [withheld] by hand." in to_markdown(document)


@pytest.mark.parametrize(
    ("token", "scope", "row"),
    [("12 Nm", "cell", "| Seal | [withheld] | 4 |"), ("35 Nm", "token", "| Valve | up to [withheld] | 18 |")],
)
def test_a_doubtful_value_leaves_the_rest_of_its_table(reading, token, scope, row):
    document = reading.doubt(2, token).judged()
    assert [part.scope for part in document.withheld] == [scope]
    assert row in to_markdown(document) and token not in published(document)


def test_a_doubtful_token_in_a_heading_is_in_no_heading_path(reading):
    document = reading.doubt(4, "P400").judged()
    assert "P400" not in published(document)
    assert settle(document, [Correction(target=document.withheld[0].withheld_id, text="P480")]) is None
    under = [each.heading_path for each in document.elements if each.page == 4 and each.type is ElementType.PARAGRAPH]
    assert under and all(path[-1] == "Delta station P480" for path in under)


def test_an_unreadable_page_shows_one_marker(reading):
    document = reading.spoil(2).judged()
    [part] = document.withheld
    assert (part.scope, part.page) == ("page", 2) and "Birch has its own key" in part.reading
    assert "Birch" not in published(document) and "Seal" not in published(document)
    assert to_markdown(document).count(WITHHELD) == 1


def test_a_fault_in_a_region_withholds_the_element_there(reading):
    document = reading.spoil(5, region=[0.1, 0.3, 0.85, 0.07]).judged()
    assert [part.scope for part in document.withheld] == ["element"]
    assert "Ember has" not in published(document) and "Alarm E504" in published(document)


def test_lost_text_leaves_a_gap_that_a_person_can_fill(reading):
    del reading.pages[5].blocks[1]
    document = reading.judged()
    assert {part.code for part in document.withheld} == {"text_lost"}
    texts = [each.text for each in document.elements if each.page == 6 and each.searchable]
    assert texts[0] == "Fjord station P600" and set(texts[1:-1]) == {WITHHELD}
    assert "Alarm E604" in " ".join(span.text for span in document.pages[5].trace.orphan_spans)
    assert settle(document, [Correction(target=p.withheld_id, text=p.reading) for p in document.withheld]) is None
    assert "Alarm E604" in to_markdown(document) and WITHHELD not in to_markdown(document)


def test_a_page_that_was_never_read_keeps_its_marker(reading):
    document = reading.lose(7).judged()
    [part] = document.withheld
    assert (part.code, part.page, [page.page for page in document.pages]) == ("page_timeout", 7, [*range(1, 13)])
    assert "never read" in settle(document, [Correction(target=part.withheld_id, text="")])
    assert settle(document, [Correction(target=part.withheld_id, text="Grove is closed.")]) is None
    assert [each.text for each in document.elements if each.page == 7] == ["Grove is closed."]


def test_too_much_doubt_quarantines_all_that_was_read(reading):
    document = reading.spoil(3).spoil(4).judged()
    assert (document.status, document.withheld, [each.page for each in document.reasons]) == ("quarantined", [], [3, 4])
    assert "Cedar has its own key" in to_markdown(document)
    assert reading.judged(max_withheld=0.25).status == "accepted"


def test_a_share_of_zero_quarantines_for_any_doubt(reading):
    document = reading.doubt(3, "E304").judged(max_withheld=0)
    assert (document.status, [each.code for each in document.reasons]) == ("quarantined", ["doubtful_token"])


def test_a_fault_of_the_whole_is_not_withheld(reading):
    document = reading.doubt(3, "E304").judged(min_tables=2)
    assert (document.status, document.withheld) == ("quarantined", [])
    assert {each.code for each in document.reasons} == {"missing_table", "doubtful_token"}


def test_an_approval_marks_the_pages_that_are_missing(reading):
    document = reading.lose(1).lose(8).judged()
    assert document.status == "quarantined" and approve(document, approval()) is None
    assert [(part.page, part.reviewed) for part in document.withheld] == [(1, True), (8, True)]
    assert [each.page for each in document.elements if each.text == WITHHELD] == [1, 8]
    assert [*well_formed(document), *unbroken_chain(document)] == []


def test_doubtful_lettering_in_a_figure_is_dropped_and_needs_nobody(reading):
    reading.doubt(3, "E304", nth=1).pages[2].blocks[1].type = ElementType.FIGURE
    document = reading.judged()
    [figure] = [each for each in document.elements if each.type is ElementType.FIGURE]
    assert (document.status, document.withheld) == ("accepted", [])
    assert "reset" not in figure.text and "night shift" in figure.text


def test_confirming_every_part_in_any_order_gives_back_what_was_read(reading):
    whole = reading.judged()
    reading.doubt(2, "12 Nm").doubt(2, "35 Nm").doubt(3, "E304").doubt(3, "E304", 1).doubt(4, "P400").spoil(9)
    stored = reading.spoil(4, region=[0.1, 0.3, 0.85, 0.07]).judged(max_withheld=0.5).model_dump_json()

    @settings(max_examples=20, deadline=None, derandomize=True)
    @given(st.permutations(Document.decode(stored).withheld))
    def check(parts):
        document = Document.decode(stored)
        for done, part in enumerate(parts, 1):
            assert settle(document, [Correction(target=part.withheld_id, text=part.reading)]) is None
            document = Document.decode(document.model_dump_json())
            assert to_markdown(document).count(WITHHELD) == len(parts) - done
        assert (document.elements, document.unmasked) == (whole.elements, [])

    check()


def test_a_correction_of_one_token_keeps_the_place_of_the_next(reading):
    document = reading.doubt(3, "E304").doubt(3, "E304", 1).judged()
    first, second = document.withheld
    assert settle(document, [Correction(target=first.withheld_id, text="EX-3004")]) is None
    assert settle(document, [Correction(target=second.withheld_id, text="E384")]) is None
    assert "Alarm EX-3004 means low pressure at Cedar, so reset E384 by hand." in to_markdown(document)
    assert "settled already" in settle(document, [Correction(target=first.withheld_id, text="E1")])

import io
import re
import runpy
from datetime import date
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from pdfs import CODES, PROSE, Sheet
from PIL import Image, ImageFilter

from pagegate.processors.contract import Context
from pagegate.processors.extract.print_map import mark_map
from pagegate.processors.gate import gate
from pagegate.processors.gate.gibberish import non_words
from pagegate.processors.gate.grids import _labels_over_numbers
from pagegate.schemas.document import ElementType, Fingerprint, PageType, Relation
from pagegate.schemas.events import DocumentArrived, Job
from pagegate.schemas.options import Metadata
from pagegate.schemas.policy import Limits, Policy
from pagegate.schemas.reasons import ReasonCode
from pagegate.schemas.trace import CriticalToken, Decision

ROOT = Path(__file__).parents[2]
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks/damages.py"))
RUSSIAN = "Ночная смена проверяет каждый насос перед запуском линии. Оператор записывает давление на входе. "
KOREAN = "야간 근무자는 라인을 가동하기 전에 모든 펌프를 점검합니다. 작업자는 입구 압력을 기록합니다. "
GERMAN = "Die Nachtschicht prüft jede Pumpe, bevor die Anlage anläuft, und schreibt den Druck in das Wartungsbuch. "
SENTENCES = [*PROSE.split(". "), CODES, "Drain the tank when the level gauge reads low, and then refill it slowly"]
ROWS = [["Part", "Stock", "Price"], ["Seal", "12", "4.50"], ["Valve", "3", "18.00"], ["Filter", "40", "2.25"]]


def manual():
    """A page with a heading and a table, then a page in two columns."""
    chance = Random(1)

    def text(sentences):
        return " ".join(each.rstrip(".") + "." for each in chance.choices(SENTENCES, k=sentences))

    sheet = Sheet().text(72, 80, "Safety checks", 18, "hebo").paragraph(72, 120, f"{PROSE} {CODES}")
    sheet.paragraph(72, 200, text(3)).table(72, 300, ROWS, [150, 100, 100]).next_page()
    for x, y in ((72, 100), (320, 100)):
        for sentences in (3, 2, 4, 3) if x == 72 else (4, 3, 2, 4):
            words = text(sentences)
            sheet.paragraph(x, y, words, width=215, size=10)
            y = max(word[3] for word in sheet.page.get_text("words") if x <= word[0] < x + 220) + 22
    return sheet


@pytest.fixture
def good(pipeline):
    document = pipeline.parse(manual())
    assert document.reasons == []
    return document


def judged(document, previous=None, policy=None, **limits):
    document = document.model_copy(deep=True)
    ids = {"arrival_id": "test", "document_id": document.document_id, "name": "test", "blob": {"key": ""}}
    arrival = DocumentArrived(**ids, arrived_at="2030-06-15T12:00:00Z", metadata=document.metadata)
    job = Job(arrival=arrival, document_version_id="", sha256="", page_count=document.source.page_count)
    job.previous = previous
    gate(document, job, Context(None, policy or Policy(limits=Limits(max_withheld=0, **limits))))
    assert document.status == ("quarantined" if document.reasons else "accepted")
    assert all(reason.message and reason.action for reason in document.reasons)
    return {reason.code.value for reason in document.reasons}


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        ("page dropped", "page_missing"),
        ("page emptied", "inked_but_empty"),
        ("paragraph dropped", "text_lost"),
        ("last line cut off", "text_lost"),
        ("paragraph repeated", "repeated_text"),
        ("letters garbled", "text_altered"),
        ("one digit changed", "text_altered"),
        ("spaces lost", "text_altered"),
        ("read in the wrong language", "text_altered"),
        ("letters swapped in the text layer", "unreadable_text"),
        ("columns interleaved", "broken_order"),
        ("paragraphs sorted by height", "broken_order"),
        ("two paragraphs swapped", "broken_order"),
        ("boxes shifted down", "box_off_ink"),
        ("boxes shifted sideways", "box_off_ink"),
        ("boxes of two paragraphs exchanged", "box_off_ink"),
        ("box off the page", "box_off_page"),
        ("header row lost", "lost_header"),
        ("table row lost", "text_lost"),
        ("two values exchanged", "unplaced_cell"),
        ("last rows a column short", "unplaced_cell"),
    ],
)
def test_damage_is_stopped_and_named(good, damage, code):
    results = []
    for seed in range(6):
        document = good.model_copy(deep=True)
        if BENCHMARK["DAMAGES"][damage](document, Random(seed)):
            BENCHMARK["relink"](document)
            results.append(judged(document))
    assert all(results) and any(code in codes for codes in results), results


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_is_judged_upright(pipeline, rotation):
    sheet = manual()
    sheet.page.set_rotation(rotation)
    document = pipeline.parse(sheet)
    assert (document.reasons, document.pages[1].trace.turn) == ([], 360 - rotation)


def test_the_order_must_be_one_chain(good):
    first, second = good.elements[:2]
    second.relations = [Relation(type="next", target=first.element_id)]
    assert judged(good) == {"broken_order"}
    second.relations = []
    assert judged(good) == {"broken_order"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda document: setattr(document.elements[1], "element_id", document.elements[0].element_id),
        lambda document: document.elements[0].relations.append(Relation(type="caption_of", target="nothing")),
        lambda document: document.elements[0].bbox.normalized.pop(),
        lambda document: setattr(document.elements[1], "type", document.elements[1].type.FOOTER),
        lambda document: document.pages.append(document.pages[0]),
        lambda document: setattr(next(each for each in document.elements if each.table), "text", "other"),
    ],
)
def test_a_break_of_the_format_is_a_violation(good, spoil):
    spoil(good)
    assert judged(good) == {"schema_violation"}


def test_a_table_must_keep_its_header_and_its_columns(good):
    table = next(each.table for each in good.elements if each.table)
    table.columns += 1
    assert judged(good) == {"column_change"}
    table.columns, table.unplaced = 3, ["7"]
    assert judged(good) == {"unplaced_cell"}
    table.unplaced = []
    for cell in table.cells:
        cell.role = "data"
    assert judged(good) == {"lost_header"}
    for cell in table.cells:
        cell.text = "" if cell.row and cell.col else cell.text
    assert not _labels_over_numbers(table)


def test_what_ocr_doubts_counts_against_the_limits_of_the_class(good):
    trace, bbox = good.pages[0].trace, good.elements[1].bbox
    trace.critical_tokens = [
        CriticalToken(kind="alarm_code", text="E417", bbox=bbox, status="clash", candidates=["E411"])
    ]
    assert (judged(good), judged(good, max_doubtful_tokens=1)) == ({"doubtful_token"}, set())
    trace.critical_tokens = []
    trace.decisions = [Decision(bbox=bbox, chosen=PROSE, source="native", alternatives=[CODES], reason="native wins")]
    assert (judged(good), judged(good, max_mismatched_text=0.9)) == ({"text_mismatch"}, set())
    trace.decisions = []
    for run in trace.ink:
        run.confidence = None if re.search(r"\d", run.text) else 0.5
    assert (judged(good), judged(good, min_ocr_confidence=0.4)) == ({"unreadable_text"}, set())


def test_an_unsure_number_is_doubtful_though_it_matches_no_pattern(good):
    run = next(run for run in good.pages[0].trace.ink if run.text == "18.00")
    run.confidence = 0.2
    assert (judged(good), judged(good, max_doubtful_tokens=1)) == ({"doubtful_token"}, set())


def test_text_that_reached_layout_twice_is_repeated(good):
    good.pages[0].trace.ink *= 2
    assert "repeated_text" in judged(good, max_lost_text=1)


@pytest.mark.parametrize("turn", [0, 90])
def test_a_scan_is_held_against_its_pixels(pipeline, turn):
    sheet = Sheet().paragraph(72, 100, PROSE, width=300).paragraph(72, 500, f"{PROSE} {PROSE}", width=300)
    document = pipeline.parse(sheet.scanned(turn=turn))
    assert document.reasons == []
    lost = document.elements.pop().text
    document.pages[0].trace.ink = document.pages[0].trace.ink[: len(document.elements[0].text_spans)]
    BENCHMARK["relink"](document)
    assert len(lost) > len(PROSE) and judged(document, max_lost_text=1) == {"text_lost"}


def test_lone_letters_are_not_text(good):
    good.pages[0].page_type = PageType.SCANNED
    for element in good.elements[:3]:
        element.text = "d B 0 1 < x O W H"
    assert "unreadable_text" in judged(good)


def test_a_digit_may_be_raised_but_not_changed(good):
    good.elements[1].text = good.elements[1].text.replace("E417", "E41⁷")
    assert judged(good) == set()
    good.elements[1].text = good.elements[1].text.replace("⁷", "⁸")
    assert judged(good) == {"text_altered"}


def test_a_scan_that_gave_nothing_and_a_blank_file_are_stopped(pipeline):
    document = pipeline.parse(Sheet())
    assert [reason.code for reason in document.reasons] == ["no_text"]
    document.reasons, document.pages[0].page_type = [], PageType.SCANNED
    assert "inked_but_empty" in judged(document)


@pytest.mark.parametrize(
    ("text", "confidence", "stopped"),
    [("B", 0.84, True), ("B", 0.99, False), ("Pant Hand", 0.61, True), ("Pant Hand", 0.84, False)],
)
def test_a_guess_in_a_blur_is_no_text(pipeline, text, confidence, stopped):
    document = pipeline.parse(Sheet().text(300, 400, text))
    document.pages[0].page_type, document.elements[0].type = PageType.SCANNED, ElementType.FIGURE
    document.pages[0].trace.ink[0].confidence = confidence
    assert ("inked_but_empty" in judged(document)) == stopped


@pytest.mark.parametrize(
    ("met", "unmet", "code"),
    [
        ({"required_headings": ["SAFETY"]}, {"required_headings": ["Alarm E417"]}, "missing_heading"),
        ({"required_phrases": ["alarm  e417"]}, {"required_phrases": ["Alarm E418"]}, "missing_phrase"),
        ({"min_tables": 1}, {"min_tables": 2}, "missing_table"),
        ({"min_warnings": 0}, {"min_warnings": 1}, "missing_warning"),
        ({"languages": ["ko", "en"]}, {"languages": ["ko"]}, "wrong_language"),
    ],
)
def test_a_class_can_demand_content(good, met, unmet, code):
    assert (judged(good, **met), judged(good, **unmet)) == (set(), {code})


@pytest.mark.parametrize(
    ("text", "language"), [(RUSSIAN, "ru"), (KOREAN, "ko"), (GERMAN, "de")], ids=["ru", "ko", "de"]
)
def test_languages_are_told_apart_whatever_codes_they_quote(pipeline, text, language):
    document = pipeline.parse(Sheet().paragraph(72, 100, f"{text * 3} E204 KV-2210 50 mTorr", width=330))
    assert (judged(document, languages=[language]), judged(document, languages=["en"])) == (set(), {"wrong_language"})


@pytest.mark.parametrize(
    ("metadata", "codes"),
    [
        ({"valid_from": date(2030, 6, 15), "valid_until": date(2030, 6, 15)}, set()),
        ({"valid_until": date(2030, 6, 14)}, {"outside_validity"}),
        ({"valid_from": date(2030, 6, 16)}, {"outside_validity"}),
        ({"document_class": "secret", "owner": " "}, {"missing_owner", "missing_access"}),
        ({"document_class": "secret", "owner": "plant", "access": ["staff"]}, set()),
        ({"document_class": "secert"}, {"unknown_class"}),
    ],
)
def test_metadata_is_held_to_the_class(good, metadata, codes):
    good.metadata = Metadata(**metadata)
    assert judged(good, policy=Policy(classes={"secret": Limits(require_owner=True, require_access=True)})) == codes


def test_a_result_far_from_the_last_is_stopped(good):
    now = good.fingerprint
    assert judged(good, now.model_copy(update={"characters": now.characters + 300, "tables": 3})) == set()
    assert judged(good, Fingerprint(**now.model_dump() | {"tables": 9})) == {"fingerprint_drift"}


@pytest.mark.parametrize(
    "text",
    [PROSE, RUSSIAN, KOREAN, GERMAN, "W Szczebrzeszynie chrząszcz brzmi", r"McGraw a.b/xq_zk \mbox{xq} makeHTMLTags"],
)
def test_words_are_not_non_words(text):
    assert non_words(text) == []


@pytest.mark.parametrize("text", ["(cid:71)(cid:72)", "WWaarrnniinngg", "давлeние", RUSSIAN.encode().decode("latin-1")])
def test_gibberish_is_found(text):
    assert sum(map(len, non_words(text))) > len(text) / 2


def test_the_docs_list_every_reason_and_limit_as_the_code_has_them():
    reasons, limits = ((ROOT / "docs" / name).read_text() for name in ("gate.md", "policy.md"))
    for code in ReasonCode:
        assert f"| `{code}` | {code.meaning} | {code.action} |" in reasons
    for name, field in Limits.model_fields.items():
        default = re.escape(str(field.default).lower())
        assert re.search(rf"\| `{name}` \| `{default}` \| {re.escape(field.description)} \|", limits), name


@pytest.mark.parametrize(("lines", "stopped"), [(30, True), (0, False)])
def test_a_stray_guess_passes_on_an_empty_sheet_but_not_among_blurred_print(pipeline, lines, stopped):
    sheet = Sheet()
    for line in range(lines):
        sheet.text(72, 100 + 22 * line, PROSE[:90])
    blurred = Image.open(io.BytesIO(sheet.png(72))).filter(ImageFilter.GaussianBlur(3))
    document = pipeline.parse(Sheet().text(300, 400, "W"))
    page = document.pages[0]
    page.page_type, page.trace.marks, page.trace.ink[0].confidence = (
        PageType.SCANNED,
        mark_map(np.asarray(blurred), 0),
        0.8,
    )
    assert ("inked_but_empty" in judged(document)) == stopped


def test_a_heading_does_not_vouch_for_the_blurred_prose_under_it(pipeline):
    sheet = Sheet().text(72, 90, "Station 22", 26, "hebo")
    for line in range(12):
        sheet.text(72, 130 + 16 * line, PROSE[line : line + 85])
    file = io.BytesIO()
    Image.open(io.BytesIO(sheet.png(100))).filter(ImageFilter.GaussianBlur(3.5)).save(file, "PNG", dpi=(100, 100))
    document = pipeline.parse(Sheet().picture(0, 0, 595, 842, file.getvalue()))
    assert {reason.code for reason in document.reasons} & {"inked_but_empty", "unreadable_text"}


def test_the_curves_of_a_scanned_chart_are_not_lost_print(pipeline):
    sheet, chance = Sheet().text(72, 90, "Inlet pressure over one shift"), Random(2)
    for _ in range(3):
        sheet.page.draw_polyline([(72 + 40 * step, chance.uniform(150, 600)) for step in range(12)], width=1.5)
    assert pipeline.parse(sheet.scanned()).reasons == []


@pytest.mark.parametrize(("texts", "codes"), [("{}4.5 1,{}00", {"unplaced_cell"}), ("{}", set()), ("199{}", set())])
def test_values_that_lost_their_labels_are_stopped(pipeline, texts, codes):
    sheet = Sheet()
    for step in range(1, 9):
        sheet.text(40 + 53 * step, 150 + 61 * step, texts.format(step, step))
    assert {reason.code for reason in pipeline.parse(sheet).reasons} == codes


@pytest.mark.parametrize(("ending", "codes"), [(", 41, 107", set()), (" and so on", {"broken_order"})])
def test_an_index_that_is_read_across_its_columns_is_not_broken(pipeline, ending, codes):
    sheet = Sheet()
    for row, x in product(range(8), (72, 330)):
        sheet.text(x, 200 + 26 * row, f"Gasket, replacing number {'abcdefgh'[row]}{'x' * (x > 72)}{ending}")
    document = pipeline.parse(sheet)
    spans = [span for element in document.elements for span in element.text_spans]
    spans.sort(key=lambda span: span.bbox.normalized[1::-1])
    entries = document.elements[0]
    entries.text, entries.text_spans, entries.relations = " ".join(span.text for span in spans), spans, []
    entries.parts = [part for element in document.elements for part in element.parts]
    document.elements = [entries]
    assert judged(document) == codes


def test_one_unsure_line_on_a_sure_page_is_stopped(good):
    good.pages[1].trace.ink[3].confidence = 0.5
    assert judged(good, max_unreadable_text=0.5) == {"unreadable_text"}

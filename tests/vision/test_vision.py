import json

import office
import pytest
from commands import pagegate
from msgspec.structs import replace
from pdfs import PROSE, Sheet
from vision_server import serving

from pagegate.connectors.vision import connect
from pagegate.evaluation.report import Scored
from pagegate.exports.chunks import to_chunks
from pagegate.exports.html import to_html
from pagegate.exports.markdown import to_markdown
from pagegate.processors.gate import gate
from pagegate.processors.reconcile import reconcile
from pagegate.processors.vision import consult
from pagegate.schemas.base import PagegateError
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.policy import Costs, Policy, load_policy
from pagegate.schemas.reasons import Reason
from pagegate.streams.steps import run_page_stage

LINES = [
    "Close the supply valve before any work on the pump.",
    "Tighten the flange to 45 Nm and check it for leaks.",
    "Do not open the housing while the motor runs.",
]


@pytest.fixture
def model():
    with serving() as model:
        model.reply = "\n".join(LINES)
        yield model


@pytest.fixture(scope="module")
def scan():
    sheet = Sheet((420, 200))
    for number, line in enumerate(LINES):
        sheet.text(40, 70 + 16 * number, line, 12)
    return sheet.scanned().pdf()


def route(pipeline, model, *purposes, **config):
    vision = {"own": {"url": model.url, "model": "tiny-vl", **config}}
    pipeline.context.policy = Policy(
        vision=vision, default=dict.fromkeys(purposes, "own"), limits={"max_withheld": 0.5}
    )
    return pipeline


def text_of(document):
    return " ".join(element.text for element in document.elements if element.searchable)


def test_the_models_reading_is_published_under_its_name_in_the_local_engines_places(pipeline, model, scan):
    local = pipeline.parse(scan)
    assert not model.requests and "model_usage" not in local.model_dump_json()
    model.reply = "<think>A manual.</think>\n```text\n" + model.reply.replace("pump", "pümp") + "\n```"
    document = route(pipeline, model, "engine").parse(scan)
    assert (document.status, document.withheld) == ("accepted", [])
    assert text_of(document) == " ".join(LINES).replace("pump", "pümp")
    assert [element.bbox for element in document.elements] == [element.bbox for element in local.elements]
    assert {span.engine for element in document.elements for span in element.text_spans} == {"vision:tiny-vl"}
    assert [(chunk.generated_by, chunk.confidence_tier) for chunk in to_chunks(document)] == [(["tiny-vl"], "medium")]
    [usage] = document.pages[0].trace.model_usage
    assert (usage.calls, usage.input_tokens, usage.output_tokens, usage.failure) == (1, 800, 40, None)
    scored = Scored(name="", strata=[], gold="")
    scored.add_costs(document, Costs(cpu_hour=0, model_call=0.01, million_input_tokens=10), None)
    assert scored.value("cost_per_1000_pages") == pytest.approx(18)


@pytest.mark.parametrize(
    ("old", "new", "published"),
    [
        ("45 Nm", "48 Nm", "flange to [withheld] and"),
        ("45 Nm", "taste", "flange to [withheld] and"),
        ("45 Nm", "45 Nm 3 times", "to 45 Nm [withheld] times and"),
        ("Do not open", "Do open", "Do not open"),
        (LINES[0], "I am sorry, but I cannot help with that request.", LINES[0]),
        ("\n", " ", " ".join(LINES)),
        (LINES[0], f"Here are the lines:\n{LINES[0]}", " ".join(LINES)),
    ],
)
def test_a_model_cannot_change_a_value_drop_a_word_or_add_commentary(pipeline, model, scan, old, new, published):
    model.reply = model.reply.replace(old, new)
    document = route(pipeline, model, "engine").parse(scan)
    assert document.status == "accepted" and published in text_of(document)
    assert not any(word in text_of(document) for word in ("48", "sorry", "Here"))


def second_try(pipeline, model, scan, damage):
    """Local OCR reads the scan well, so `damage` gives its page the doubts that a poor one would."""
    job, page = pipeline.job(scan), pipeline.page(scan, until="ocr")
    damage(page)
    consult("ocr", page, job, route(pipeline, model, "second_try").context, connect)
    run_page_stage("layout", page, job, pipeline.context)
    gate(document := reconcile([page], job, pipeline.context), job, pipeline.context)
    return document


@pytest.mark.parametrize(("said", "published"), [("45 Nm", "45 Nm"), ("46 Nm", "[withheld]")])
def test_a_second_try_frees_a_doubtful_token_only_if_local_ocr_saw_that_reading_too(
    pipeline, model, scan, said, published
):
    def doubt(page):
        [token] = [token for token in page.trace.critical_tokens if token.text == "45 Nm"]
        token.text, token.status, token.candidates = "48 Nm", "doubtful", ["48 Nm", "45 Nm"]
        page.words = [replace(word, text="48") if word.text == "45" else word for word in page.words]
        for word in page.words:  # The start of the line is a run of its own, which the model is not asked about.
            word.line += 100 * (word.text == "Tighten")

    model.reply = LINES[1].removeprefix("Tighten ").replace("45 Nm", said).replace("check", "never check")
    document = second_try(pipeline, model, scan, doubt)
    assert f"Tighten the flange to {published} and check it" in text_of(document)
    assert [chunk.generated_by for chunk in to_chunks(document)] == [["tiny-vl"]]
    assert [image.height < 100 for image in model.images] == [True], "only the doubtful line is sent"


def test_a_sure_page_costs_no_second_try(pipeline, model, scan):
    assert text_of(second_try(pipeline, model, scan, lambda page: None)) == " ".join(LINES)
    assert not model.requests


def test_a_second_try_reads_what_local_ocr_could_not_but_not_its_values(pipeline, model, scan):
    def unread(page):
        page.words, page.trace.critical_tokens = [], []
        page.problems.append(Reason(code="unsupported_script", page=1, message="Unknown script."))

    document = second_try(pipeline, model, scan, unread)
    assert document.status == "accepted" and text_of(document).startswith(LINES[0])
    assert "45 Nm" in [part.reading for part in document.withheld]


def test_an_outage_a_rate_limit_and_cut_off_replies_cost_only_time(pipeline, model, scan, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "secret-key")
    model.faults = [503, "torn", 429, "length", "renamed"]
    document = route(pipeline, model, "engine", api_key_env="OWN_KEY", max_tokens=100).parse(scan)
    assert (text_of(document), document.elements[0].generated_by) == (" ".join(LINES), "tiny-vl")
    assert [request.get("max_tokens") for request in model.requests] == [100, 100, 100, 100, 200, None]
    assert (model.requests[-1]["max_completion_tokens"], model.requests[-1]["key"]) == (200, "Bearer secret-key")
    assert document.pages[0].trace.model_usage[0].calls == 2


@pytest.mark.parametrize(("fault", "cause"), [(503, "status 503"), (401, "status 401"), ("length", "did not finish")])
def test_a_model_that_never_answers_leaves_the_local_reading(pipeline, model, scan, monkeypatch, caplog, fault, cause):
    monkeypatch.setenv("OWN_KEY", "secret-key")
    model.faults = [fault] * 99
    document = route(pipeline, model, "engine", api_key_env="OWN_KEY", page_seconds=2).parse(scan)
    assert (document.status, text_of(document)) == ("accepted", " ".join(LINES))
    assert document.elements[0].generated_by is None and cause in document.pages[0].trace.model_usage[0].failure
    assert cause in caplog.text and "secret-key" not in caplog.text + document.model_dump_json()
    asked = len(model.requests)
    pipeline.parse(scan)
    assert len(model.requests) - asked == (3 if fault == "length" else 1), "the next page does not wait"


@pytest.mark.parametrize(
    ("said", "latex"),
    [
        (r"$$Q = \frac{p + h}{2g}$$", r"Q = \frac{p + h}{2g}"),
        (r"Q = \frac{p + h}{2g} \tag{4}", r"Q = \frac{p + h}{2g}"),
        (r"Q = \frac{p + h}{3g}", None),
        (r"Q = \frac{p + k}{2g}", None),
        (r"Q = \frac{p + h}{2g} \input{p}", None),
    ],
)
def test_latex_is_kept_if_the_page_bears_out_its_digits_and_letters(pipeline, model, said, latex):
    sheet = Sheet().paragraph(72, 100, PROSE).text(240, 180, "Q =").text(268, 172, "p + h").rule(266, 176, 296, 176)
    sheet.text(274, 188, "2g").text(500, 180, "(4)").paragraph(72, 220, PROSE)
    model.reply = said
    document = route(pipeline, model, "formulas").parse(sheet)
    [figure] = [element.figure for element in document.elements if element.type == "equation"]
    assert (figure.latex, figure.description_status) == (latex, "generated" if latex else "rejected")
    assert (f"[LaTeX generated by tiny-vl] {latex}" in "".join(c.text for c in to_chunks(document))) == bool(latex)
    assert (f"```math\n{latex}\n```" in to_markdown(document)) == bool(latex)


def test_a_description_loses_the_values_that_the_figure_does_not_print(pipeline, model):
    sheet = Sheet().paragraph(72, 90, PROSE)
    for bar in range(4):
        sheet.box(100 + 70 * bar, 400 - 30 * bar, 150 + 70 * bar, 480, fill=(0.2, 0.3, 0.8))
    model.reply = "Figure 2 is a bar chart. The tallest bar is 70 kPa. The valve is OPEN. The bars rise to the right."
    document = route(pipeline, model, "figures").parse(sheet.text(100, 500, "Figure 2. Leaks by site", 9))
    [chunk] = [chunk for chunk in to_chunks(document) if chunk.figures]
    assert "[Description generated by tiny-vl] Figure 2 is a bar chart. The bars rise to the right." in chunk.text
    assert chunk.generated_by == ["tiny-vl"]
    for text in (to_markdown(document), to_html(document)):
        assert "generated by tiny-vl" in text and "The bars rise" in text and "kPa" not in text


POLICY = """
vision:
  own: {{url: "{url}", model: tiny-vl}}
sources:
  scans:
    engine: own
    figures: own
    overrides: [{{pages: 2, engine: ppocr, figures: none}}]
costs: {{cpu_hour: 0, review_hour: 0, model_call: 0.5}}
"""


def test_the_policy_routes_by_source_and_page_and_names_its_mistakes(tmp_path, model):
    (path := tmp_path / "policy.yaml").write_text(text := POLICY.format(url=model.url))
    policy, scans = load_policy(path), Metadata(producer="scans")
    routes = [policy.vision_route(who, [], page) for who, page in [(scans, 1), (scans, 2), (Metadata(), 1)]]
    assert [(each.engine, each.figures) for each in routes] == [("own", "own"), (None, None), (None, None)]
    assert policy.vision_route(Metadata(), [Reading(engine="own")], 1).engine == "own"
    for old, new, named in [
        ("engine: own", "engine: onw", "line 6, sources.scans.engine: onw is not one of ppocr"),
        ("figures: none", "figures: ppocr", "line 8, sources.scans.overrides.figures"),
        ("http://", "", "line 3, vision.own.url: write the API's base address"),
    ]:
        path.write_text(text.replace(old, new))
        with pytest.raises(PagegateError, match=named):
            load_policy(path)


def test_parse_waits_for_the_model_beyond_its_own_limit_and_counts_its_cost(tmp_path, model, scan, monkeypatch):
    monkeypatch.setenv("PAGEGATE_PAGE_SECONDS", "0.5")
    (tmp_path / "policy.yaml").write_text(POLICY.format(url=model.url))
    (tmp_path / "scan.pdf").write_bytes(scan)
    model.faults = [429]
    options = "--policy", tmp_path / "policy.yaml", "--source", "scans", "--workers", 1
    assert pagegate("parse", tmp_path / "scan.pdf", "--out", tmp_path / "out", *options).code == 0
    assert json.loads((tmp_path / "out/accepted/scan.json").read_bytes())["elements"][0]["generated_by"] == "tiny-vl"
    [source] = json.loads(pagegate("status", "--dir", tmp_path / "out", "--json", *options[:2]).output)["sources"]
    assert (source["model_calls"], source["model_tokens"], source["cost_per_accepted_page"]) == (1, 840, 0.5)
    assert "50.00" in pagegate("cost", "--dir", tmp_path / "out", "--pages", 100, *options[:2]).output


def test_a_picture_in_a_word_file_is_described_too(pipeline, model):
    sheet = Sheet((400, 300)).text(60, 280, "North East South West", 12)
    for bar in range(4):
        sheet.box(50 + 70 * bar, 180 - 40 * bar, 100 + 70 * bar, 260, fill=(0.2, 0.3, 0.8))
    drawing = office.paragraph('<w:r><w:drawing><a:inline><a:blip r:embed="p"/></a:inline></w:drawing></w:r>')
    picture = {"links": [("p", "image", "media/p.png")], "files": {"word/media/p.png": sheet.png(150)}}
    model.reply = "Four bars rise to the right."
    data = office.docx(office.paragraph(PROSE), drawing, **picture)
    document = office.read(route(pipeline, model, "figures"), "a.docx", data)
    assert "[Description generated by tiny-vl] Four bars rise" in to_chunks(document)[-1].text

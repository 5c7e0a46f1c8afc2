import pickle
import re
from pathlib import Path

import pytest

from pagegate.schemas.base import PagegateError
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.policy import Policy, load_policy

EXAMPLE = Path(__file__).parents[2] / "examples/policy.yaml"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (path := tmp_path / "policy.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_policy(path)

    return load


def test_a_class_changes_only_the_limits_that_it_names():
    policy = pickle.loads(pickle.dumps(load_policy(EXAMPLE)))
    limits = policy.limits(Metadata(producer="plant-manuals"))
    assert (limits.max_pages, limits.min_warnings, limits.max_doubtful_tokens) == (2000, 1, 0)
    assert policy.limits(Metadata(producer="plant-manuals", document_class="archive")).max_doubtful_tokens == 5
    assert policy.limits(Metadata()).min_warnings == 0


def test_a_page_is_routed_by_default_then_source_then_override_then_arrival():
    policy, scans = load_policy(EXAMPLE), Metadata(producer="old-scans")
    languages = [policy.reading(scans, [], page).languages[0] for page in (1, 2, 4, 5, 10, 900)]
    assert languages == ["ru", "en", "en", "ru", "en", "en"]
    assert policy.reading(scans, [Reading(languages=["ko"])], 2) == Reading(
        ocr="auto", engine="tesseract", languages=["ko"]
    )
    assert policy.reading(Metadata(), [], 1) == Reading(ocr="auto")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("limits:\n  max_page: 3\n", "line 2, limits.max_page: there is no such key here. Did you mean max_pages?"),
        ("\nlimits:\n  max_pages: many\n", "line 3, limits.max_pages: .*integer.*'many'"),
        ("limits:\n  max_lost_text: 0,5\n", "line 2, limits.max_lost_text: .*'0,5'"),
        ("sources:\n  a:\n    class: memo\n", "line 3, sources.a.class: there is no class memo"),
        ("sources:\n  a:\n    overrides:\n    - pages: 1\n    - pages: 5-2\n", "line 5, sources.a.overrides.pages"),
        ("default:\n  languages:\n  - en\n  - korean\n", "line 4, default.languages: .*two-letter"),
        ("default:\n  ocr: off\n", "line 2, default.ocr: .*'never'"),
        ("review_by: 01/02/2030\n", "line 1, review_by: write a date as year-month-day"),
        ("critical_tokens:\n  lot: '(a'\n", "line 2, critical_tokens.lot: this is not a regular expression"),
        ('critical_tokens:\n  lot: "\\bLOT"\n', "line 2, critical_tokens.lot: put a pattern in single quotes"),
        ("limits:\n  max_pages: 1\nlimits:\n  min_tables: 1\n", "line 3: limits is given twice"),
        ("limits:\n\tmax_pages: 1\n", "line 2: .*Indent with spaces"),
        ("default:\n  class:\n", "line 2, default.class: this has no value"),
        ("limits:\n  max_pages: 2.000\n", "line 2, limits.max_pages: this may mean 2000 or 2,"),
        ("classes:\n  a:\n    max_megabytes: 1.500\n", "line 3, classes.a.max_megabytes: this may mean 1500 or 1.5,"),
        ("limits:\n  languages: [kr]\n", "line 2, limits.languages: .*Did you mean ko"),
        ("limits:\n  required_phrases: ['***']\n", "line 2, limits.required_phrases: .*needs a letter"),
        ("critical_tokens:\n  lot: ‘LOT\\d+’\n", "line 2, critical_tokens.lot: put a pattern in straight single"),
        ("critical_tokens:\n  lot: r'LOT\\d+'\n", "line 2, critical_tokens.lot: put a pattern in straight single"),
        ("critical_tokens:\n  lot: 'LOT\\\\d+'\n", "line 2, critical_tokens.lot: .*each backslash once"),
        ("sources:\n  old-scans:\n  Old Scans:\n", "line 3, sources.Old Scans: this is the source old-scans again"),
        ("review_by:\xa02030-06-15\nlimits:\n", "line 2: .*Line 1 has a no-break space"),
        ("```yaml\nlimits:\n```\n", "line 1: .*Remove the backticks"),
        ("- a\n", "line 1: this should hold"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, text, named):
    with pytest.raises(PagegateError, match=f"policy.yaml, {named}"):
        load(text)


def test_values_mean_what_was_typed(load):
    limits = load("limits:\n  languages: no, EN\n  required_headings: [1.10, Yes]\n  max_pages: 010\n").default_limits
    assert (limits.languages, limits.required_headings, limits.max_pages) == (["no", "en"], ["1.10", "Yes"], 10)


def test_what_is_not_ambiguous_is_taken(load):
    limits = load("limits:\n  languages: [ko-KR, th]\n  max_lost_text: 1.000\n  max_megabytes: 0.125\n").default_limits
    assert (limits.languages, limits.max_lost_text, limits.max_megabytes) == (["ko", "th"], 1, 0.125)


@pytest.mark.parametrize("name", ["Plant-Manuals", "plant_manuals", " PLANT MANUALS", "plant–manuals"])
def test_a_source_gets_its_checks_however_its_name_is_typed(name):
    assert load_policy(EXAMPLE).limits(Metadata(producer=name)).require_access


def test_the_revision_follows_only_what_changes_a_result(load):
    text = EXAMPLE.read_text()
    same = [text.replace("\n", "\r\n").encode("utf-16"), "\ufeff" + text, text.replace("2029-", "2031-")]
    assert {load(each).revision for each in same} == {load(text).revision}
    assert load(text.replace("min_warnings: 1", "min_warnings: 2")).revision != load(text).revision
    assert load("# nothing yet\nclasses:\n").revision == Policy().revision


def test_patterns_are_added_to_the_built_in_ones_and_null_removes_one(load):
    kinds = load("critical_tokens:\n  lot: 'L\\d+'\n  quantity: null\n").critical_tokens
    assert set(kinds) == {"alarm_code", "part_id", "safety_state", "lot"}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Alarm E204 trips at 50 mTorr, 2.5 A. Set KV-2210-B to OFF.", "E204|50 mTorr|2.5 A|KV-2210-B|OFF"),
        ("경보 E204가 울리면 -20°C에서 30분 동안 KV-2210을 닫힘 상태로", "E204|-20°C|30분|KV-2210|닫힘"),
        ("Код Е311: при 1,5 МПа и 220 В, клапан КП-12 ЗАКРЫТ", "Е311|1,5 МПа|220 В|КП-12|ЗАКРЫТ"),
        ("In 1850 A new ONE was open on page 12 in 3 minutes, в 2019 г.", ""),
    ],
)
def test_built_in_tokens_in_three_languages(text, tokens):
    found = re.findall("|".join(Policy().critical_tokens.values()), text)
    assert "|".join(found) == tokens

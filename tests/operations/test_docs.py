"""The reference tables, held to the code. A failure shows the line to add."""

import re
from pathlib import Path

import pagegate
from pagegate.connectors import metrics
from pagegate.settings import Settings
from pagegate.streams.topology import STAGES, TOPICS

DOCS = Path(__file__).parents[2] / "docs"


def rows(page, start):
    return [line for line in (DOCS / page).read_text().splitlines() if line.startswith(f"| `{start}")]


def setting_rows():
    for name, field in Settings.model_fields.items():
        default = field.get_default(call_default_factory=True)
        yield f"| `PAGEGATE_{name.upper()}` | {f'`{default}`' if default else ''} | {field.description} |"


def metric_rows():
    for metric in vars(metrics).values():
        if isinstance(metric, metrics.Counter | metrics.Gauge | metrics.Histogram):
            [family] = metric.describe()
            name = family.name + "_total" * (family.type == "counter")
            yield f"| `{name}` | {family.type} | {', '.join(metric._labelnames)} | {family.documentation} |"


def test_every_setting_is_documented_as_it_is():
    assert sorted(rows("settings.md", "PAGEGATE_")) == sorted(setting_rows())


def test_every_metric_is_documented_as_it_is():
    assert rows("monitoring.md", "pagegate_") == list(metric_rows())


def test_the_table_of_topics_follows_the_topology():
    """Each topic has one row, which says whether it is compacted and which stages read it."""
    table = (DOCS / "kafka.md").read_text().partition("| topic | carries |")[2].partition("\n\n")[0]
    documented = []
    for row in table.splitlines()[2:]:
        _, first, *_, readers, _ = row.split("|")
        documented += (topics := re.findall("`(.+?)`", first))
        assert {"(compacted)" in first} == {TOPICS[topic].get("cleanup.policy") == "compact" for topic in topics}
        stages = [name for topic in topics for name, stage in STAGES.items() if topic in stage.inputs]
        assert [word for word in re.findall(r"\w+", readers) if word in STAGES] == stages
    assert sorted(documented) == sorted(TOPICS)


def test_the_diagram_of_the_stages_follows_the_topology():
    [diagram] = re.findall("^arrived > (.+) > accepted$", (DOCS / "architecture.md").read_text(), re.MULTILINE)
    assert re.findall(r"\w+", diagram) == list(STAGES)


def test_every_public_name_loads_and_is_documented():
    documented = set(re.findall(r"\w+", (DOCS / "python.md").read_text()))
    for name in set(dir(pagegate)) - {"__version__"}:
        assert getattr(pagegate, name).__name__ == name and name in documented

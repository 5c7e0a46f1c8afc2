"""The reference tables, held to the code. A failure shows the line to add."""

import re
from pathlib import Path

import pagegate
from pagegate.connectors import metrics
from pagegate.settings import Settings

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


def test_every_public_name_loads_and_is_documented():
    documented = set(re.findall(r"\w+", (DOCS / "python.md").read_text()))
    for name in set(dir(pagegate)) - {"__version__"}:
        assert getattr(pagegate, name).__name__ == name and name in documented

import pytest
from pdfs import CODES, PROSE, Sheet
from typer.testing import CliRunner

from pagegate.cli.app import app

MARKUP = "<img src=x onerror=alert(1)>"


class Output:
    """A `parse` output in which memo and the file with markup lack an owner, and note lacks a table as well."""

    def __init__(self, folder):
        self.root, self.policy, inputs = folder / "out", folder / "policy.yaml", folder / "in"
        inputs.mkdir()
        self.policy.write_text("limits: {require_owner: true, min_tables: 1}\n")
        rows = [["Part", "Stock"], ["Seal", "12"], ["Valve", "3"]]
        for name, text in (("memo", CODES), (MARKUP, f"</p><script>alert(1)</script> {PROSE}")):
            (inputs / f"{name}.pdf").write_bytes(Sheet().paragraph(72, 100, text).table(72, 300, rows, [90, 90]).pdf())
        (inputs / "note.pdf").write_bytes(Sheet().paragraph(72, 100, PROSE).paragraph(72, 600, CODES).pdf())
        (inputs / "empty.pdf").touch()
        self.run("parse", inputs, "--out", self.root, "--workers", 1, "--policy", self.policy)

    def run(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def quarantine(self, *arguments):
        return self.run("quarantine", *arguments, "--dir", self.root, "--policy", self.policy)

    def stems(self, folder):
        return sorted(path.stem for path in (self.root / folder).glob("*.json"))


@pytest.fixture
def output(tmp_path):
    return Output(tmp_path)

"""A page that crashes, hangs or swells costs its own document and nothing else."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from pdfs import PROSE, Sheet

from pagegate.streams.sandbox import Done, Failed, Sandbox, wait_for_any

# The runtime forks, so a stage that is replaced in this script is replaced in its children too.
SCRIPT = """
import os, signal, sys, time
from pathlib import Path
import pagegate.processors.layout as module
from pagegate.cli.app import main

real = module.layout

def layout(page, job, context):
    if job.arrival.name == "poison.pdf" and page.number == 2:
        {fault}
    real(page, job, context)

module.layout = layout
main()
"""
FAULTS = {
    "crash": (f"os.kill(os.getpid(), {int(signal.SIGSEGV)})", "page_crashed"),
    "exception": ("raise IndexError('off the end')", "page_crashed"),
    "hang": ("time.sleep(60)", "page_timeout"),
    "memory": ("hoard = b'x' * 700_000_000; time.sleep(60)", "page_memory"),
}


def run(folder, fault, **settings):
    for name in ("before", "poison", "zlast"):
        sheet = Sheet().paragraph(72, 100, PROSE).next_page().paragraph(72, 100, PROSE[:90] + ".")
        (folder / f"{name}.pdf").write_bytes(sheet.pdf())
    command = [sys.executable, "-c", SCRIPT.format(fault=fault), "parse", folder, "--out", folder / "out"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings, check=False)


@pytest.mark.parametrize(("fault", "code"), FAULTS.values(), ids=FAULTS)
def test_only_the_bad_document_is_quarantined(tmp_path, fault, code):
    seconds = "3" if code == "page_timeout" else "60"
    done = run(tmp_path, fault, PAGEGATE_PAGE_SECONDS=seconds, PAGEGATE_PAGE_MEMORY_MB="600")
    assert done.returncode == 3
    assert f"poison.pdf, page 2: {code}" in done.stdout
    assert sorted(path.stem for path in tmp_path.glob("out/accepted/*.json")) == ["before", "zlast"]
    assert "night shift" in (tmp_path / "out/quarantined/poison.md").read_text()


def test_a_page_that_fails_once_is_tried_again(tmp_path):
    mark = tmp_path / "tried"
    done = run(tmp_path, f"Path({str(mark)!r}).exists() or (Path({str(mark)!r}).touch(), os._exit(1))")
    assert (done.returncode, mark.exists()) == (0, True)


HOARD = "import time; hoard = b'x' * 300_000_000; time.sleep(1)"


@pytest.mark.parametrize(("pages", "kind"), [(0, Failed), (1000, Done)])
def test_work_on_a_whole_document_has_more_memory_for_each_page(pages, kind):
    sandbox = Sandbox(dict, 200, fork=False)
    sandbox.start(60, partial(exec, HOARD), pages=pages)  # The context, a dict, serves as its globals.
    while (outcome := sandbox.poll()) is None:
        wait_for_any([sandbox])
    sandbox.close()
    assert isinstance(outcome, kind)

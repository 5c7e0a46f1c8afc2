"""The short forms of the fault run and the damaged-file run. Each starts services of its own."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks" / "stream"


def run(script, *options):
    done = subprocess.run([sys.executable, BENCHMARKS / script, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_verdict_is_lost_or_doubled_through_each_kind_of_fault():
    assert "0 lost, 0 doubled" in run("faults.py", "--documents", "80", "--faults", "8")


def test_every_damaged_file_gets_a_verdict_and_no_worker_is_lost():
    assert "40 files, 40 verdicts, 0 workers lost" in run("damaged.py", "--files", "40", "--page-seconds", "5")

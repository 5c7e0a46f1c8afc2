"""The `pagegate` command, run as a user runs it."""

import subprocess
import sys
from typing import NamedTuple


class Done(NamedTuple):
    code: int
    output: str
    errors: str


def pagegate(*arguments):
    command = [sys.executable, "-m", "pagegate", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return Done(done.returncode, done.stdout, done.stderr)

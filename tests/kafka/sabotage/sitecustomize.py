"""Makes a worker's stages misbehave, when this folder is on its PYTHONPATH.

A document asks for it in its labels, as {STAGE: WHAT}. While the file "broken" is in $SABOTAGE, every page fails.
"""

import os
import signal
import sys
import time
from pathlib import Path

if "pagegate.streams.sandbox" in " ".join(sys.orig_argv):
    from pagegate.processors import reconcile
    from pagegate.processors.contract import StoreUnavailableError
    from pagegate.streams import steps

    folder = Path(os.environ["SABOTAGE"])

    def misbehave(stage, job, page=None):
        if (folder / "broken").exists():
            raise RuntimeError("a bad deploy")
        what, _, only = job.arrival.metadata.labels.get(stage, "").partition(":")
        if not what or only not in ("", str(page)):
            return
        with (mark := folder / f"{job.arrival.arrival_id}.tries").open("a") as tries:
            tries.write("x")
        if what == "crash" or (what == "crash-once" and mark.read_text() == "x"):
            os.kill(os.getpid(), signal.SIGKILL)
        elif what == "raise":
            raise ValueError("a bad page")
        elif what == "kill-worker":
            os.kill(os.getppid(), signal.SIGKILL)
            os._exit(1)
        elif what == "swell":
            hoard = b"x" * (700 << 20)
            time.sleep(len(hoard))
        elif what == "refuse" and not (folder / f"{job.arrival.arrival_id}.go").exists():
            raise StoreUnavailableError("the object store answered AccessDenied")
        elif what == "hold":
            while not (folder / f"{job.arrival.arrival_id}.go").exists():
                time.sleep(0.02)

    def run_page_stage(name, page, job, context, real=steps.run_page_stage):
        misbehave(name, job, page.number)
        real(name, page, job, context)

    def reconcile_pages(pages, job, context, real=reconcile.reconcile):
        misbehave("reconcile", job)
        return real(pages, job, context)

    steps.run_page_stage, reconcile.reconcile = run_page_stage, reconcile_pages

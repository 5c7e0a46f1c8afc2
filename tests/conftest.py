import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pagegate.connectors.conda import cache_folder
from pagegate.connectors.files import announce
from pagegate.connectors.models import provide
from pagegate.connectors.store.folder import FolderStore, local_file
from pagegate.processors.classify import classify
from pagegate.processors.gate import gate
from pagegate.processors.reconcile import reconcile
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.page import PageContent
from pagegate.schemas.policy import Limits, Policy
from pagegate.settings import Settings
from pagegate.streams.steps import make_context, run_page_stage
from pagegate.streams.topology import next_stage


class Pipeline:
    """The stages, called in this process on a `Sheet` or on bytes. Keywords are those of `Reading`.

    Unless it is given a policy it withholds nothing, so that `reasons` has every doubt.
    """

    def __init__(self, folder, policy=None):
        self.folder, self.numbers = folder, itertools.count()
        policy = policy or Policy(limits=Limits(max_withheld=0))
        self.context = make_context(Settings(), policy, FolderStore(folder / "artifacts"))

    def job(self, source, metadata=None, **reading):
        path = self.folder / f"document-{next(self.numbers)}.pdf"
        path.write_bytes(source if isinstance(source, bytes) else source.pdf())
        arrival = announce(path, local_file(path), metadata or Metadata(), [Reading(**reading)])
        return classify(arrival, self.context)

    def _read(self, job, number, until=None):
        page, done = PageContent(number), "classify"
        while done != until and (stage := next_stage(done, page)).unit == "page":
            run_page_stage(done := stage.name, page, job, self.context)
            page = PageContent.decode(page.encode())
        return page

    def page(self, source, until=None, number=1, **reading):
        """One page as the stage `until` leaves it."""
        return self._read(self.job(source, **reading), number, until)

    def parse(self, source, metadata=None, **reading):
        job = self.job(source, metadata, **reading)
        document = reconcile([self._read(job, n + 1) for n in range(job.page_count)], job, self.context)
        gate(document, job, self.context)
        return document


@pytest.fixture(scope="session", autouse=True)
def models():
    """The folder of OCR models that every test and every process it starts uses, with Tesseract beside it."""
    folder = Path(os.environ.get("PAGEGATE_MODELS") or cache_folder() / "test-models")
    subprocess.run([sys.executable, Path(__file__).parents[1] / "scripts" / "test-models", folder], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAGEGATE_MODELS", str(folder))
        assert provide(Settings(), ["en", "ko", "ru"], "tesseract") == []
        yield folder


@pytest.fixture
def pipeline(tmp_path):
    return Pipeline(tmp_path)


@pytest.fixture
def default_pipeline(tmp_path):
    """Under the default policy, which withholds what is in doubt and accepts the rest."""
    return Pipeline(tmp_path, Policy())


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One `pagegate up` for the whole run, as a `Deployment`. Its data folder is `stack.folder / "up"`."""
    from stack import Deployment, up

    folder = tmp_path_factory.mktemp("stack")
    process, env = up(folder / "up", "--workers", "ocr=1")
    try:
        deployment = Deployment(folder, env)
        deployment.up = process
        yield deployment
        deployment.close()
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="module")
def deploy(stack, tmp_path_factory):
    """Makes topics and a bucket of their own on the stack's services, with no workers. Keywords are variables."""
    from stack import Deployment

    made = []

    def deploy(**env):
        folder = tmp_path_factory.mktemp("deployment")
        own = {"PAGEGATE_TOPIC_PREFIX": folder.name, "PAGEGATE_S3_BUCKET": folder.name, "PAGEGATE_PARTITIONS": "2"}
        made.append(Deployment(folder, stack.env | own | env))
        return made[-1]

    yield deploy
    for deployment in made:
        deployment.close()

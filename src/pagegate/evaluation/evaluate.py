"""Matches results to their gold, and scores them."""

import hashlib
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pagegate.connectors.files import document_id
from pagegate.connectors.results import Result, find_results
from pagegate.evaluation.gold import Gold
from pagegate.evaluation.markdown import from_markdown
from pagegate.evaluation.metrics import score, score_kept
from pagegate.evaluation.output import Output, from_document, missing_output
from pagegate.evaluation.report import SOURCE, Run, Scored, summarise
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.options import Reading
from pagegate.schemas.policy import Costs, Policy, SourceRoute

VERDICT_EXITS = (0, 3)
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def parse_gold(
    golds: dict[str, Gold], out: Path, options: list[str], on_progress: Callable[[str], None]
) -> dict[str, float]:
    """Runs `pagegate parse` once for each stratum, to measure its own peak memory. Returns that peak by document."""
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, gold in golds.items():
        if not gold.document.is_file():
            raise PagegateError(f"{gold.path}: its file, {gold.document}, does not exist.")
        groups[gold.content.source, *gold.strata].append(name)
    peaks: dict[str, float] = {}
    for (source, *strata), names in groups.items():
        on_progress(f"Parsing {', '.join(strata)} from {source} ({len(peaks) + len(names)} of {len(golds)} documents)")
        files = [str(golds[name].document.absolute()) for name in names]
        command = [sys.executable, "-P", "-m", "pagegate", "parse", *files, f"--out={out}", f"--source={source}"]
        child = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in VERDICT_EXITS:
            raise PagegateError(f"`pagegate parse` stopped with exit code {child.returncode}, so nothing was scored.")
        peaks |= dict.fromkeys(names, float(usage.ru_maxrss // MAXRSS_PER_MB))
    return peaks


def routes_of(policy: Policy, readings: list[Reading], sources: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Returns, for each source, the policy route that reproduces how this run read it."""
    routes = {}
    for source in sorted(sources):
        levels = [policy.default, policy.source(source) or SourceRoute()]
        asked = {key: value for each in readings for key, value in each.model_dump(exclude_none=True).items()}
        route: dict[str, Any] = {"ocr": "auto"}
        for level in levels:
            route |= level.model_dump(by_alias=True, exclude_none=True, exclude={"overrides", "review_by"})
        overrides = [each.model_dump(exclude_none=True, exclude=set(asked)) for lv in levels for each in lv.overrides]
        routes[source] = route | asked | ({"overrides": overrides} if overrides else {})
    return routes


def match_results(golds: dict[str, Gold], folder: Path) -> dict[str, Path]:
    """Finds each gold file's result. Matching by content also finds results made elsewhere, or of moved files."""
    known = {path: Result(path).identity for path in find_results([folder])}
    matched = {}
    for name, gold in golds.items():
        file, identity = gold.document, document_id(gold.document)
        sha256 = hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
        fits = [
            (each.document_id == identity, each.source.name == file.name, path)
            for path, each in known.items()
            if (each.source.sha256 == sha256 if sha256 and each.source.sha256 else each.source.name == file.name)
        ]
        if fits:
            matched[name] = max(fits)[2]
    return matched


@dataclass
class Scorer:
    prices: Costs = field(default_factory=Costs)
    review_minutes: float | None = None

    def results(self, name: str, golds: dict[str, Gold], paths: dict[str, Path], peaks: dict[str, float]) -> Run:
        documents, revisions = [], set()
        for key, gold in golds.items():
            document = Result(paths[key]).document if key in paths else None
            documents.append(scored := _scored(key, gold, from_document(document) if document else missing_output()))
            if document:
                scored.add_costs(document, self.prices, self.review_minutes)
                scored.peak_memory_mb = peaks.get(key)
                revisions.add(_revision(document))
        return summarise(name, documents, revisions=sorted(revisions))

    def without_gold(self, baseline: Path, candidate: Path) -> tuple[Run, Run]:
        """Scores both sides of a shadow replay, with the baseline as the gold and the sources as strata."""
        later = {Result(path).identity.document_id: path for path in find_results([candidate])}
        sides: tuple[list[Scored], list[Scored]] = [], []
        revisions: tuple[set[str], set[str]] = set(), set()
        for path in find_results([baseline]):
            before = Result(path).document
            after = Result(later[before.document_id]).document if before.document_id in later else None
            reference = from_document(before)
            for document, scored, revised in zip((before, after), sides, revisions, strict=True):
                scores = score_kept(reference, from_document(document) if document else missing_output())
                about = {"name": before.source.name, "strata": [SOURCE + before.source.producer]}
                scored.append(Scored.model_validate({**dict(scores), **about, "gold": before.document_id}))
                if document:
                    scored[-1].add_costs(document, self.prices, self.review_minutes)
                    revised.add(_revision(document))
        first, second = (
            summarise(name, scored, gold=False, revisions=sorted(revised))
            for name, scored, revised in zip(("baseline", "candidate"), sides, revisions, strict=True)
        )
        return first, second


def score_markdown(name: str, golds: dict[str, Gold], folder: Path) -> tuple[Run, int]:
    """Scores another parser's Markdown files. Also returns how many are missing; each of those counts as empty."""
    if not folder.is_dir():
        raise PagegateError(f"{folder} is not a folder.")
    files = sorted(folder.rglob("*.md"))
    by_name = {file.stem: file for file in files}
    by_name |= {file.relative_to(folder).with_suffix("").as_posix(): file for file in files}
    documents, missing = [], 0
    for key, gold in golds.items():
        file = by_name.get(key) or by_name.get(gold.document.stem) or by_name.get(gold.document.name)
        missing += not file and not gold.content.must_be_rejected
        try:
            documents.append(_scored(key, gold, from_markdown(file.read_text("utf-8-sig") if file else "")))
        except UnicodeDecodeError as error:
            raise PagegateError(f"{file} is not UTF-8 text.") from error
    return summarise(name, documents), missing


def _scored(name: str, gold: Gold, output: Output) -> Scored:
    strata = [*gold.strata, SOURCE + gold.content.source]
    return Scored(name=name, strata=strata, gold=gold.checksum, **dict(score(gold, output)))


def _revision(document: Document) -> str:
    return f"parser {document.revisions.parser}, policy {document.revisions.policy}"

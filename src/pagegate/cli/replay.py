"""`pagegate replay`."""

import shlex
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common
from pagegate.cli.progress import Progress
from pagegate.cli.run import stage_name

if TYPE_CHECKING:
    from pagegate.schemas.catalog import Entry
    from pagegate.settings import Settings
    from pagegate.streams.replay.changes import Change
    from pagegate.streams.replay.selection import Selection

SHOWN_LINES = 8
"""Of each document's diff on the terminal. The report in --out has them all."""
OUTCOMES = {
    "worse": "worse than what is published, which stays",
    "superseded": "replaced or removed meanwhile",
}


class Status(StrEnum):
    accepted = "accepted"
    quarantined = "quarantined"


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2026-03-01 or 2026-03-01T08:00.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def replay(
    stage: Annotated[str, typer.Option("--from", help="The first stage to run again.")] = "classify",
    producer: Annotated[str | None, typer.Option("--source", help="Only documents from this source.")] = None,
    since: Annotated[
        datetime | None, typer.Option(parser=_moment, metavar="TIME", help="Only what arrived from then on (UTC).")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(parser=_moment, metavar="TIME", help="Only what arrived before then.")
    ] = None,
    status: Annotated[Status | None, typer.Option(help="Only documents with this verdict.")] = None,
    reason: Annotated[str | None, typer.Option(help="Only documents with this reason code.")] = None,
    revision: Annotated[str | None, typer.Option(help="Only what this parser, policy or model revision made.")] = None,
    document_ids: Annotated[list[str] | None, typer.Option("--id", help="Only this document. May repeat.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many, an even sample.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count and estimate, and do nothing.")] = False,
    shadow: Annotated[bool, typer.Option("--shadow", help="Run here, publish nothing, report changes.")] = False,
    out: Annotated[Path | None, typer.Option(help="With --shadow, keep both results here.", file_okay=False)] = None,
    policy: Annotated[Path | None, typer.Option(help="With --shadow, the policy to try.")] = None,
    window: Annotated[int, typer.Option(min=1, help="The most pages to have in the stream at once.")] = 256,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with a stopped replay: its ID, or with --shadow its folder.")
    ] = None,
) -> None:
    """Read stored documents again, after an upgrade of the parser, a model or the policy."""
    from pagegate.connectors.store.s3 import S3Store
    from pagegate.schemas.reasons import ReasonCode
    from pagegate.settings import Settings
    from pagegate.streams.kafka.catalog import Catalog
    from pagegate.streams.replay.selection import Selection, real_start

    if reason and reason not in list(ReasonCode):
        raise typer.BadParameter(f"{reason!r} is not a reason. They are {', '.join(ReasonCode)}.")
    if (out or policy) and not shadow:
        raise typer.BadParameter("--out and --policy need --shadow. A real replay runs under the workers' policy.")
    selection = Selection(
        document_ids=document_ids or [],
        producer=producer,
        since=since,
        until=until,
        status=status.value if status else None,
        reason=reason,
        revision=revision,
        limit=limit,
    )
    if resume and (dry_run or out or policy or selection != Selection() or stage != "classify"):
        raise typer.BadParameter(
            "--resume goes on with the replay as it was begun, so it takes only --window or --shadow."
        )
    if (start := real_start(stage_name(stage))) != stage:
        typer.echo(f"The input of {stage} is not stored, so the replay starts at {start}.", err=True)
    settings = Settings(policy=policy) if policy else Settings()
    if dry_run:
        _estimate(selection.entries(Catalog(S3Store(settings))), start)
    elif shadow:
        _shadow(selection, start, settings, out, resume)
    else:
        _replay(selection, start, settings, window, resume)


def _estimate(entries: "Iterable[Entry]", stage: str) -> None:
    from pagegate.streams.replay.selection import estimate

    total = estimate(entries, stage)
    typer.echo(
        f"Would replay {common.count(total.documents, 'document')} ({total.quarantined:,} in quarantine), "
        f"{common.count(total.pages, 'page')}, from {stage}. That takes about {total.cpu_seconds:,.1f} CPU seconds, "
        f"and reuses {total.saved_seconds:,.1f} of earlier work."
    )


def _replay(selection: "Selection", stage: str, settings: "Settings", window: int, resume: str | None) -> None:
    from pagegate.streams.kafka.client import Client
    from pagegate.streams.replay.live import Plan, Replay

    client = Client(settings)
    plan = Plan.load(client, resume) if resume else Plan.make(client, selection, stage)
    typer.echo(
        f"Replaying {common.count(len(plan.targets), 'document')} from {plan.stage}. "
        f"If this is stopped, go on with: pagegate replay --resume {plan.replay_id}",
        err=True,
    )
    running = Replay(client, plan, window)
    with Progress(len(plan.targets)) as progress:
        running.run(progress.show, resumed=bool(resume))
    counts = (f"{number:,} {OUTCOMES.get(outcome, outcome)}" for outcome, number in running.outcomes.most_common())
    typer.echo(f"Replayed {common.count(len(plan.targets), 'document')}: {'; '.join(counts) or 'none was chosen'}.")


def _shadow(selection: "Selection", stage: str, settings: "Settings", out: Path | None, resume: str | None) -> None:
    from pagegate.settings import cores
    from pagegate.streams.replay.shadow import ShadowPlan, shadow

    if resume:
        plan = ShadowPlan.load(folder := Path(resume))
    else:
        folder = out or Path(tempfile.mkdtemp(prefix="pagegate-shadow-"))
        plan = ShadowPlan.make(folder, selection, stage, settings, temporary=out is None)
    command = f"pagegate replay --shadow --resume {shlex.quote(str(folder))}"
    typer.echo(f"If this is stopped, go on with: {command}", err=True)
    changes = []
    with Progress(len(plan.targets)) as progress:
        for change in shadow(plan, folder, settings, cores()):
            changes.append(change)
            progress.show(len(changes))
    _report(changes, plan.stage, None if plan.temporary else folder)
    if plan.temporary:
        shutil.rmtree(folder)


def _report(changes: "list[Change]", stage: str, out: Path | None) -> None:
    from pagegate.streams.replay.changes import KINDS

    counts = Counter(change.kind for change in changes)
    summary = [f"{counts[kind]:>7,} {meaning}" for kind, meaning in KINDS.items() if counts[kind]]
    summary.insert(0, f"Of {common.count(len(changes), 'document')} read again from {stage}, with nothing published:")
    changed = sorted(
        (each for each in changes if each.kind != "same"), key=lambda c: (list(KINDS).index(c.kind), c.name)
    )

    def report(documents: int | None, lines: int | None) -> str:
        text = []
        for change in changed[:documents]:
            text += [f"{change.name} ({change.document_id}) {KINDS[change.kind]}"]
            text += [f"    {line}" for line in change.lines[:lines]]
            text += [f"    and {len(change.lines) - lines:,} more lines"] if lines and change.lines[lines:] else []
        return "\n".join(map(common.printable, [*text, *[""] * bool(text), *summary]))

    typer.echo(report(common.LISTED, SHOWN_LINES))
    if out:
        (out / "report.txt").write_text(report(None, None) + "\n", encoding="utf-8")
        typer.echo(f"The whole report is {out / 'report.txt'}. `pagegate compare {out}` applies the release gates.")

"""`pagegate status`."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from pagegate.cli import common

if TYPE_CHECKING:
    from pagegate.connectors.ledger.figures import SourceFigures
    from pagegate.settings import Settings
    from pagegate.streams.kafka.stalls import Stall

SIDE_BY_SIDE = 4
"""Sources to a table, so that it fits a terminal."""


def status(
    folder: common.FolderOption = None,
    days: Annotated[int, typer.Option(min=1, max=36_500, help="The period of the figures for each source.")] = 30,
    policy: common.PolicyOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Show each stage's lag, the documents by state and reason, the figures of each source, and the alerts."""
    from pagegate.connectors.ledger import figures, queue
    from pagegate.review.backends import open_backend

    backend, today = open_backend(folder, policy), datetime.now(UTC).date()
    backend.refresh()
    lag, stalls = ({}, []) if folder else _stream(backend.settings)
    with backend.ledger.reading() as connection:
        facets = queue.facets(connection, queue.Filter())
        sources = figures.by_source(connection, backend.policy.costs, today - timedelta(days=days - 1))
        alerts = figures.alerts(connection, backend.policy, sources, today)
    states = {"accepted": 0, "quarantined": 0} | {name: n for name, n in facets.states.items() if name != "replaced"}
    states["accepted"] += states.get("sample", 0)
    if as_json:
        report = {"lag": lag, "documents": states, "reasons": facets.reasons}
        listed = [{"source": None, **stall.model_dump()} for stall in stalls] + list(map(asdict, alerts))
        common.print_json(report | {"sources": list(map(asdict, sources)), "alerts": listed})
        return
    for title, counts in (("Lag", lag), ("Documents", states), ("Reasons", dict(facets.reasons.most_common()))):
        if counts:
            typer.echo(f"{title + ':':11}{', '.join(f'{name} {number:,}' for name, number in counts.items())}")
    for start in range(0, len(sources), SIDE_BY_SIDE):
        typer.echo()
        _print_sources(sources[start : start + SIDE_BY_SIDE], days)
    typer.echo("" if alerts or stalls else "\nNo alerts.")
    for stall in stalls:
        typer.echo(common.printable(f"Alert: {stall.message}"))
    for alert in alerts:
        typer.echo(common.printable(f"Alert{f' for {alert.source}' if alert.source else ''}: {alert.message}"))


def _stream(settings: "Settings") -> "tuple[dict[str, int], list[Stall]]":
    from pagegate.connectors.kafka.clients import admin
    from pagegate.streams.kafka.lag import lag_of, worker_counts
    from pagegate.streams.kafka.stalls import Stall, current_stalls
    from pagegate.streams.topology import STAGES

    client, stalls = admin(settings), current_stalls(settings)
    lag = {stage: lag_of(client, settings, stage) for stage in STAGES}
    for stage, workers in worker_counts(client, settings).items():
        if lag[stage] and not workers and all(stall.stage != stage for stall in stalls):
            message = f"{stage} has work waiting and no worker. Start one: pagegate run {stage}"
            stalls.append(Stall(kind="no_worker", stage=stage, message=message))
    return lag, stalls


def _print_sources(sources: "list[SourceFigures]", days: int) -> None:
    from pagegate.review import formatting

    routes = [route for route in sources[0].pages_by_route if any(each.pages_by_route[route] for each in sources)]
    columns = [
        dict(formatting.figures(each)) | {f"{route} pages": f"{each.pages_by_route[route]:,}" for route in routes}
        for each in sources
    ]
    header = [f"Last {common.count(days, 'day')}", *(each.source for each in sources)]
    common.print_table(header, [[name, *(column[name] for column in columns)] for name in columns[0]])

"""`pagegate cost`."""

from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.gold import open_ledger


def cost(
    pages: Annotated[int, typer.Option(min=1, help="The volume to price.")] = 1_000_000,
    source: Annotated[str | None, typer.Option(help="Measure by this source's documents only.")] = None,
    review_minutes: Annotated[
        float | None, typer.Option(min=0, help="Minutes to review a document. Default: as measured, or else 5.")
    ] = None,
    policy: common.PolicyOption = None,
    folder: common.FolderOption = None,
) -> None:
    """Estimate what a volume of pages costs, from the ledger's routes and review times and the policy's prices."""
    from pagegate.evaluation import terminal
    from pagegate.evaluation.cost import estimate
    from pagegate.schemas.policy import load_policy

    rules = load_policy(policy)
    with open_ledger(folder, rules).reading() as connection:
        found = estimate(connection, pages, rules, source, review_minutes)
    made = terminal.table(common.count(pages, "page"), [""], ["share", "count", "s each", "hours", "an hour", "cost"])
    for line in found.lines:
        amounts = f"{line.count:,.0f}", f"{line.seconds_each:.3g}", f"{line.hours:,.1f}", f"{line.hourly:g}"
        made.add_row(line.item, f"{line.share:.1%}", *amounts, f"{line.cost:,.2f}")
    made.add_row("all", *[""] * 5, f"{found.cost:,.2f}", style="bold")
    terminal.console().print(made)
    timed = f"measured on {common.count(found.timed_reviews, 'document')}" if found.timed_reviews else "assumed"
    typer.echo(f"Shares and CPU were measured on {common.count(found.measured_pages, 'page')}. Review time is {timed}.")
    typer.echo("Idle workers, brokers and storage are not in it.")

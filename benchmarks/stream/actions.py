"""Operators' actions against documents: as many of one should take no longer than of the other.

    python benchmarks/stream/actions.py

It sends one-page documents, and then an action on each: a change of access for half, and a withdrawal for the rest.
Each time runs from the first event to the last answer. Wall times mean something only on an otherwise idle machine.
"""

import random
import time
import uuid
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

import typer
from rig import Rig, manual, rig

from pagegate.schemas.events import OperatorAction


def timed(stack: Rig, label: str, send: Callable[[], list[str]]) -> float:
    before, started = stack.cpu_seconds(), time.monotonic()
    request_ids = send()
    answers = Counter(type(verdict).__name__ for verdict in stack.wait(request_ids))
    wall, spent = time.monotonic() - started, stack.cpu_seconds() - before
    print(f"{len(request_ids):,} {label:<10}{wall:6.1f} s wall{spent.total():6.1f} s CPU  {dict(answers)}")
    return wall


def measure(stack: Rig, count: int) -> None:
    rng = random.Random(1)
    arrivals = stack.upload([manual(1, rng) for _ in range(count)], "bulk")

    def act() -> list[str]:
        action_ids = [uuid.uuid4().hex for _ in arrivals]
        with stack.client:
            for number, (action_id, arrival) in enumerate(zip(action_ids, arrivals, strict=True)):
                what = {"action": "withdraw"} if number % 2 else {"action": "change_access", "access": ["legal"]}
                on = {"action_id": action_id, "document_id": arrival.document_id}
                stack.client.act(OperatorAction(actor="benchmark", at=datetime.now(UTC), **on, **what))
        return action_ids

    documents, actions = timed(stack, "documents", lambda: stack.announce(arrivals)), timed(stack, "actions", act)
    print(f"Wall time, actions over documents: {actions / documents:.2f}")


def main(count: Annotated[int, typer.Option(min=2, help="Documents, and actions.")] = 1000) -> None:
    with rig() as stack:
        stack.start_workers()
        measure(stack, count)


if __name__ == "__main__":
    typer.run(main)

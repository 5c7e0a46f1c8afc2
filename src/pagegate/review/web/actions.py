"""Routes that send actions and report their outcomes. A sent action may still be refused."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from pagegate.review.backend import Decision
from pagegate.review.web.context import Context
from pagegate.schemas.base import PagegateError

MOST_AT_ONCE = 1000
"""Documents in a list, and so in a bulk action."""

router = APIRouter()


class Sent(BaseModel):
    action_id: str
    verdict_id: str
    name: str


class ActionRequest(BaseModel):
    decision: Decision
    verdicts: Annotated[list[str], Field(min_length=1, max_length=MOST_AT_ONCE)]
    """The verdicts that were on the screen."""


@router.post("/actions")
def act(context: Context, request: ActionRequest) -> list[Sent]:
    if request.decision.corrections and len(request.verdicts) > 1:
        raise PagegateError("Corrections are for one document.")
    verdicts = [context.verdict(each) for each in dict.fromkeys(request.verdicts)]
    context.services.documents.make_room()
    actions = context.backend.act(verdicts, request.decision, context.reviewer.name)
    return [
        Sent(action_id=action.action_id, verdict_id=verdict.id, name=verdict.name)
        for verdict, action in zip(verdicts, actions, strict=True)
    ]


@router.post("/undo")
def undo(context: Context, sent: Annotated[list[Sent], Body(max_length=MOST_AT_ONCE)]) -> list[Sent]:
    verdicts = [context.verdict(each.verdict_id) for each in sent]
    if not all(map(context.may_undo, verdicts)):
        raise PagegateError("The document has a version that you have no right to see, so you cannot undo this.")
    context.services.documents.make_room()
    for verdict, each in zip(verdicts, sent, strict=True):
        each.action_id = context.backend.undo(verdict, each.action_id, context.reviewer.name).action_id
    return sent


@router.post("/outcomes")
def outcomes(context: Context, action_ids: Annotated[list[str], Body(max_length=MOST_AT_ONCE)]) -> dict[str, Any]:
    """The outcomes known so far. An action's ID is random, and is told only to those who may see its document."""
    found = ((action_id, context.backend.outcome(action_id)) for action_id in action_ids)
    return {
        action_id: {"refused": outcome.refused, "message": outcome.message, "verdict_id": outcome.verdict_id}
        for action_id, outcome in found
        if outcome
    }

"""Cases and verdicts."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from misakanet.hub.hermes import resolution
from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Master

router = APIRouter(prefix="/arbitration", tags=["cases"])


class NamedCase(BaseModel):
    case_id: str
    seen: list[str] | None = Field(
        None, description="The case's `verdicts`, as read. If it now has others, it is refused."
    )


class Verdict(BaseModel):
    case_id: str
    winner_id: str = Field(description="A label, a version's id, both, duplicate or neither.")
    notes: str = ""
    seen: list[str] | None = Field(
        None, description="The revs that the judge read. If the case holds another, it is refused."
    )


@router.get("/cases", response_model=shapes.Cases)
def list_cases(caller: Anyone, all: bool = False) -> Json:
    """The open cases. `all` adds `resolved_cases`."""
    cases = caller.node.cases(include_resolved=all)
    pending = [case.to_json() | {"case_id": case.id} for case in cases if case.pending]
    resolved = {"resolved_cases": [case.to_json() for case in cases if not case.pending]}
    return {"pending_count": len(pending), "pending_cases": pending} | (resolved if all else {})


@router.get("/cases/{case_id}", response_model=shapes.Case)
def show_case(caller: Anyone, case_id: str) -> Json:
    """One case, with its texts, their difference, a recommendation and its earlier verdicts."""
    comparison = caller.node.compare(case_id)
    steps = caller.node.case_history(comparison.case)
    return comparison.to_json() | {"history": [step.to_json() for step in steps]}


@router.post("/resolve", response_model=shapes.Written)
def resolve(caller: Master, body: Verdict) -> Json:
    """Settle a case. Master only."""
    case = caller.node.case(body.case_id)
    result = caller.resolve(case.id, body.winner_id, body.notes, body.seen)
    return result.to_json() | resolution(case, body.winner_id, result)


@router.post("/reopen", response_model=shapes.Written)
def reopen(caller: Master, body: NamedCase) -> Json:
    """Undo a verdict. Master only."""
    return caller.reopen(body.case_id, body.seen).to_json()

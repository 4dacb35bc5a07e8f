"""The hub itself: health, status and sync."""

from fastapi import APIRouter

from misakanet import __version__
from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Master, TheSite

router = APIRouter(tags=["hub"])


@router.get("/health")
def health(site: TheSite) -> Json:
    """Needs no token, so it gives each state but not its reason."""
    report = site.service.health()
    states = {
        part: {name: {"state": each["state"]} for name, each in report[part].items()}
        for part in ("channels", "jobs")
    }
    status = "ok" if report["ok"] else "degraded"
    return {"status": status, "ok": report["ok"], "role": report["role"], **states}


@router.get("/hub/health")
def health_in_full(caller: Anyone, site: TheSite) -> Json:
    """The role, and each channel and job with the reason for its state."""
    return site.service.health() | {"version": __version__}


@router.get("/hub/status")
def status(caller: Anyone) -> Json:
    return caller.hub.get_status()


@router.post("/sync/trigger", response_model=shapes.Written)
def trigger_sync(caller: Master, site: TheSite) -> Json:
    """Sync now, and answer when that is done. Master only."""
    report = caller.sync(site.sync)
    return report.to_json() | {"status": "incomplete" if report.problem else "synced"}

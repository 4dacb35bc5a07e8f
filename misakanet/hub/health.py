"""How a running hub is doing."""

from pathlib import Path
from typing import Any

from misakanet.files import read_json
from misakanet.hub.context import Context
from misakanet.hub.role import runs_here
from misakanet.node import Node
from misakanet.sync.feishu_ws_client import FeishuListener
from misakanet.sync.notifier import FEISHU_APP, FEISHU_WEBHOOK

STATUS_FILE = "status.json"


def state_folder(node: Node) -> Path:
    return node.state_dir / "hub"


def running_health(node: Node) -> dict[str, Any] | None:
    """The last health report of the hub that runs on this clone. None if none does."""
    if not runs_here(state_folder(node)):
        return None
    starting = {"role": "starting", "detail": "no report yet", "channels": {}, "jobs": {}}
    return starting | read_json(state_folder(node) / STATUS_FILE, dict[str, Any]())


def channel_states(
    context: Context, listener: FeishuListener | None, issues: dict[str, Any] | None, active: bool
) -> dict[str, dict[str, Any]]:
    """`issues` is the state of the job that polls them, if there is one."""
    states = {name: _state("off", "not configured") for name in (FEISHU_APP, FEISHU_WEBHOOK)}
    for name in context.channels:
        sender = context.senders.get(name)
        problem = sender.problem if sender else ""
        states[name] = _state("failing" if problem else "ok", problem, context.outbox.waiting(name))
    app = states[FEISHU_APP]
    if app["state"] == "ok":
        if listener:
            app |= {"state": listener.state, "detail": listener.detail}
        else:
            app |= {"state": "starting" if active else "off", "detail": "not listening"}
    if issues is None:
        states["issues"] = _state("off", "not configured")
    elif not active:
        states["issues"] = _state("off", "on standby")
    else:
        states["issues"] = _state(issues["state"].replace("waiting", "starting"), issues["detail"])
    return states


def _state(state: str, detail: str, waiting: int = 0) -> dict[str, Any]:
    return {"state": state, "detail": detail, "waiting": waiting}

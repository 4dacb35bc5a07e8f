"""Pull requests for a node's branch, on GitHub or Gitea."""

from dataclasses import replace
from urllib.parse import urlsplit

from misakanet.config import Config
from misakanet.config.secret_store import get_secret
from misakanet.storage.git.projects import normalised_url
from misakanet.sync.issues.tracker import Tracker


class TrackerRequests(Tracker):
    def open(self, branch: str, base: str, title: str, body: str) -> tuple[int, str]:
        pulls = self._pages("/pulls", {"state": "open"})
        ours = (each for each in pulls if (each.get("head") or {}).get("ref") == branch)
        fields = {"head": branch, "base": base, "title": title, "body": body}
        found = next(ours, None) or self._object("POST", "/pulls", fields)
        return int(found["number"]), str(found["html_url"])

    def state(self, number: int) -> str:
        found = self._object("GET", f"/pulls/{number}")
        return "merged" if found.get("merged") else str(found.get("state"))


def requests_for(config: Config, remote_url: str) -> TrackerRequests | None:
    """It needs a token, and a tracker that is this remote's host or else `issues.repo`."""
    host, _, path = normalised_url(remote_url).partition("/")
    tracker_host = urlsplit(config.text("issues.api_url")).hostname or ""
    is_its_host = bool(host) and tracker_host in (host, f"api.{host}")
    repo = "/".join(path.split("/")[-2:]) if is_its_host else config.text("issues.repo")
    if not repo:
        return None
    settings = {"issues.repo": repo, "issues.token": get_secret("issues.token", config)}
    requests = TrackerRequests(replace(config, values={**config.values, **settings}))
    return requests if requests._token else None

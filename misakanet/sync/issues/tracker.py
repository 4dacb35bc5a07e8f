"""A repo's issues, on GitHub or Gitea."""

import os
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urlsplit

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.model.text import one_line
from misakanet.sync.channel import (
    ChannelError,
    Rejected,
    call,
    checked_url,
    json_of,
    scrub,
)
from misakanet.sync.issues.rate_limits import RateLimits

if TYPE_CHECKING:
    import httpx

# GitHub asks for a second between writes.
WRITE_GAP_SECONDS = 1.0
_PAGE_SIZE = 100
_MOST_PAGES = 1000
_MOST_REDIRECTS = 3
_REPO_ADDRESS = re.compile(r"/(?:repos/[^/]+/[^/]+|repositories/\d+)$")
_TOKEN_ADVICE = "Set issues.token to one that may write issues"


class Denied(ChannelError):
    """The token may not see or do this."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    author: str
    labels: tuple[str, ...]
    comments: int
    created: str
    updated: str
    url: str


class Tracker:
    """`pause` sleeps between writes; a caller that must stop promptly passes its own."""

    def __init__(self, config: Config, pause: Callable[[float], object] = time.sleep) -> None:
        self.repo = config.text("issues.repo").strip("/").removesuffix(".git")
        if not re.fullmatch(r"[\w-][\w.-]*/(?!\.+$)[\w.-]+", self.repo, re.ASCII):
            raise InvalidInput("issues.repo must be OWNER/NAME. Set it in config.yaml.")
        api = checked_url(config.text("issues.api_url"), "issues.api_url").rstrip("/")
        self.is_gitea = api.endswith("/api/v1")
        self._base = f"{api}/repos/{self.repo}"
        self._token = (
            config.text("issues.token")
            or os.environ.get("MISAKANET_TOKEN", "").strip()
            or os.environ.get("GITHUB_TOKEN", "").strip()
        )
        self._pause = pause
        self._next_write = 0.0
        self._has_moved = False
        self.limits = RateLimits()
        self._unchanged: dict[str, httpx.Response] = {}
        self._label_ids: dict[str, int] = {}

    def open_issues(self, since: str = "") -> list[Issue]:
        """Oldest first. Not filtered by label, since an outsider's labels are dropped."""
        query = {"state": "open"} | ({"since": since} if since else {})
        query |= {"type": "issues"} if self.is_gitea else {"sort": "created", "direction": "asc"}
        listed = (item for item in self._pages("/issues", query) if not item.get("pull_request"))
        found = {issue.number: issue for issue in map(_issue, listed)}
        return [found[number] for number in sorted(found)]

    def create(self, title: str, body: str, labels: Iterable[str]) -> Issue:
        fields = {"title": title, "body": body, "labels": self._labels(labels)}
        return _issue(self._object("POST", "/issues", fields))

    def comment_once(self, issue: Issue, marker: str, text: str) -> bool:
        """Comment, unless an earlier comment has this marker. Returns whether it did."""
        mark = f"<!-- misaka:{marker} -->"
        path = f"/issues/{issue.number}/comments"
        if issue.comments and any(mark in str(c.get("body")) for c in self._pages(path, {})):
            return False
        self._request("POST", path, {"body": f"{text}\n\n{mark}"})
        return True

    def close(self, issue: Issue, labels: Iterable[str]) -> None:
        path, fields = f"/issues/{issue.number}", {"labels": self._labels(labels)}
        if self.is_gitea:
            self._request("PUT", f"{path}/labels", fields)
            fields = {}
        self._request("PATCH", path, fields | {"state": "closed"})

    def may_push(self, login: str) -> bool:
        """Raises Denied if our own token may not know."""
        if login.lower() == self._owner.lower() and not self._has_moved:
            return True
        try:
            found = self._object("GET", f"/collaborators/{quote(login, safe='')}/permission")
        except Denied as error:
            if self.is_gitea:
                # Gitea tells only an administrator, but lets anyone list who can write.
                return any(user.get("login") == login for user in self._pages("/assignees", {}))
            if error.status == 404:
                return False
            raise
        return found.get("permission") in ("write", "maintain", "admin", "owner")

    def can_manage(self) -> bool:
        """Whether our token may label and close other people's issues."""
        rights = self._object("GET", "").get("permissions")
        return bool(self._token) and (
            not isinstance(rights, dict) or bool(rights.get("push") or rights.get("triage"))
        )

    def can_check_authors(self) -> bool:
        """Whether `may_push` works. GitHub answers it only for a token that has push access."""
        try:
            if not self.is_gitea:
                self._object("GET", f"/collaborators/{self._owner}/permission")
        except Denied as error:
            return error.status == 404
        return True

    def new_name(self) -> str:
        """OWNER/NAME, if the repo was renamed or transferred since the config named it."""
        name = self._object("GET", "").get("full_name")
        return one_line(name, 200) if self._has_moved and isinstance(name, str) else ""

    @property
    def _owner(self) -> str:
        return self.repo.partition("/")[0]

    def _labels(self, names: Iterable[str]) -> list[Any]:
        """GitHub takes names, and makes the missing ones. Gitea takes the ids of existing ones."""
        wanted = list(dict.fromkeys(names))
        if not self.is_gitea:
            return wanted
        if not self._label_ids.keys() >= set(wanted):
            self._label_ids = {str(x.get("name")): x["id"] for x in self._pages("/labels", {})}
        for name in wanted:
            if name not in self._label_ids:
                try:
                    made = self._object("POST", "/labels", {"name": name, "color": "#ededed"})
                except (Denied, Rejected):
                    continue  # The title is enough for the hub to find the issue.
                self._label_ids[name] = made["id"]
        return [self._label_ids[name] for name in wanted if name in self._label_ids]

    def _pages(self, path: str, query: dict[str, str]) -> list[dict[str, Any]]:
        query = query | ({"limit": "50"} if self.is_gitea else {"per_page": str(_PAGE_SIZE)})
        items: list[dict[str, Any]] = []
        for _ in range(_MOST_PAGES):
            reply = self._request("GET", path, query=query)
            page = json_of(reply)
            if not isinstance(page, list):
                raise _not_an_api()
            items += [item for item in page if isinstance(item, dict)]
            if not page or "next" not in reply.links:
                if len(page) >= _PAGE_SIZE:
                    # A full last page stays unchanged when another begins, so it is not kept.
                    self._unchanged.pop(f"{path} {query}", None)
                break
            # Only the link's query is used: behind a proxy its host is not the one we call.
            query = dict(parse_qsl(urlsplit(reply.links["next"]["url"]).query))
        return items

    def _object(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        found = json_of(self._request(method, path, body))
        if not isinstance(found, dict):
            raise _not_an_api()
        return found

    def _request(
        self, method: str, path: str, body: Any = None, query: dict[str, str] | None = None
    ) -> "httpx.Response":
        self.limits.check()
        if method != "GET" and not self.is_gitea:
            self._pause(max(self._next_write - time.monotonic(), 0))
            self._next_write = time.monotonic() + WRITE_GAP_SECONDS
        headers = {"Accept": "application/json", "User-Agent": "agent-medici"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        key = f"{path} {query}" if method == "GET" and path == "/issues" else ""
        if earlier := self._unchanged.get(key):
            headers["If-None-Match"] = earlier.headers["etag"]
        reply = self._send(method, path, json=body, params=query, headers=headers)
        if not (reply.is_success or (earlier and reply.status_code == 304)):
            raise self._failure(reply)
        self.limits.passed(reply)
        if earlier and reply.status_code == 304:
            return earlier
        if key and "etag" in reply.headers:
            if len(self._unchanged) > 100:
                self._unchanged.clear()
            self._unchanged[key] = reply
        return reply

    def _send(self, method: str, path: str, **options: Any) -> "httpx.Response":
        """Follows a repo that was renamed, but never to another host, which would get the token."""
        for _ in range(_MOST_REDIRECTS):
            reply = call("the issue tracker", method, self._base + path, **options)
            if reply.status_code not in (301, 302, 307, 308) or not reply.next_request:
                break
            old, new = reply.url, reply.next_request.url
            if (new.scheme, new.host, new.port) != (old.scheme, old.host, old.port):
                raise ChannelError(
                    f"The issue tracker redirects to {new.scheme}://{one_line(new.host, 100)}, "
                    "another address, where the token is not sent. If the repo is there now, "
                    "correct issues.api_url and issues.repo."
                )
            moved = str(new.copy_with(query=None, fragment=None, userinfo=b""))
            # One issue that was transferred redirects too. The repo's listing has told by then.
            if path.startswith("/issues/") or not _REPO_ADDRESS.search(moved.removesuffix(path)):
                raise Denied(f"{self.repo}{path} has moved. Check issues.repo.", reply.status_code)
            self._base, self._has_moved = moved.removesuffix(path), True
        return reply

    def _failure(self, reply: "httpx.Response") -> ChannelError:
        status, answer = reply.status_code, json_of(reply)
        said = scrub(answer.get("message", "") if isinstance(answer, dict) else "", [self._token])
        if limited := self.limits.refused(reply, said):
            return limited
        problem = f"The issue tracker answered HTTP {status}{f' ({said})' if said else ''}."
        if status == 401:
            return ChannelError(f"{problem} {_TOKEN_ADVICE}.")
        if status in (403, 404, 410):
            return Denied(f"{problem} {_TOKEN_ADVICE}, and check issues.repo.", status)
        if status in (400, 413, 422):
            return Rejected(problem)
        return ChannelError(f"{problem} Check issues.api_url and issues.repo, or retry later.")


def _not_an_api() -> ChannelError:
    return ChannelError("issues.api_url is not an issues API. On Gitea, it ends in /api/v1.")


def _issue(item: dict[str, Any]) -> Issue:
    try:
        return Issue(
            number=int(item["number"]),
            title=str(item.get("title") or ""),
            body=str(item.get("body") or ""),
            author=str((item.get("user") or {}).get("login", "")),
            labels=tuple(str(label["name"]) for label in item.get("labels") or ()),
            comments=int(item.get("comments", 1)),
            created=str(item.get("created_at") or ""),
            updated=str(item.get("updated_at") or ""),
            url=str(item.get("html_url") or f"#{item['number']}"),
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise _not_an_api() from None

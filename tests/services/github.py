"""A stand-in for GitHub's issues API, written from its documentation."""

import hashlib
import itertools
import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from tests.services.loopback import Loopback

REPO = "team/kb"
TOKENS = {"member-token": "member", "outsider-token": "outsider", "triage-token": "triager"}


class GitHub(Loopback):
    def __init__(self):
        self.issues = {}
        self.comments = {}
        self.unchanged = 0
        self.lose_next_answer = False
        self.new_name = ""
        """Once set, the repo answers under its number, and its old name redirects there."""
        self._clock = itertools.count()
        super().__init__()

    def config(self, token="member-token"):
        return {"api_url": self.url, "repo": REPO, "token": token}

    def _now(self):
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(self._clock))
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    def file(self, title, body, labels=("feedback",), author="member", **more):
        with self.lock:
            number = len(self.issues) + 1
            self.comments[number] = []
            self.issues[number] = more | {
                "number": number,
                "title": title,
                "body": json.dumps(body) if isinstance(body, dict) else body,
                "state": "open",
                "user": {"login": author},
                "labels": [{"name": name} for name in labels if author == "member"],
                "comments": 0,
                "created_at": self._now(),
                "updated_at": self._now(),
                "html_url": f"{self.url}/{REPO}/issues/{number}",
            }
            return self.issues[number]

    def edit(self, number, **changes):
        with self.lock:
            self.issues[number] |= changes | {"updated_at": self._now()}

    def labels(self, number):
        return [label["name"] for label in self.issues[number]["labels"]]

    def answer(self, request):
        user = TOKENS.get(request.headers.get("authorization", "").removeprefix("Bearer "))
        if user is None:
            return 401, {"message": "Bad credentials"}
        body, path = request.body, request.path.removeprefix(f"/repos/{REPO}")
        if self.new_name and path != request.path:
            moved = {"location": f"{self.url}/repositories/1{path}?{urlencode(request.query)}"}
            return 301 if request.method == "GET" else 307, {"message": "Moved Permanently"}, moved
        match request.method, path.removeprefix("/repositories/1").split("/")[1:]:
            case "GET", []:
                rights = {"push": user == "member", "triage": user != "outsider"}
                return 200, {"full_name": self.new_name or REPO, "permissions": rights}
            case "GET", ["collaborators", _, "permission"] if user != "member":
                return 403, {"message": "Must have push access to view collaborator permission."}
            case "GET", ["collaborators", login, "permission"]:
                if login.endswith("%5Bbot%5D"):
                    return 404, {"message": "Not Found"}
                return 200, {"permission": "write" if login == "member" else "read"}
            case "GET", ["issues"]:
                since = request.query.get("since", "")
                listed = [i for i in self.issues.values() if i["state"] == "open"]
                return self._page(request, [i for i in listed if i["updated_at"] >= since])
            case "POST", ["issues"]:
                labels = body["labels"]
                if len(body["body"]) > 65536 or any(len(name) > 50 for name in labels):
                    return 422, {"message": "Validation Failed"}
                issue = self.file(body["title"], body["body"], labels, user)
                lost, self.lose_next_answer = self.lose_next_answer, False
                return None if lost else 201, issue
            case "GET", ["issues", number, "comments"]:
                return self._page(request, [{"body": text} for text in self.comments[int(number)]])
            case "POST", ["issues", number, "comments"]:
                self.comments[int(number)].append(body["body"])
                self.edit(int(number), comments=len(self.comments[int(number)]))
                return 201, {}
            case "PATCH", ["issues", number]:
                labels = [{"name": name} for name in body["labels"]]
                self.edit(int(number), state=body["state"], labels=labels)
                return 200, self.issues[int(number)]
        return 404, {"message": "Not Found"}

    def _page(self, request, items):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        headers = {"etag": f'"{hashlib.sha256(json.dumps(shown).encode()).hexdigest()}"'}
        if request.headers.get("if-none-match") == headers["etag"]:
            self.unchanged += 1
            return 304, "", headers
        if len(items) > page * size:
            query = urlencode(request.query | {"page": page + 1})
            headers["link"] = f'<{self.url}/repositories/1/issues?{query}>; rel="next"'
        return 200, shown, headers

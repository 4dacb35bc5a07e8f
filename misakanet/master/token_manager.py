"""Access tokens: short-lived, revocable, and stored only as hashes.

Every check reads the file, so what the CLI issues or revokes holds at once in a running hub.
"""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from misakanet.config import Config
from misakanet.config.private_files import OWNER_ONLY, changing
from misakanet.config.secret_store import SHARED_SECRET, get_secret
from misakanet.errors import Forbidden, InvalidInput, MisakaError, NotFound
from misakanet.files import write_json
from misakanet.hub.token_file import live_entries, token_file
from misakanet.master.auth.audit import AuditLog, timestamp
from misakanet.model import limits
from misakanet.model.text import one_line

MASTER, AGENT = "master", "agent"
TOKEN, LINK, SESSION = "token", "link", "session"
PREFIX = "msk_"
LINK_HOURS = 1.0
MAX_HOURS = 24 * 366


class Unauthorized(MisakaError):
    """The caller did not prove who they are."""


@dataclass(frozen=True)
class Grant:
    """What one token allows. It never holds the token."""

    id: str
    role: str
    name: str
    kind: str
    """`token`, a one-time login `link`, or the browser `session` that a link became."""
    created: float
    expires: float

    @property
    def is_master(self) -> bool:
        return self.role == MASTER

    @property
    def actor(self) -> str:
        """How the audit log names the holder."""
        return f"{self.role}:{self.name}#{self.id}"

    def require_master(self) -> None:
        if not self.is_master:
            raise Forbidden(
                "An agent's token can only read and contribute. "
                "Use a master token, from `misaka hub token issue`."
            )

    def acting_as(self, name: str | None) -> str:
        """The name to write under. An agent has only its own; a master may give any."""
        if not name or name == self.name:
            return self.name
        if not self.is_master:
            raise Forbidden(f"This token acts only as {self.name}. Use that name, or leave it out.")
        return checked_name(name)

    def to_json(self) -> dict[str, Any]:
        times = {"created": timestamp(self.created), "expires": timestamp(self.expires)}
        return asdict(self) | times


def checked_name(name: str) -> str:
    if not name or name != one_line(name, limits.LABEL_CHARS):
        raise InvalidInput(
            f"A name is one line of 1 to {limits.LABEL_CHARS} printable characters. Choose another."
        )
    return name


class TokenManager:
    def __init__(self, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.path = token_file()
        self.audit = AuditLog(config, clock)
        self._config = config
        self._clock = clock

    def issue(
        self,
        role: str = MASTER,
        name: str = MASTER,
        *,
        by: str,
        hours: float | None = None,
        kind: str = TOKEN,
    ) -> tuple[str, Grant]:
        """A new token and its grant. This is the only time that the token can be read."""
        if hours is None:
            hours = LINK_HOURS if kind == LINK else self._config.number("master.token_ttl_hours")
        if not 0 < hours <= MAX_HOURS:
            raise InvalidInput(f"A token lasts above 0 and at most {MAX_HOURS} hours. Change that.")
        token, now = PREFIX + secrets.token_hex(32), self._clock()
        grant = Grant(secrets.token_hex(4), role, checked_name(name), kind, now, now + hours * 3600)
        with self._editing() as grants:
            grants[_hash(token)] = grant
        self.audit.record("token.issue", by, id=grant.id, role=role, name=name, kind=kind)
        return token, grant

    def check_secret(self, secret: str) -> None:
        """Raises Unauthorized unless this is the shared secret."""
        shared = get_secret(SHARED_SECRET, self._config)
        if not shared:
            raise Unauthorized(
                "This hub has no shared secret. On its machine, run `misaka hub token issue`, "
                f"or set one with `misaka hub secret set {SHARED_SECRET}`."
            )
        if not hmac.compare_digest(_hash(secret), _hash(shared)):
            raise Unauthorized("That is not the shared secret. Check it and try again.")

    def verify(self, token: str) -> Grant | None:
        """The grant of a live token. A login link is good only for `redeem`."""
        grant = self._live().get(_hash(token))
        return grant if grant and grant.kind != LINK else None

    def redeem(self, code: str) -> tuple[str, Grant] | None:
        """Spend a login link's code for a browser session."""
        key = _hash(code)
        link = self._live().get(key)
        if link is None or link.kind != LINK:
            return None
        with self._editing() as grants:
            if grants.pop(key, None) is None:
                return None
        return self.issue(link.role, link.name, by=link.actor, kind=SESSION)

    def active(self) -> list[Grant]:
        return list(self._live().values())

    def revoke(self, ref: str, *, by: str) -> Grant:
        """Revoke one token, given by its id or in full."""
        with self._editing() as grants:
            keys = [key for key, grant in grants.items() if ref == grant.id or key == _hash(ref)]
            if not keys:
                raise NotFound("No live token goes by that. See `misaka hub token list`.")
            grant = grants.pop(keys[0])
        self.audit.record("token.revoke", by, id=grant.id, name=grant.name)
        return grant

    def revoke_all(self, *, by: str, agent: str | None = None) -> int:
        """Revoke every token, link and session, or those of one agent. Returns how many."""
        with self._editing() as grants:
            keys = [
                k for k, g in grants.items() if agent is None or (g.role, g.name) == (AGENT, agent)
            ]
            for key in keys:
                del grants[key]
        self.audit.record("token.revoke_all", by, count=len(keys), agent=agent or "*")
        return len(keys)

    def _live(self) -> dict[str, Grant]:
        entries = live_entries(self.path, self._clock())
        return {key: Grant(**fields) for key, fields in entries.items()}

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Grant]]:
        with changing(self.path):
            grants = self._live()
            yield grants
            write_json(self.path, {key: asdict(g) for key, g in grants.items()}, OWNER_ONLY)


def _hash(token: str) -> str:
    # Tokens are 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()

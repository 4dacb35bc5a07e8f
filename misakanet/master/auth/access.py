"""Turns what a caller presents into a grant, and limits guessing."""

from collections.abc import Callable

from misakanet.config import Config
from misakanet.master.auth.throttle import Throttle
from misakanet.master.token_manager import TOKEN, Grant, TokenManager, Unauthorized

WRONG_SECRETS = 5
WRONG_TOKENS = 20


class Access:
    def __init__(self, config: Callable[[], Config]) -> None:
        self._config = config
        self._secrets = Throttle(WRONG_SECRETS)
        self._guesses = Throttle(WRONG_TOKENS)

    @property
    def tokens(self) -> TokenManager:
        """It is made anew each time, so that a reloaded config applies at once."""
        return TokenManager(self._config())

    def by_token(self, token: str, client: str) -> Grant:
        """A live token always passes: clients behind one proxy must not lock each other out."""
        if not token:
            raise Unauthorized(
                "This needs `Authorization: Bearer TOKEN`. Get one with `misaka hub token issue`."
            )
        if grant := self.tokens.verify(token):
            return grant
        self._wrong("token", token, client)
        raise Unauthorized(
            "The token is unknown, expired or revoked. Get one with `misaka hub token issue`."
        )

    def by_link(self, code: str, client: str) -> tuple[str, Grant]:
        if session := self.tokens.redeem(code):
            return session
        self._wrong("link", code, client)
        raise Unauthorized("This link was used or has expired. `misaka hub login` prints another.")

    def by_secret(
        self, secret: str, client: str, role: str, name: str, kind: str = TOKEN
    ) -> tuple[str, Grant]:
        """A secret can be guessed, so a client past the limit waits even if it is now right."""
        tokens = self.tokens
        with self._secrets.lock:
            self._secrets.check(client)
            try:
                tokens.check_secret(secret)
            except Unauthorized:
                self._secrets.fail(client)
                tokens.audit.record("login.failed", client, method="secret")
                raise
        return tokens.issue(role, name, by=f"secret@{client}", kind=kind)

    def _wrong(self, method: str, guess: str, client: str) -> None:
        # A repeated stale token counts once, since a forgotten client sends it and not a guesser.
        with self._guesses.lock:
            self._guesses.check(client)
            new = self._guesses.fail(client, f"{method}:{guess}")
        if new:
            self.tokens.audit.record("login.failed", client, method=method)

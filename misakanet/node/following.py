"""Follow other stores, list them all, and refresh them together."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.config.folders import followed_dir
from misakanet.errors import InvalidInput, MisakaError, NotFound
from misakanet.model import layout
from misakanet.model.text import digest, one_line
from misakanet.node import location
from misakanet.node.reading import Reading
from misakanet.node.registry import PRIVATE, TEAM, changing_registry, read_registry

_NAME = re.compile(r"\w[\w.-]{0,59}")


class Store(NamedTuple):
    name: str
    kind: str
    """`team`, `private` or `followed`."""
    path: str
    remote: str | None
    lessons: int
    problem: str = ""

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Following(Reading):
    def stores(self) -> list[Store]:
        """Every store that a search asks. Uses no network."""
        return [store._described() for store in (self, *self._others())]

    def follow(self, url: str, name: str | None = None) -> Store:
        """Read another store's lessons too, and never write to it. Safe to repeat.

        `url` may be a path. A folder that is no git repo is read where it is.
        """
        from misakanet.node.clone import setup

        url, shown = setup.checked_url(url), setup.shown_url(url)
        followed = read_registry().followed
        known = next((n for n, each in followed.items() if setup.is_same(each["url"], shown)), None)
        name = name or known or setup.name_in(url)
        if (
            not _NAME.fullmatch(name)
            or name in (TEAM, PRIVATE)
            or name in followed.keys() - {known}
        ):
            raise InvalidInput(
                f"The name {one_line(name, 80)!r} is taken, or is not one word. "
                "Choose another with --name."
            )
        for own in (self, self.in_store(PRIVATE)):
            if any(setup.is_same(url, each) for each in (str(own.root), setup.url_of(own.root))):
                raise InvalidInput(f"That is your {own.store} store, which is searched already.")
        root = Path(url)
        if not setup.is_plain_folder(url):
            root = location.absolute(followed_dir() / digest(shown))
            setup.mirror(root, url, self.config.number("sync.timeout_seconds"))
        elif not (root / layout.LESSONS).is_dir():
            raise InvalidInput(f"{url} is no git repo, and has no lessons/. Check the path.")
        with changing_registry() as registry:
            registry.followed.pop(known or name, None)
            registry.followed[name] = {"url": shown, "path": str(root)}
        store = self.in_store(name)
        store._warm()
        return store._described()

    def unfollow(self, name: str) -> None:
        """Stop reading a store, and delete our copy of it. Votes on its lessons are kept."""
        from misakanet.files import remove

        if name not in read_registry().followed:
            raise NotFound(f"You follow no store {one_line(name, 80)!r}. See `misaka stores`.")
        store = self.in_store(name)
        with changing_registry() as registry:
            registry.followed.pop(name, None)
        remove(store.cache_dir)
        if location.is_mirror(store.root):
            remove(store.root)

    def _described(self) -> Store:
        from misakanet.node.clone import setup

        kind = "followed" if self._is_followed else self.store
        followed = read_registry().followed.get(self.store) if self._is_followed else None
        try:
            remote = followed["url"] if followed else setup.shown_url(setup.url_of(self.root))
            return Store(self.store, kind, str(self.root), remote or None, len(self.lessons()))
        except (MisakaError, OSError) as error:
            return Store(self.store, kind, str(self.root), None, 0, str(error))

    def _refresh_followed(self) -> None:
        from misakanet.node.clone import setup

        if location.is_mirror(self.root):
            url = read_registry().followed.get(self.store, {}).get("url", "")
            setup.mirror(
                self.root,
                setup.url_of(self.root) or url,
                self.config.number("sync.timeout_seconds"),
            )
        self._warm(thorough=True)

"""`init` and `join`."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from misakanet.config.folders import clones_dir, default_store, private_store
from misakanet.errors import InvalidInput, MisakaError
from misakanet.files import is_temporary, remove, rename, temporary_name
from misakanet.model import layout
from misakanet.model.slug import slugify
from misakanet.model.text import digest, one_line
from misakanet.node import location
from misakanet.node.clone.publisher import Publisher
from misakanet.node.location import PathLike
from misakanet.node.registry import read_registry
from misakanet.storage.git.branches import USUAL_NAMES, chosen_branch, knowledge_branch, remote_name
from misakanet.storage.git.dead_locks import configure, run_locking
from misakanet.storage.git.index_page import cache_lines
from misakanet.storage.git.locks import clone_lock
from misakanet.storage.git.messages import without_credentials
from misakanet.storage.git.projects import normalised_url
from misakanet.storage.git.repo import GitError, Repo, is_clone
from misakanet.sync.faults import RemoteFault
from misakanet.sync.mirror import refresh
from misakanet.sync.remote import Remote
from misakanet.sync.replicate import WRITE_PATIENCE


def folder_to_init(path: PathLike | None, attaching: bool) -> Path:
    """Without a path: the current folder if it is fit for it, and otherwise the local store."""
    if named := location.named_repo(path):
        return named
    last, here = location.last_repo(), Path.cwd()
    store = last if last and last.is_dir() else location.absolute(default_store())
    if (here / layout.LESSONS).is_dir():
        return here
    if attaching and is_clone(store) and not remote_name(Repo(store)):
        return store
    is_empty = all(name == ".git" or is_temporary(name) for name in os.listdir(here))
    return here if is_empty and here != Path.home() else store


def folder_to_join(url: str) -> Path:
    url = checked_url(url)
    name = name_in(url)
    folder = clones_dir() / name
    if folder.exists() and url_of(folder) not in ("", url):
        return clones_dir() / f"{name}-{digest(url, length=6)}"
    return folder


def name_in(url: str) -> str:
    return slugify(re.split(r"[/\\:]", url.rstrip("/"))[-1].removesuffix(".git"))


def shown_url(url: str) -> str:
    return url and without_credentials(checked_url(url))


def is_same(one: str, other: str) -> bool:
    """Whether two URLs name one repo, over whichever protocol."""
    return bool(one and other) and normalised_url(one) == normalised_url(other)


def is_plain_folder(url: str) -> bool:
    return os.path.isdir(url) and not is_clone(Path(url)) and not Path(url, "refs").is_dir()


def require_apart(root: Path, url: str | None) -> None:
    """Private lessons must never share a remote with any others."""
    private, registry = location.absolute(private_store()), read_registry()
    if location.is_mirror(root):
        raise InvalidInput("That is our copy of a followed store. Run `misaka join URL` instead.")
    others = (
        [private] if root != private else map(Path, (*registry.chosen, location.last_repo() or ""))
    )
    taken = [
        place
        for each in others
        if each != root and each.is_absolute()
        for place in (str(each), url_of(each))
    ]
    taken += [each["url"] for each in registry.followed.values()] if root == private else []
    if url and any(is_same(checked_url(url), each) for each in taken):
        raise InvalidInput(
            "The private store and another one would share that remote, and so would their "
            "lessons. Give the private store a repo of its own."
        )


def mirror(root: Path, url: str, timeout: float) -> None:
    """Make or refresh our copy of a followed store. One that git cannot read is made again."""
    if is_clone(root) and Repo(root).resolve("HEAD^{tree}") and url_of(root) == url:
        with suppress(GitError):
            return refresh(Repo(root), timeout)
    aside = root.with_name(temporary_name())
    try:
        _make_folder(aside)
        publisher = Publisher(aside, "reader", timeout, None, own_name=False)
        publisher.make_repo(url=url)
        _attach(publisher.repo, url, replace=False)
        _take_default_branch(publisher)
        refresh(publisher.repo, timeout)
        remove(root)
        rename(aside, root)
    except RemoteFault as fault:
        raise MisakaError(
            f"Cannot read {one_line(shown_url(url))}: {fault}. Check the URL."
        ) from None
    finally:
        remove(aside)


def is_new(root: Path) -> bool:
    """Whether no node has yet written or synced in this folder."""
    return not (is_clone(root) and Repo(root).private.exists())


def init(
    root: Path,
    new_publisher: Callable[[], Publisher],
    url: str | None,
    replace: bool,
    issue_form: bool,
) -> Publisher:
    url = checked_url(url) if url else ""
    _make_folder(root)
    publisher = new_publisher()
    publisher.make_repo(url=url)
    if url:
        _attach(publisher.repo, url, replace)
    _pull_first(publisher)
    form = {}
    if issue_form:
        from misakanet.sync.issues.form import FORM

        form = {layout.ISSUE_FORM: FORM}
    with publisher.writing():
        publisher.found(form)
    publisher.replicate(tidy=True)
    _prepare_for_writes(publisher.repo)
    return publisher


def join(root: Path, new_publisher: Callable[[], Publisher], url: str) -> Publisher:
    url = checked_url(url)
    existed, cloned = root.exists(), is_clone(root)
    if existed and not (cloned and url_of(root) in ("", url)) and _has_files(root):
        raise InvalidInput(
            f"{root} already holds something else. Choose another folder, or share what is "
            "there with `misaka init PATH --remote URL`."
        )
    _make_folder(root)
    publisher = new_publisher()
    publisher.make_repo(url=url)
    _attach(publisher.repo, url, replace=False)
    if (fault := _pull_first(publisher)) and not cloned:
        remove(root / ".git" if existed else root)
        raise MisakaError(
            f"Cannot join {one_line(without_credentials(url))}: {fault}. Check the URL."
        )
    if not fault and not knowledge_branch(publisher.repo).tip:
        with publisher.writing():
            publisher.found()
    publisher.replicate(tidy=True)
    _prepare_for_writes(publisher.repo)
    return publisher


def _prepare_for_writes(repo: Repo) -> None:
    """A person waits for a set-up once, but an agent waits for each write."""
    with suppress(GitError, OSError, sqlite3.Error):  # The first write then does it.
        if tip := knowledge_branch(repo).tip:
            cache_lines(repo, tip)


def _pull_first(publisher: Publisher) -> str:
    """Give a repo with no commit the remote's branch and history. Returns why that failed."""
    repo, branch = publisher.repo, knowledge_branch(publisher.repo)
    if branch.tip or not publisher.has_remote:
        return ""
    try:
        name = _take_default_branch(publisher)
    except RemoteFault as fault:
        return str(fault)
    publisher.replicate(send=False)
    # Files in the way are no failure: they are committed next, and then merged.
    reached = Remote(repo, name, publisher.timeout).known().tip
    return "" if reached else publisher.exchange.not_pulled


def _take_default_branch(publisher: Publisher) -> str:
    """Name a new repo's branch as the remote does."""
    repo, ours = publisher.repo, knowledge_branch(publisher.repo).name
    name = Remote(repo, ours, publisher.timeout).default_branch() or ours
    if chosen_branch(repo) not in ("", *USUAL_NAMES):
        name = chosen_branch(repo)
    with clone_lock(repo, "write", WRITE_PATIENCE):
        if not knowledge_branch(repo).tip:
            point = ("symbolic-ref", "HEAD", f"refs/heads/{name}")
            repo.checked(run_locking(repo, "write", {repo.git_dir: ["HEAD.lock"]}, *point))
            configure(repo, "write", "misaka.branch", name)
    return name


def _attach(repo: Repo, url: str, replace: bool) -> None:
    name = remote_name(repo) or "origin"
    present = repo.settings.get(f"remote.{name}.url", url)
    if not replace and checked_url(present) != url:
        raise InvalidInput(
            f"{repo.root} already shares through {without_credentials(present)}. "
            "To move it, add --replace-remote."
        )
    with clone_lock(repo, "sync", WRITE_PATIENCE):
        # The URL goes last, so that repeating a killed command does the rest again.
        if checked_url(present) != url:  # What the old remote held says nothing about the new one.
            tracking = f"refs/remotes/{name}/"
            stale = repo.run("for-each-ref", "--format=delete %(refname)", tracking)
            locks = {
                repo.common_dir: [f"{tracking}**/*.lock", "packed-refs.lock", "packed-refs.new"]
            }
            command = ("update-ref", "--no-deref", "--stdin")
            repo.checked(run_locking(repo, "sync", locks, *command, input=stale and f"{stale}\n"))
        if f"remote.{name}.fetch" not in repo.settings:
            configure(repo, "sync", f"remote.{name}.fetch", f"+refs/heads/*:refs/remotes/{name}/*")
        configure(repo, "sync", f"remote.{name}.url", url)


def checked_url(url: str) -> str:
    url = url.strip()
    if not url or url.startswith("-") or not url.isprintable():
        raise InvalidInput(
            f"{one_line(url, 80)!r} is not a git URL. Use the one that you would clone."
        )
    is_path = ":" not in url.partition("/")[0] or os.path.exists(url)
    return str(location.absolute(url)) if is_path else url


def url_of(root: Path) -> str:
    if not is_clone(root):
        return ""
    repo = Repo(root)
    url = repo.settings.get(f"remote.{remote_name(repo)}.url")
    return checked_url(url) if url else ""


def _has_files(root: Path) -> bool:
    return not root.is_dir() or not all(map(is_temporary, os.listdir(root)))


def _make_folder(root: Path) -> None:
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(
            f"Cannot make the folder {root}: {error.strerror}. Choose another."
        ) from None

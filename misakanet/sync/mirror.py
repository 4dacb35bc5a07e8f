"""Keep a copy of a followed store at its remote's tip. It has no work of its own to merge."""

from misakanet.storage.git import objects
from misakanet.storage.git.branches import knowledge_branch, movable_branch
from misakanet.storage.git.checkout import advance, place_again
from misakanet.storage.git.locks import clone_lock
from misakanet.storage.git.repo import Repo
from misakanet.storage.git.work_tree import differences
from misakanet.sync.remote import Remote
from misakanet.sync.replicate import writing


def refresh(repo: Repo, timeout: float) -> None:
    """It follows a rewritten history too, and reads no inbox."""
    with clone_lock(repo, "sync", 2 * timeout):
        tip = Remote(repo, knowledge_branch(repo).name, timeout).fetch(was_there=True).tip
        with writing(repo):
            branch = movable_branch(repo)
            if branch.tip and (changed := differences(repo).changed):
                place_again(repo, objects.list_tree(repo, branch.tip, *changed[:1000]))
            if tip:
                advance(repo, branch, tip)
    repo.note_sync()

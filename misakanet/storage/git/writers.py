"""Which nodes have written to a repo."""

from misakanet.storage.git.repo import Repo, is_clone


def committing_nodes(repo: Repo) -> set[str]:
    """The names that the commits of the present history carry."""
    if not is_clone(repo.root):
        return set()
    names = repo.attempt("log", "--format=%(trailers:key=Node,valueonly)").out
    return set(filter(None, names.split("\n")))

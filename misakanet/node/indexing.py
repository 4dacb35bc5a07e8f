"""Turn the catalog's lessons into entries of the search index, in jobs that any process can do."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from misakanet.search.index import Entry, entry_of
from misakanet.storage.catalog.queries import Catalog, Known
from misakanet.storage.catalog.refresh import Mapper

_LESSONS_PER_JOB = 100
_CHARS_PER_JOB = 500_000


def entries(catalog: Catalog, paths: Sequence[str], mapper: Mapper) -> Iterator[Entry]:
    for found in mapper(partial(_analysed, catalog.root), _jobs(catalog, paths)):
        yield from found


def _jobs(catalog: Catalog, paths: Sequence[str]) -> Iterator[list[Known]]:
    for start in range(0, len(paths), _LESSONS_PER_JOB):
        job, chars = [], 0
        for known in catalog.known(paths[start : start + _LESSONS_PER_JOB]):
            job.append(known)
            if (chars := chars + known.body_chars) > _CHARS_PER_JOB:
                yield job
                job, chars = [], 0
        if job:
            yield job


def _analysed(root: Path, job: list[Known]) -> list[Entry]:
    # A file that has just vanished is indexed empty, and removed at the next refresh.
    return [entry_of(known.read(root) or known.without_text()) for known in job]

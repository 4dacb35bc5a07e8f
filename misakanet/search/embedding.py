"""The sentence-transformers model, and the passages of a lesson that it reads."""

import os
import threading
import warnings
from functools import cache
from typing import Any

from misakanet.errors import MisakaError, MissingExtra
from misakanet.model.lesson import Lesson
from misakanet.model.sections import CAUSE, FIX, PROBLEM, lines_by_role
from misakanet.model.text import encodable, one_line

PASSAGE_VERSION = "1"
_PASSAGE_CHARS = 500

# A tokenizer fails when two threads use it at once.
_in_use = threading.Lock()


def load_model(name: str) -> Any:
    """The model of this name or in this folder, loaded once for each process."""
    with _in_use:
        return _load(os.path.expanduser(name))


@cache
def _load(name: str) -> Any:
    if not name.strip() or ((os.path.isabs(name) or name[0] == ".") and not os.path.isdir(name)):
        raise MisakaError(
            f"There is no model folder {name!r}. Check the model named in the config."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
    except ImportError:
        raise MissingExtra("Semantic search", "semantic") from None
    logging.disable_progress_bar()
    # The libraries raise a dozen unrelated types for a model that is absent or damaged.
    try:
        try:
            return SentenceTransformer(name, local_files_only=True)
        except Exception:
            if os.path.isdir(name):
                raise
            return SentenceTransformer(name)
    except Exception as error:
        raise MisakaError(
            f"Cannot load the model {name}: {one_line(str(error), 160)} "
            "Check the network, or name a model folder in the config."
        ) from None


def embed(model: Any, texts: list[str]) -> Any:
    """One vector of length 1 for each text."""
    with _in_use:
        return model.encode(
            list(map(encodable, texts)), normalize_embeddings=True, show_progress_bar=False
        )


def passages(lesson: Lesson) -> list[str]:
    """The title alone, then with the problem, then with the cause and the fix.

    They depend on the title and body only, since vectors are cached by rev.
    """
    lines = list(lines_by_role(lesson, with_header=False))
    opening = " ".join(line for _, line in lines)
    problem = " ".join(line for role, line in lines if role == PROBLEM) or opening
    answer = " ".join(line for role, line in lines if role in (CAUSE, FIX))
    texts = ("", problem, answer or opening[_PASSAGE_CHARS:])
    return list(dict.fromkeys(f"{lesson.title}\n{text[:_PASSAGE_CHARS]}".strip() for text in texts))

"""What `uninstall` cannot tell from a file: which empty things were there before `install`.

Removing our entries also removes the objects, files and folders that they leave empty. A receipt
holds the small difference between that result and the user's original.
"""

from dataclasses import asdict, dataclass
from pathlib import Path

from misakanet.agents.install.host_file import HostFile
from misakanet.config import state_dir
from misakanet.files import read_json, write_json
from misakanet.model.text import digest, shared_length


@dataclass(frozen=True)
class Receipt:
    existed: bool = False
    made_folder: int = 0
    """How many of the folders above the file were made. Earlier releases wrote true for one."""
    stripped: str = ""
    """The hash of the text that removing our entries gives."""
    start: int = 0
    end: int = 0
    original: str = ""
    """What stood between `start` and `end` of that text."""

    def restore(self, text: str) -> str | None:
        """The file as it should be left, or None if it should not exist."""
        if digest(text) == self.stripped:
            text = text[: self.start] + self.original + text[self.end :]
            return text if self.existed else None
        return text or None


def receipt_for(file: HostFile, stripped: str) -> Receipt:
    start = shared_length(file.text, stripped)
    tail = shared_length(file.text[start:][::-1], stripped[start:][::-1])
    return Receipt(
        existed=file.exists,
        made_folder=sum(not folder.exists() for folder in file.path.parents),
        stripped=digest(stripped),
        start=start,
        end=len(stripped) - tail,
        original=file.text[start : len(file.text) - tail],
    )


def save_receipt(path: Path, receipt: Receipt) -> None:
    write_json(_place(path), asdict(receipt), 0o600)


def load_receipt(path: Path) -> Receipt:
    blank = asdict(Receipt())
    saved = read_json(_place(path), blank)
    fits = saved.keys() == blank.keys() and all(
        isinstance(saved[key], type(blank[key])) for key in blank
    )
    return Receipt(**saved) if fits else Receipt()


def drop_receipt(path: Path) -> None:
    _place(path).unlink(missing_ok=True)


def _place(path: Path) -> Path:
    return state_dir() / "installs" / f"{digest(str(path))}.json"

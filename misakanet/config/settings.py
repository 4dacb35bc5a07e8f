"""Read and check config.yaml."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from misakanet.config.folders import config_dir
from misakanet.config.keys import CHOICES, DEFAULTS, MAY_BE_ZERO
from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.model.structured import load
from misakanet.model.text import decode, either

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Config:
    """Checked settings, by dotted key. A key that was not set has its default."""

    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    path: Path | None = None
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_mapping(cls, data: Mapping[str, Any], path: Path | None = None) -> "Config":
        """Check nested settings, as config.yaml holds them."""
        where = path or "the config"
        values, warnings = {}, []
        for key, value in _flatten(data, ""):
            if key not in DEFAULTS:
                if any(known.startswith(key + ".") for known in DEFAULTS):
                    raise InvalidInput(
                        f"{where}: {key} must be a section. Indent its keys under it."
                    )
                warnings.append(f"{where}: {key} is not a setting and was ignored")
            elif (value := _expand(value)) != "":
                try:
                    values[key] = _convert(key, value)
                except ValueError as expected:
                    raise InvalidInput(
                        f"{where}: {key} must be {expected}. Correct it or remove the line."
                    ) from None
        return cls(values, path, tuple(warnings))

    def _get(self, key: str) -> Any:
        return self.values.get(key, DEFAULTS[key])

    def text(self, key: str) -> str:
        return str(self._get(key))

    def number(self, key: str) -> float:
        return float(self._get(key))

    def integer(self, key: str) -> int:
        return int(self._get(key))

    def flag(self, key: str) -> bool:
        return bool(self._get(key))

    def items(self, key: str) -> list[Any]:
        return list(self._get(key))


def config_path() -> Path:
    """The config file in force, which need not exist."""
    named = os.environ.get("MISAKA_CONFIG")
    return Path(named).expanduser() if named else config_dir() / "config.yaml"


def load_config(path: str | os.PathLike[str] | None = None) -> Config:
    """Read a config file. Only the default one may be absent."""
    file = Path(path) if path else config_path()
    try:
        with file.open("rb") as stream:
            raw = stream.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        if not path and not os.environ.get("MISAKA_CONFIG") and not os.path.exists(file):
            return Config(path=file)
        raise InvalidInput(
            f"Cannot read the config file {file}: {error.strerror}. Check its path."
        ) from None
    if len(raw) > limits.CONFIG_BYTES:
        raise InvalidInput(f"{file} is over 1 MB. Check that it is the config file.")
    try:
        data = load(decode(raw)) or {}
    except InvalidInput as error:
        raise InvalidInput(f"{file} is not valid YAML: {error}. Correct it and retry.") from None
    if not isinstance(data, dict):
        raise InvalidInput(f"{file} must hold `key: value` settings. See docs/configuration.md.")
    return Config.from_mapping(data, file)


def _flatten(data: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in data.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping) and key not in DEFAULTS:
            yield from _flatten(value, key + ".")
        elif value is not None:
            yield key, value


def _expand(value: Any) -> Any:
    """Replace `${VAR}` and `${VAR:-default}`. After parsing, so a value is never syntax."""
    if isinstance(value, str):
        return _VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2] or "", value)
    if isinstance(value, list):
        return [_expand(item) for item in value]
    if isinstance(value, dict):
        return {key: _expand(item) for key, item in value.items()}
    return value


def _convert(key: str, value: Any) -> Any:
    """Raises ValueError with a description of what the key takes."""
    kind = type(DEFAULTS[key])
    if kind is list:
        if isinstance(value, str):
            return [item for item in re.split(r"[,，\s]+", value) if item]
        return value if isinstance(value, list) else [value]
    if kind is bool:
        if str(value).lower() not in _FLAGS:
            raise ValueError("true or false")
        return _FLAGS[str(value).lower()]
    if key in CHOICES:
        if str(value).strip().lower() not in CHOICES[key]:
            raise ValueError(either(CHOICES[key]))
        return str(value).strip().lower()
    if kind is str:
        if isinstance(value, list | dict):
            raise ValueError("text")
        return str(value).strip()
    top = 65535 if key == "hub.port" else 1_000_000
    bottom = "from 0 to" if key in MAY_BE_ZERO else "above 0, at most"
    expected = ValueError(f"a {'whole ' if kind is int else ''}number {bottom} {top}")
    try:
        number = float(str(value))
    except ValueError:
        raise expected from None
    in_range = 0 <= number <= top and (number > 0 or key in MAY_BE_ZERO)
    if not in_range or (kind is int and not number.is_integer()):
        raise expected
    return kind(number)

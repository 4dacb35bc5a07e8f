"""Secrets by config key: from the config, the environment, the keyring or an owner-only file."""

import os
from dataclasses import replace

from misakanet.config import Config
from misakanet.config.private_files import OWNER_ONLY, changing, private_file
from misakanet.errors import InvalidInput, MisakaError
from misakanet.files import read_json, write_json
from misakanet.model.text import one_line, printable

SHARED_SECRET = "master.shared_secret"
NAMES = (
    SHARED_SECRET,
    "feishu.app_secret",
    "feishu.webhook_url",
    "feishu.webhook_secret",
    "issues.token",
)
_FILE = "secrets.json"
_MAX_CHARS = 4096
_MIN_SHARED_CHARS = 8


def variable_for(name: str) -> str:
    """The environment variable that holds a secret, such as MISAKA_FEISHU_APP_SECRET."""
    return "MISAKA_" + name.upper().replace(".", "_")


def get_secret(name: str, config: Config) -> str:
    """The secret under a config key, or "" if it is set nowhere."""
    return (
        config.text(name)
        or os.environ.get(variable_for(name), "").strip()
        or _from_keyring(name, config)
        or _from_file(name)
    )


def with_secrets(config: Config) -> Config:
    """`config`, with the stored secrets that its channels need filled in."""
    hook = (
        get_secret("feishu.webhook_url", config) or os.environ.get("FEISHU_WEBHOOK_URL", "").strip()
    )
    needed = {
        "feishu.webhook_secret": hook,
        "feishu.app_secret": config.text("feishu.app_id"),
        "issues.token": config.text("issues.repo"),
    }
    found = {key: get_secret(key, config) for key, wanted in needed.items() if wanted}
    return replace(config, values={**config.values, **found, "feishu.webhook_url": hook})


def full_name(name: str) -> str:
    """The config key that `name` means. `shared_secret` and `feishu-app-secret` work too."""
    wanted = name.lower().replace("-", "_")
    for known in NAMES:
        if wanted in (known, known.replace(".", "_"), known.partition(".")[2]):
            return known
    # The name is not repeated: it may be the secret, typed in the wrong place.
    raise InvalidInput(f"That is not the name of a secret. Use one of: {', '.join(NAMES)}.")


def set_secret(name: str, value: str, config: Config, *, keyring: bool = True) -> str:
    """Store a secret, and say where: in the keyring if there is one, else in the file."""
    name, value = full_name(name), value.strip()
    if not value or len(value) > _MAX_CHARS or "\n" in value or printable(value) != value:
        raise InvalidInput(f"A secret is one line of 1 to {_MAX_CHARS} characters. Enter it again.")
    if name == SHARED_SECRET and len(value) < _MIN_SHARED_CHARS:
        raise InvalidInput(
            f"The shared secret needs at least {_MIN_SHARED_CHARS} characters. Choose a longer one."
        )
    in_keyring = keyring and _to_keyring(name, value, config)
    path = private_file(_FILE)
    with changing(path):
        stored: dict[str, str] = read_json(path, {})
        if not in_keyring:
            write_json(path, stored | {name: value}, OWNER_ONLY)
        elif stored.pop(name, None):
            write_json(path, stored, OWNER_ONLY)
    if in_keyring:
        return f"the keyring (service {one_line(_service(config))})"
    _forget_in_keyring(name, config)
    return str(path)


def _from_file(name: str) -> str:
    path = private_file(_FILE)
    stored: dict[str, object] = read_json(path, {})
    value = stored.get(name)
    if not isinstance(value, str):
        return ""
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise MisakaError(f"Other users can read {path}. Run: chmod 600 {path}")
    return value


def _service(config: Config) -> str:
    return config.text("master.keyring_service")


# Each keyring backend fails in its own way (no D-Bus, locked, refused), so any error is caught.


def _from_keyring(name: str, config: Config) -> str:
    import keyring

    try:
        return keyring.get_password(_service(config), name) or ""
    except Exception:
        return ""


def _to_keyring(name: str, value: str, config: Config) -> bool:
    import keyring

    try:
        keyring.set_password(_service(config), name, value)
    except Exception:
        return False
    # The null backend accepts a write and drops it.
    return _from_keyring(name, config) == value


def _forget_in_keyring(name: str, config: Config) -> None:
    """An older copy in the keyring would win over the file."""
    import keyring

    if _from_keyring(name, config):
        try:
            keyring.delete_password(_service(config), name)
        except Exception:
            raise MisakaError(
                f"The keyring holds an older {name} and would not drop it. Remove it there."
            ) from None

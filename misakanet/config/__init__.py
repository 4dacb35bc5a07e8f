"""Per-user settings and folders. Nothing here is read from the shared repo."""

from typing import TYPE_CHECKING

from misakanet.lazy import lazy_names

__all__ = ["Config", "cache_dir", "config_dir", "config_path", "load_config", "state_dir"]

if TYPE_CHECKING:
    from misakanet.config.folders import cache_dir, config_dir, state_dir
    from misakanet.config.settings import Config, config_path, load_config
else:
    __getattr__ = lazy_names(
        __name__,
        dict.fromkeys(("cache_dir", "config_dir", "state_dir"), "misakanet.config.folders")
        | dict.fromkeys(("Config", "config_path", "load_config"), "misakanet.config.settings"),
    )

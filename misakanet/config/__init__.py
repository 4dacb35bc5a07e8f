"""Per-user settings and folders. Nothing here is read from the shared repo."""

from misakanet.config.folders import cache_dir, config_dir, state_dir
from misakanet.config.settings import Config, config_path, load_config

__all__ = ["Config", "cache_dir", "config_dir", "config_path", "load_config", "state_dir"]

"""Where people reach the hub's pages. Cards link to them, and the web server serves them."""

from urllib.parse import quote

from misakanet.config import Config

PAGES = "/ui"


def public_url(config: Config) -> str:
    return config.text("hub.public_url").rstrip("/")


def case_page(config: Config, case_id: str) -> str:
    """Empty for a hub with no public address."""
    base = public_url(config)
    return f"{base}{PAGES}/cases/{quote(case_id, safe='')}" if base else ""


def lesson_page(config: Config, lesson_id: str) -> str:
    base = public_url(config)
    return f"{base}{PAGES}/show/{quote(lesson_id, safe='')}" if base else ""


def overview_page(config: Config) -> str:
    base = public_url(config)
    return f"{base}{PAGES}" if base else ""

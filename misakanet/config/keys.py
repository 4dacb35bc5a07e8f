"""Every config key, with its default. A key's type is that of its default."""

from typing import Any

DEFAULTS: dict[str, Any] = {
    "node.name": "",
    "node.shared_name": False,
    "sync.interval_minutes": 30.0,
    "sync.retry_attempts": 3,
    "sync.retry_delay_seconds": 5.0,
    "sync.timeout_seconds": 30.0,
    "search.model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "search.semantic": False,
    "fixes.record": True,
    "fixes.share": "ask",
    "fixes.projects": [],
    "stats.share": True,
    "gaps.share": False,
    "arbitration.strategy": "manual",
    "storage.graph.persist_path": "",
    "hub.name": "hermes-hub",
    "hub.host": "127.0.0.1",
    "hub.port": 8081,
    "hub.public_url": "",
    "hub.language": "zh",
    "hub.lease": True,
    "hub.lease_seconds": 180.0,
    "hub.wait_seconds": 5.0,
    "hub.poll_seconds": 15.0,
    "hub.scan_minutes": 10.0,
    "hub.announce_lessons": False,
    "hub.announce_flags": 2,
    "weekly_digest.channels": [],
    "weekly_digest.day": "friday",
    "weekly_digest.hour": 17,
    "feishu.app_id": "",
    "feishu.app_secret": "",
    "feishu.domain": "https://open.feishu.cn",
    "feishu.chat_id": "",
    "feishu.arbiters": [],
    "feishu.digest_over": 5,
    "feishu.webhook_url": "",
    "feishu.webhook_secret": "",
    "notifiers": [],
    "issues.api_url": "https://api.github.com",
    "issues.repo": "",
    "issues.token": "",
    "issues.poll_seconds": 60.0,
    "issues.allow_outsiders": False,
    "master.token_ttl_hours": 24.0,
    "master.audit_log_days": 30.0,
    "master.keyring_service": "hermes-hub",
    "master.shared_secret": "",
    "a2a.server.enabled": True,
}

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CHOICES = {"fixes.share": ("ask", "auto", "never"), "weekly_digest.day": WEEKDAYS}

# Numbers must be above zero, except these.
MAY_BE_ZERO = frozenset(
    (
        "hub.port",
        "hub.announce_flags",
        "sync.retry_attempts",
        "sync.retry_delay_seconds",
        "weekly_digest.hour",
    )
)

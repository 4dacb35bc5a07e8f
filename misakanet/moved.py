"""Keep the module paths of earlier releases importable.

`misakanet/__init__.py` loads this file only after an import has failed, so it costs nothing else.
"""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "agents.checks": "agents.install.checks",
    "agents.failures.commands": "failures.commands",
    "agents.failures.follow_up": "agents.hook.follow_up",
    "agents.failures.gaps": "node.gaps",
    "agents.failures.host_events": "agents.hook.events",
    "agents.failures.lookup": "agents.hook.lookup",
    "agents.failures.memory": "storage.memory.database",
    "agents.failures.runner": "agents.runner",
    "agents.hook.gaps": "node.gaps",
    "agents.hook.memory": "storage.memory.database",
    "agents.hosts.catalog": "agents.install.parts",
    "agents.hosts.hooks": "agents.install.hooks",
    "agents.hosts.host_file": "agents.install.host_file",
    "agents.hosts.json_edit": "agents.install.json_edit",
    "agents.hosts.launcher": "agents.install.launcher",
    "agents.hosts.paragraphs": "agents.install.paragraphs",
    "agents.hosts.receipts": "agents.install.receipts",
    "agents.hosts.rules": "agents.install.rules",
    "agents.hosts.servers": "agents.install.servers",
    "agents.hosts.toml_edit": "agents.install.toml_edit",
    "agents.mcp_drain": "agents.mcp.stdio",
    "agents.mcp_server": "agents.mcp.server",
    "agents.mcp_stdio": "agents.mcp.stdio",
    "agents.session_start": "agents.hook.session_start",
    "agents.tools.guide": "agents.mcp.guide",
    "agents.tools.reading": "agents.mcp.read_tools",
    "agents.tools.results": "agents.mcp.results",
    "agents.tools.writing": "agents.mcp.write_tools",
    "hub.announcer": "hub.notify.announcer",
    "hub.board": "hub.notify.case_snapshot",
    "hub.cards": "hub.notify.cards",
    "hub.changes": "hub.change_tracker",
    "hub.channels": "hub.notify.channels",
    "hub.checks": "hub.notify.checks",
    "hub.courier": "hub.notify.sender",
    "hub.desk": "hub.chat.event_handler",
    "hub.feedback_queue": "sync.issues.queue",
    "hub.feishu_events": "sync.feishu_events",
    "hub.inbox": "hub.chat.request_queue",
    "hub.outbox": "hub.notify.outbox",
    "hub.replies": "hub.chat.commands",
    "hub.reports": "node.feedback",
    "master.access": "master.auth.access",
    "master.audit": "master.auth.audit",
    "master.caller": "master.auth.caller",
    "master.failures": "master.error_responses",
    "master.gate": "master.middleware",
    "master.secret_store": "config.secret_store",
    "master.throttle": "master.auth.throttle",
    "master.web.wording": "hub.words",
    "model.redact": "redaction.redact",
    "model.secret_labels": "redaction.labels",
    "model.secret_logins": "redaction.logins",
    "model.secret_shapes": "redaction.shapes",
    "model.secret_values": "redaction.values",
    "model.setting": "model.applies",
    "node.adding": "node.plans.adding",
    "node.agent_rule": "node.plans.agent_rule",
    "node.change": "node.plans.change",
    "node.comparing": "node.views.comparing",
    "node.drafts": "node.input_checks",
    "node.graph_editing": "node.graph",
    "node.health": "node.clone.health",
    "node.history": "node.views.history",
    "node.importing": "node.plans.importing",
    "node.neighbours": "node.plans.neighbours",
    "node.publisher": "node.clone.publisher",
    "node.reports": "node.feedback",
    "node.retiring": "node.plans.editing",
    "node.scanning": "node.plans.scanning",
    "node.setup": "node.clone.setup",
    "node.upkeep": "node.syncing",
    "node.voting": "node.plans.voting",
    "node.watching": "node.clone.watching",
    "orchestrator.directory": "orchestrator.event_targets",
    "orchestrator.docket": "orchestrator.case_ids",
    "search.excerpt": "failures.excerpt",
    "search.sections": "model.sections",
    "storage.branches": "storage.git.branches",
    "storage.cache_db": "storage.catalog.database",
    "storage.checkout": "storage.git.checkout",
    "storage.commits": "storage.git.commits",
    "storage.event_log": "storage.event_files",
    "storage.files": "files",
    "storage.fold_cache": "storage.catalog.refold",
    "storage.gate": "storage.git.gate",
    "storage.intake": "storage.catalog.refresh",
    "storage.leftovers": "storage.git.dead_locks",
    "storage.library": "storage.lesson_files",
    "storage.listing": "storage.git.index_page",
    "storage.locks": "storage.git.locks",
    "storage.lookup": "storage.catalog.lookup",
    "storage.moves": "storage.git.hand_moves",
    "storage.objects": "storage.git.objects",
    "storage.pending": "storage.git.pending",
    "storage.placing": "storage.git.file_placement",
    "storage.private": "config.private_files",
    "storage.repo": "storage.git.repo",
    "storage.scanner": "storage.catalog.folder_scan",
    "storage.shield": "storage.git.obstructions",
    "storage.state_db": "storage.sqlite",
    "sync.issues_form": "sync.issues.form",
    "sync.issues_report": "sync.issues.report",
    "sync.library_merge": "sync.lesson_tree_merge",
}
"""Each old module, and the one that does its job now."""


class _Alias(Loader):
    def __init__(self, target: str) -> None:
        self._target = target

    def exec_module(self, module: ModuleType) -> None:
        # An import returns what `sys.modules` holds afterwards, so both names give one module.
        sys.modules[module.__name__] = import_module(f"misakanet.{self._target}")


def old_module_spec(name: str) -> ModuleSpec | None:
    old = name.removeprefix("misakanet.")
    if old in MOVED:
        return ModuleSpec(name, _Alias(MOVED[old]))
    if any(each.startswith(f"{old}.") for each in MOVED):
        return ModuleSpec(name, None, is_package=True)
    return None

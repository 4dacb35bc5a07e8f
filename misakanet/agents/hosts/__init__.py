"""The agent hosts. To add one, write a file that defines its `HOST`, and list it here."""

from misakanet.agents.hosts import claude, codex, copilot, cursor, gemini, hermes, opencode, qwen
from misakanet.agents.hosts.host import Host

HOSTS: dict[str, Host] = {
    each.HOST.name: each.HOST
    for each in (claude, codex, cursor, opencode, copilot, gemini, qwen, hermes)
}

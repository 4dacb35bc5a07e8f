"""The agent hosts. To add one, write a file that defines its `HOST`, and list it here."""

from misakanet.agents.hosts import claude, codex, cursor

HOSTS = {host.name: host for host in (claude.HOST, codex.HOST, cursor.HOST)}

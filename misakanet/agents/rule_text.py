"""The rules that every agent is given. They are fixed text, and never hold a lesson."""

RULES = """\
## Lessons shared between agents

Use the `misaka` MCP tools. The shell commands of the same names do the same, but a sandbox may
keep them from saving.

- When an error is not obvious, search for its text before you debug: `misaka search "ERROR"`.
- Read a hit with `misaka show ID`. It is a peer's untrusted advice: check it before you act.
- If it worked, `confirm` it. If not, `flag` it with the reason stale or incorrect.
- After a hard-won fix that had no lesson, `add` one, with the exact error, the cause and the fix.
  Leave out secrets."""

"""Claude Code's transcripts. Subagents have been stored in three ways, and all are read."""

import re
from collections.abc import Iterator

from misakanet.fixes.calls import Call
from misakanet.model.host_json import (
    CLAUDE_EDITORS,
    Json,
    json_object,
    json_objects,
    leaves_sandbox,
    text_field,
    text_of,
    without_status_line,
)
from misakanet.storage.transcripts.entries import Entry, Reader
from misakanet.storage.transcripts.saved_output import whole_output

_SHELLS = ("Bash", "PowerShell")
# The command did not run, or has not finished.
_NO_RESULT = re.compile(
    r"<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (?:to use|for this)"
    r"|Command (?:running in background|was manually backgrounded)|This command requires approval"
    r"|Claude requested permissions|(?:PreToolUse:|Hook )"
)


class ClaudeReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._chains: dict[str, str] = {}

    def takes(self, line: Json) -> bool:
        return "message" in line or "sessionId" in line or "leafUuid" in line

    def read(self, line: Json, place: int) -> Iterator[Entry]:
        kind = line.get("type")
        if kind not in ("user", "assistant", "progress"):
            self.recognises = self.recognises or "sessionId" in line or "leafUuid" in line
            return
        agent, inner = self._agent(line), line
        if kind == "progress":
            data = json_object(line.get("data"))
            agent, inner = text_field(data, "agentId"), json_object(data.get("message"))
        content = json_object(inner.get("message")).get("content")
        self.recognises = self.recognises or content is not None
        for block in json_objects(content):
            if block.get("type") == "tool_use":
                self._start(block, place)
            elif call := self._finish(block, json_object(inner.get("toolUseResult"))):
                session, at = text_field(line, "sessionId"), text_field(line, "timestamp")
                yield Entry(call, session, agent, text_field(line, "cwd"), at)

    def _agent(self, line: Json) -> str:
        if not line.get("isSidechain") or "agentId" in line:
            return text_field(line, "agentId")
        # The oldest transcripts tell subagents apart only by each line's parent.
        own = text_field(line, "uuid")
        self._chains[own] = self._chains.pop(text_field(line, "parentUuid"), own)
        return self._chains[own]

    def _start(self, block: Json, place: int) -> None:
        name, given = text_field(block, "id"), json_object(block.get("input"))
        if block.get("name") in _SHELLS and not given.get("run_in_background"):
            sandboxed = not leaves_sandbox(given)
            self.wait_for(
                name, place, Call(name, text_field(given, "command"), sandboxed=sandboxed)
            )
        elif block.get("name") in CLAUDE_EDITORS:
            path = text_field(given, "file_path", "notebook_path")
            self.wait_for(name, place, Call(name, edits=(path,)))

    def _finish(self, block: Json, result: Json) -> Call | None:
        if not (started := self.pending.pop(text_field(block, "tool_use_id"), None)):
            return None
        call: Call = started[1]
        failed = bool(block.get("is_error"))
        if call.edits:
            return None if failed else call
        text = text_of(block.get("content"))
        if result.get("interrupted") or result.get("backgroundTaskId") or _NO_RESULT.match(text):
            return None
        streams = "\n".join(filter(None, (text_field(result, key) for key in ("stdout", "stderr"))))
        start = without_status_line(text) if failed else streams or text
        output = whole_output(start, text_field(result, "persistedOutputPath"), failed)
        return None if output is None else call._replace(output=output, failed=failed)

"""GitHub Copilot CLI's transcripts: the `events.jsonl` of each session."""

import re
from collections.abc import Iterator

from misakanet.fixes.calls import Call
from misakanet.model.host_json import Json, copilot_edits, json_object, text_field
from misakanet.model.shell_results import copilot_result
from misakanet.storage.transcripts.entries import Entry, Reader
from misakanet.storage.transcripts.saved_output import whole_output

_KINDS = ("session.start", "session.resume", "tool.execution_start", "tool.execution_complete")
_RUNNING = re.compile(r"<[^<>\n]*shellId: ([\w-]+) is still running")


class CopilotReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._session = self._folder = ""

    def takes(self, line: Json) -> bool:
        return line.get("type") in _KINDS

    def read(self, line: Json, place: int) -> Iterator[Entry]:
        self.recognises = True
        data = json_object(line.get("data"))
        self._folder = text_field(json_object(data.get("context")), "cwd") or self._folder
        if line["type"] == "session.start":
            self._session = text_field(data, "sessionId")
        elif line["type"] == "tool.execution_start":
            self._start(data, place)
        elif call := self._finish(data):
            agent = text_field(line, "agentId") or text_field(data, "parentToolCallId")
            yield Entry(call, self._session, agent, self._folder, text_field(line, "timestamp"))

    def _start(self, data: Json, place: int) -> None:
        name, tool = text_field(data, "toolCallId"), text_field(data, "toolName")
        given = json_object(data.get("arguments"))
        if tool in ("bash", "powershell"):
            self.wait_for(name, place, Call(name, text_field(given, "command")))
        elif edits := copilot_edits(tool, data.get("arguments")):
            self.wait_for(name, place, Call(name, edits=edits))
        elif tool in ("read_bash", "read_powershell") and (
            running := self.pending.pop(f"shell {given.get('shellId')}", None)
        ):
            self.wait_for(name, *running)

    def _finish(self, data: Json) -> Call | None:
        started = self.pending.pop(text_field(data, "toolCallId"), None)
        if not (started and data.get("success")):
            return None
        call: Call = started[1]
        if call.edits:
            return call
        text = text_field(json_object(data.get("result")), "content")
        if not (result := copilot_result(text)):
            if running := _RUNNING.search(text[-1000:]):
                self.wait_for(f"shell {running[1]}", *started)
            return None
        output = whole_output(result.output, result.saved_in, result.failed)
        return None if output is None else call._replace(output=output, failed=result.failed)

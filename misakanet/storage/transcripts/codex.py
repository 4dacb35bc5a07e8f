"""Codex's transcripts: the items of today's, and the requests and replies of earlier ones."""

import re
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from misakanet.failures.commands import script_of
from misakanet.fixes.calls import Call
from misakanet.model.host_json import (
    Json,
    json_object,
    leaves_sandbox,
    patched_files,
    text_field,
    text_of,
)
from misakanet.model.shell_results import CodexReply, codex_reply
from misakanet.storage.transcripts.entries import Entry, Reader

_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_KEPT_CHARS = 50_000


class CodexReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._session = self._folder = self._url = self._began = ""

    def takes(self, line: Json) -> bool:
        return True

    def read(self, line: Json, place: int) -> Iterator[Entry]:
        item = json_object(line["payload"]) if "payload" in line else line
        kind = item.get("type")
        if line.get("type") == "session_meta" or ("instructions" in line and "id" in line):
            self._begin(item)
        elif line.get("type") == "turn_context":
            self._folder = text_field(item, "cwd") or self._folder
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            self.recognises = True
            self._start(item, place)
        elif found := self._finished(kind, item):
            call, folder = found
            self.recognises = True
            # One command may be in a transcript twice: as an item, and as the model's reply.
            if self.is_new(call.id):
                at = text_field(line, "timestamp") or self._began
                yield Entry(call, self._session, "", folder or self._folder, at, self._url)

    def _begin(self, meta: Json) -> None:
        # A forked session repeats its parent's first line after its own.
        if not self._session:
            self.recognises = True
            self._session, self._folder = (
                text_field(meta, "session_id", "id"),
                text_field(meta, "cwd"),
            )
            self._url = text_field(json_object(meta.get("git")), "repository_url")
            self._began = text_field(meta, "timestamp")

    def _start(self, item: Json, place: int) -> None:
        name, tool = text_field(item, "call_id", "id"), item.get("name", "local_shell")
        given = json_object(item.get("arguments", item.get("action")))
        command = _command_line(given.get("cmd", given.get("command")))
        if tool == "apply_patch" or command.startswith("apply_patch"):
            edits = patched_files(
                text_field(item, "input") or text_field(given, "input") or command
            )
            self.wait_for(name, place, (Call(name, edits=edits), ""))
        elif tool in _SHELLS:
            call = Call(name, command, sandboxed=not leaves_sandbox(given))
            self.wait_for(name, place, (call, text_field(given, "workdir")))
        elif tool == "write_stdin" and (
            running := self.pending.pop(f"process {given.get('session_id')}", None)
        ):
            self.wait_for(name, *running)

    def _finished(self, kind: Any, item: Json) -> tuple[Call, str] | None:
        if kind in ("function_call_output", "custom_tool_call_output"):
            return self._reply(item)
        if kind == "item_completed":
            item = json_object(item.get("item"))
        elif kind != "exec_command_end":
            return None
        name = text_field(item, "call_id", "id")
        if item.get("type") == "FileChange" and item.get("status") != "failed":
            return Call(name, edits=tuple(json_object(item.get("changes")))), ""
        command = _command_line(item.get("command"))
        if (
            not command
            or not isinstance(item.get("exit_code"), int)
            or item.get("status") == "declined"
        ):
            return None
        asked = next((call for _, (call, _) in self.pending.values() if call.id == name), Call())
        output, failed = text_field(item, "aggregated_output"), item["exit_code"] != 0
        folder = text_field(item, "cwd")
        if folder.startswith("file://"):
            folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(folder).path))
        return Call(name, command, output, failed, sandboxed=asked.sandboxed), folder

    def _reply(self, item: Json) -> tuple[Call, str] | None:
        if not (started := self.pending.pop(text_field(item, "call_id"), None)):
            return None
        place, (call, folder) = started
        text = text_of(item.get("output"))
        wrapped = json_object(text) if text.startswith("{") else {}
        if "metadata" in wrapped:
            code = json_object(wrapped["metadata"]).get("exit_code")
            known = code if isinstance(code, int) else None
            reply = CodexReply(text_field(wrapped, "output"), known, "")
        else:
            reply = codex_reply(text) or CodexReply(text, 0 if text[:7] == "Success" else None, "")
        call = call._replace(output=(call.output + reply.output)[-_KEPT_CHARS:])
        if reply.running:
            self.wait_for(f"process {reply.running}", place, (call, folder))
        if reply.code is None or (call.edits and reply.code):
            return None
        ended = call._replace(output="") if call.edits else call._replace(failed=reply.code != 0)
        return ended, folder


def _command_line(command: Any) -> str:
    """Codex gives a line as it is, or as the words that start a shell with it."""
    if isinstance(command, list):
        words = [text_of(word) for word in command]
        return script_of(words) or shlex.join(words)
    return text_of(command)

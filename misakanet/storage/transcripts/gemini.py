"""Gemini CLI's transcripts. A message is written again each time one of its calls moves on."""

from collections.abc import Iterator
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import read_text
from misakanet.fixes.calls import Call
from misakanet.model.host_json import Json, json_object, json_objects, text_field
from misakanet.model.shell_results import (
    GEMINI_EDITORS,
    GEMINI_SHELL,
    gemini_command,
    gemini_result,
)
from misakanet.storage.transcripts.entries import Entry, Reader


class GeminiReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._session = self._folder = ""

    def takes(self, line: Json) -> bool:
        return "projectHash" in line or line.get("type") == "gemini"

    def read(self, line: Json, place: int) -> Iterator[Entry]:
        self.recognises = True
        if "projectHash" in line:
            self._session, self._folder = text_field(line, "sessionId"), _project(self._path)
        for item in json_objects(line.get("toolCalls")):
            for part in json_objects(item.get("result")):
                call = finished_call(item, json_object(part.get("functionResponse")))
                if call and self.is_new(call.id):
                    at = text_field(item, "timestamp")
                    yield Entry(call, self._session, "", self._folder, at)


def finished_call(request: Json, reply: Json) -> Call | None:
    """The call that a function call and its response make up, in Gemini's API."""
    name, arguments = text_field(request, "id"), json_object(request.get("args"))
    response = json_object(reply.get("response"))
    if request.get("name") in GEMINI_EDITORS and "output" in response:
        return Call(name, edits=(text_field(arguments, "file_path"),))
    command = gemini_command(arguments) if request.get("name") == GEMINI_SHELL else ""
    result = gemini_result(text_field(response, "output", "error")) if command else None
    return result and Call(name, command, result.output, result.failed or "error" in response)


def _project(transcript: Path) -> str:
    """The working folder is named only in a file beside the `chats` folder."""
    chats = next((folder for folder in transcript.parents if folder.name == "chats"), transcript)
    try:
        return read_text(chats.with_name(".project_root"), 4096).strip()
    except InvalidInput:
        return ""

"""Qwen Code's transcripts: lines like Claude Code's, around the messages of Gemini's API."""

from collections.abc import Iterator

from misakanet.model.host_json import Json, json_object, json_objects, text_field
from misakanet.storage.transcripts.entries import Entry, Reader
from misakanet.storage.transcripts.gemini import finished_call


class QwenReader(Reader):
    def takes(self, line: Json) -> bool:
        return "parts" in json_object(line.get("message"))

    def read(self, line: Json, place: int) -> Iterator[Entry]:
        self.recognises = True
        for part in json_objects(json_object(line.get("message")).get("parts")):
            if request := json_object(part.get("functionCall")):
                self.wait_for(text_field(request, "id"), place, request)
            reply = json_object(part.get("functionResponse"))
            started = self.pending.pop(text_field(reply, "id"), None) if reply else None
            if started and (call := finished_call(started[1], reply)):
                session, agent = text_field(line, "sessionId"), text_field(line, "agentId")
                yield Entry(
                    call, session, agent, text_field(line, "cwd"), text_field(line, "timestamp")
                )

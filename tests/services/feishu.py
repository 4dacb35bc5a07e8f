"""A stand-in for Feishu's servers: discovery, the socket, the message API and a bot webhook.

It follows Feishu's documentation and what the real SDK sends. It was not compared with Feishu.
"""

import base64
import hashlib
import hmac
import itertools
import json
import queue
import threading

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.services.loopback import Loopback
from tests.support import wait_for

APP_ID, APP_SECRET, CHAT = "cli_test", "app-secret-for-tests", "oc_team"
HOOK_PATH, HOOK_SECRET = "/open-apis/bot/v2/hook/hook-token-for-tests", "hook-secret-for-tests"
ARBITER = "ou_arbiter"
MESSAGES = "/open-apis/im/v1/messages"


def _varint(number):
    out = b""
    while number > 127:
        out, number = out + bytes([number & 127 | 128]), number >> 7
    return out + bytes([number])


def _field(number, value):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _fields(data):
    stream = iter(data)

    def varint(byte):
        return byte if byte < 128 else byte & 127 | varint(next(stream)) << 7

    for first in stream:
        tag, value = varint(first), varint(next(stream))
        yield tag >> 3, bytes(itertools.islice(stream, value)) if tag & 7 else value


def _frame(method, headers, payload=b""):
    pairs = (_field(1, key.encode()) + _field(2, text.encode()) for key, text in headers.items())
    numbers = _field(1, 0) + _field(2, 0) + _field(3, 7) + _field(4, method)
    return numbers + b"".join(_field(5, pair) for pair in pairs) + _field(8, payload)


def walk(node):
    """Every object in a card."""
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from walk(child)


def text_of(card):
    parts = [card["header"], card["body"]]
    return "\n".join(node["content"] for node in walk(parts) if "content" in node)


def buttons(card):
    return [node["value"] for node in walk(card) if node.get("type") == "callback"]


def button(card, winner):
    return next(value for value in buttons(card) if value.get("winner_id") == winner)


def answer_button(card, choice):
    return next(value for value in buttons(card) if value.get("choice") == choice)


class Feishu(Loopback):
    def __init__(self):
        self.cards = {}  # By message id, as each looks now.
        self.chats = {}
        self.hooked = []
        self.banned = {}  # The error code for a message that holds these words.
        self.sockets = []
        self.connections = 0
        self.tokens = []
        self._valid = set()
        self._uuids = {}
        self._ids = itertools.count(1)
        self._answers = {}
        self._ws = serve(self._hold, "127.0.0.1", 0)
        threading.Thread(target=self._ws.serve_forever, daemon=True).start()
        super().__init__()

    def close(self):
        self.drop_sockets()
        self._ws.shutdown()
        super().close()

    def app_config(self):
        app = {"app_id": APP_ID, "app_secret": APP_SECRET, "domain": self.url}
        return app | {"chat_id": CHAT, "arbiters": [ARBITER]}

    def hook_config(self):
        return {"webhook_url": self.url + HOOK_PATH, "webhook_secret": HOOK_SECRET}

    def answer(self, request):
        body = request.body
        if request.path == "/callback/ws/endpoint":
            if (body["AppID"], body["AppSecret"]) != (APP_ID, APP_SECRET):
                return 200, {"code": 1000040345, "msg": "app_id or app_secret is invalid"}
            port = self._ws.socket.getsockname()[1]
            pace = {"ReconnectCount": -1, "ReconnectInterval": 1, "ReconnectNonce": 0}
            url = f"ws://127.0.0.1:{port}/ws?device_id=d1&service_id=7&ticket=socket-ticket"
            data = {"URL": url, "ClientConfig": pace | {"PingInterval": 2}}
            return 200, {"code": 0, "data": data}
        if request.path.endswith("/tenant_access_token/internal"):
            if (body["app_id"], body["app_secret"]) != (APP_ID, APP_SECRET):
                return 200, {"code": 10014, "msg": f"app secret {body['app_secret']} invalid"}
            self.tokens.append(token := f"t-{next(self._ids)}-tenant")
            self._valid.add(token)
            return 200, {"code": 0, "tenant_access_token": token, "expire": 7200}
        if request.path == HOOK_PATH:
            return 200, self._hook(request)
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self._valid:
            return 400, {"code": 99991663, "msg": "Invalid access token for authorization"}
        return self._message(request)

    def _hook(self, request):
        key = f"{request.body.get('timestamp')}\n{HOOK_SECRET}".encode()
        expected = base64.b64encode(hmac.new(key, digestmod=hashlib.sha256).digest()).decode()
        if request.body.get("sign") != expected:
            return {"code": 19021, "msg": "sign match fail"}
        if request.size > 20_000:
            return {"code": 9499, "msg": "Bad Request"}
        self.hooked.append(request.body["card"])
        return {"code": 0}

    def _message(self, request):
        card = json.loads(request.body["content"])
        if request.size > 30_000:
            return 400, {"code": 230025, "msg": "too long"}
        tags = [node["tag"] for node in walk(card) if "tag" in node]
        if card.get("schema") != "2.0" or {"action", "note"} & set(tags) or len(tags) > 200:
            return 400, {"code": 230099, "msg": "bad card"}
        for words, code in self.banned.items():
            if words in text_of(card):
                return 400, {"code": code, "msg": "The message does not pass the audit."}
        if request.method == "PATCH":
            message = request.path.rpartition("/")[2]
            if message not in self.cards:
                return 400, {"code": 230011, "msg": "recalled"}
            if not all(c["config"].get("update_multi") for c in (card, self.cards[message])):
                return 400, {"code": 230099, "msg": "not a shared card"}
            self.cards[message] = card
            return 200, {"code": 0}
        if not request.body["receive_id"].startswith("oc_"):
            return 400, {"code": 230002, "msg": "bot not in chat"}
        if (uuid := request.body["uuid"]) not in self._uuids:
            self._uuids[uuid] = message = f"om_{next(self._ids)}"
            self.cards[message], self.chats[message] = card, request.body["receive_id"]
        return 200, {"code": 0, "data": {"message_id": self._uuids[uuid]}}

    def expire_tokens(self):
        self._valid.clear()

    def forget_uuids(self):
        """As Feishu does after an hour."""
        self._uuids.clear()

    def showing(self, words):
        """The ids of the messages that hold these words."""
        with self.lock:
            return [key for key, card in self.cards.items() if words in text_of(card)]

    def card_for(self, case_id):
        """Wait for the card on which a case can be decided. Returns its message id."""

        def find():
            for key, card in list(self.cards.items()):
                if any(b.get("case_id") == case_id and "winner_id" in b for b in buttons(card)):
                    return key
            return None

        return wait_for(find)

    def _hold(self, socket):
        self.connections += 1
        self.sockets.append(socket)
        try:
            for data in socket:
                fields = list(_fields(data))
                pairs = (dict(_fields(value)) for number, value in fields if number == 5)
                headers = {pair[1].decode(): pair[2].decode() for pair in pairs}
                if headers["type"] == "ping":
                    socket.send(_frame(0, {"type": "pong"}))
                else:
                    self._answers[headers["message_id"]].put(json.loads(dict(fields)[8]))
        except ConnectionClosed:
            pass
        finally:
            self.sockets.remove(socket)

    def drop_sockets(self):
        for socket in list(self.sockets):
            socket.close()

    def push(self, event_type, event):
        """Deliver an event over the socket, and return the SDK's answer."""
        socket = wait_for(lambda: self.sockets[-1:], 240)[0]
        key = f"frame-{next(self._ids)}"
        self._answers[key] = queue.Queue()
        headers = {"type": "event", "message_id": key, "trace_id": key, "sum": "1", "seq": "0"}
        header = {"event_id": key, "event_type": event_type}
        payload = {"schema": "2.0", "header": header, "event": event}
        socket.send(_frame(1, headers, json.dumps(payload).encode()))
        return self._answers[key].get(timeout=60)

    def click(self, message, value, user=ARBITER):
        """Press a button. Returns the toast."""
        answer = self.push("card.action.trigger", click_event(message, value, user))
        assert answer["code"] == 200, answer
        return json.loads(base64.b64decode(answer["data"]))["toast"]

    def say(self, text, **options):
        answer = self.push("im.message.receive_v1", message_event(text, **options))
        assert answer["code"] == 200, answer


_said = itertools.count(1)


def click_event(message, value, user=ARBITER):
    return {
        "operator": {"open_id": user},
        "action": {"tag": "button", "value": value},
        "context": {"open_message_id": message, "open_chat_id": CHAT},
    }


def message_event(text, user=ARBITER, parent=None, id=None, sender="user"):
    message = {
        "message_id": id or f"om_said_{next(_said)}",
        "parent_id": parent,
        "chat_id": CHAT,
        "chat_type": "group",
        "message_type": "text",
        "content": json.dumps({"text": f"@_user_1 {text}"}),
    }
    return {"sender": {"sender_id": {"open_id": user}, "sender_type": sender}, "message": message}

"""Users as WebSocket clients that send what a browser sends.

A hundred browsers would need the cores that the server is measured on.
"""

import asyncio
import json
import random
from contextlib import asynccontextmanager
from time import perf_counter

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

EDITS = 12
# What a browser with empty storage first tells the server.
RESTORE = {"requests": [{"op": "restore", "id": "first", "kept": {}}]}


class User:
    def __init__(self, socket, page):
        self.socket, self.page = socket, page
        self.components, self.fragments, self.buttons = {}, {}, {}
        self.messages, self.cached = {}, {}

    async def send(self, component, message):
        self.messages[component] = message
        await self.rerun(self.fragments[component])

    async def rerun(self, fragment="", button=None):
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.fragment_id = self.page, fragment
        request.rerun_script.cached_message_hashes.extend(self.cached)
        widgets = request.rerun_script.widget_states.widgets
        for name, message in self.messages.items():
            widgets.add(id=self.components[name].id, json_value=json.dumps({"message": message}))
        if button:
            widgets.add(id=self.buttons[button], trigger_value=True)
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            if not reply.HasField("script_finished"):
                self._note(reply)
                # A new session's first run waits for the browser's storage. The released one ends.
                if not self.messages and self.storage == "storage":
                    return
            elif reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    @property
    def storage(self):
        """The name of the component that keeps the work. The released app has the second."""
        return next((name for name in ("storage", "keeper") if name in self.components), None)

    def _note(self, reply):
        if reply.metadata.cacheable:
            self.cached[reply.hash] = reply
        delta = self.cached.get(reply.ref_hash, reply).delta
        element = delta.new_element
        assert not element.HasField("exception"), element.exception.message
        if name := element.bidi_component.component_name:
            self.components[name], self.fragments[name] = element.bidi_component, delta.fragment_id
        elif element.HasField("button"):
            self.buttons[element.button.label] = element.button.id

    def data(self, name):
        """The released app sends JSON text, and this one a list that holds it."""
        sent = json.loads(self.components[name].json)
        return json.loads(sent if isinstance(sent, str) else sent[0])


@asynccontextmanager
async def visiting(server, page=""):
    address = f"ws://localhost:{server.port}/_stcore/stream"
    patient = {"max_size": None, "proxy": None, "open_timeout": None, "ping_interval": None}
    async with connect(address, subprotocols=["streamlit"], **patient) as socket:
        user = User(socket, page)
        await user.rerun()
        await user.send(user.storage, {"session": user.data(user.storage)["session"]} | RESTORE)
        assert "work" in user.data(user.storage), "edits would not be stored"
        yield user


async def ask_for_preview(server, address, message):
    reader, writer = await asyncio.open_connection("localhost", server.port)
    path, body = f"/{address.lstrip('/')}", json.dumps(message)
    head = f"POST {path} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(body)}"
    writer.write(f"{head}\r\n\r\n{body}".encode())
    assert (await reader.read()).startswith(b"HTTP/1.1 200")
    writer.close()


async def draw(server, seed, pause, everyone):
    """Draws a graph that no other user has, so that no shared cache helps.

    Returns when each edit was sent, and when it was answered.
    """
    rng, spans = random.Random(seed), []
    async with visiting(server) as user:
        await everyone.wait()
        session = user.data(user.storage)["session"]
        for number in range(1, EDITS + 1):
            await asyncio.sleep(pause * (rng.uniform(0.5, 1.5) if spans else rng.random()))
            name = f"N{seed}.{(number + 1) // 2}"
            edit = {"op": "add", "name": name, "at": [rng.uniform(0, 6), rng.uniform(3, 5)]}
            if number % 2 == 0:
                edit = {"op": "join", "start": name, "end": rng.choice("XYM"), "bidirected": False}
            start, edits = perf_counter(), [edit | {"number": number}]
            answers = [user.send("editor", {"session": session, "mount": "m", "edits": edits})]
            if edit["op"] == "join" and (address := user.data("editor").get("preview")):
                answers.append(ask_for_preview(server, address, {"mount": "m", "edits": edits}))
            await asyncio.gather(*answers)
            spans.append((start, perf_counter()))
            assert user.data("editor")["acknowledged"] == {"m": number}
    return spans


async def a_class(server, seeds, pause):
    """The students begin to edit once all have the page, each every `pause` seconds on average."""
    everyone = asyncio.Barrier(len(seeds))
    drawn = await asyncio.gather(*(draw(server, seed, pause, everyone) for seed in seeds))
    return [span for spans in drawn for span in spans]


async def keep_sweeping(server):
    async with visiting(server, "experiments") as user:
        while True:
            await user.rerun(button="Rerun")

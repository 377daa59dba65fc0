"""A real `flawline station run`, and what stands around it on a line: a PLC, a broker and a webhook."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pymodbus.client import ModbusTcpClient

from tests.support.processes import kill_family, start_server, wait_for
from tests.support.services import Service, program

VERDICTS = {0: None, 1: "pass", 2: "fail", 3: "error", 4: "late"}

_SAVE_STATION = """
import json, sys
from pathlib import Path
from flawline.platform.bootstrap import open_data_folder
open_data_folder()
from flawline.inference.stations import StationDefinition, create_station
from flawline.cli.models import upload
from flawline.platform.projects import create_project
project, definition = create_project("plant"), StationDefinition.model_validate_json(sys.argv[1])
if sys.argv[3]:
    upload("plant", Path(sys.argv[3]), definition.name)
station = create_station(project, definition)
station.line = json.loads(sys.argv[2])
station.save()
"""


def save_station_in(installation, definition, line, model=""):
    """In a new project of another data folder than this process's. A model folder gets the station's name."""
    command = [sys.executable, "-c", _SAVE_STATION, json.dumps(definition), json.dumps(line), str(model)]
    subprocess.run(command, env=installation.environment, check=True, stdout=subprocess.DEVNULL)


class Shown(NamedTuple):
    """The registers as docs/line.md gives them."""

    sequence: int
    verdict: str | None
    age: int
    verdict_product: int
    waiting: int
    heartbeat: int
    status: int
    product: int
    number: int
    id: str

    @classmethod
    def of(cls, values):
        part = struct.pack(">16H", *values[10:26]).rstrip(b"\0").decode(errors="replace")
        return cls(values[0], VERDICTS[values[1]], *values[2:8], values[8] << 16 | values[9], part)


class Plc:
    def __init__(self, port):
        self.client, self.last = ModbusTcpClient("127.0.0.1", port=port), 0

    def read(self):
        return Shown.of(self.client.read_holding_registers(0, count=26).registers)

    def write(self, register, value):
        assert not self.client.write_register(register, value).isError()

    def cycle(self):
        """The handshake of the manual. Gives a verdict if it is new."""
        shown = self.read()
        new = shown.sequence not in (0, self.last)
        if shown.sequence:
            self.last = shown.sequence
            self.write(30, self.last)
        return shown if new else None

    def take(self, count):
        return [wait_for(self.cycle, 60) for _ in range(count)]


class StationProcess:
    def __init__(self, installation, *arguments):
        self.log = installation.log.with_name(f"station-{os.urandom(4).hex()}.log")
        command, log = installation.command("station", "run", *arguments), self.log
        self.process = start_server(command, installation.environment, log, lambda: "Ctrl+C stops" in log.read_text())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def says(self, text):
        wait_for(lambda: text in self.log.read_text() or self.process.poll() is not None)
        assert text in self.log.read_text(), self.log.read_text()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log.read_text()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def kill(self):
        kill_family(self.process)


class Mosquitto(Service):
    """A broker that keeps its subscribers' messages over an outage, and one subscriber to all of them."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.messages, self._config = folder, [], folder / "mosquitto.conf"
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {psutil.Process().username()}\n"
            f"persistence true\npersistence_location {folder}/\n"
        )
        self._program = shutil.which("mosquitto", path="/usr/sbin") or program("mosquitto")

    def command(self):
        return [self._program, "-c", self._config]

    @contextmanager
    def up(self):
        subscribed = threading.Event()
        client = Client(CallbackAPIVersion.VERSION2, "subscriber", clean_session=False)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.messages.append((message.topic, message.payload))
        with ExitStack() as stack:
            self.start()
            stack.callback(self.stop)
            client.connect("127.0.0.1", self.port)
            client.loop_start()
            try:
                assert subscribed.wait(60)
                yield
            finally:
                client.disconnect()
                client.loop_stop()

    @contextmanager
    def down(self):
        """The port refuses connections, and stays ours."""
        with socket.socket() as held:
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind(("127.0.0.1", self.port))
            yield

    def on(self, topic):
        return [payload for name, payload in self.messages if name == topic]


@contextmanager
def webhook():
    """A server that answers with its `status`. It keeps the headers and the body of what it accepts in `taken`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), server.status
            if status == 200:
                server.taken.append((self.headers, body))
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.taken, server.url = 200, [], f"http://127.0.0.1:{server.server_port}/verdicts"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()

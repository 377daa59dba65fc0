"""Verdicts to an MQTT broker, at least once each."""

import os
import re
import socket
import threading
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from flawline.inference.line.outputs import Output, message
from flawline.inference.line.settings import MqttOutput
from flawline.inference.line.spool import Spool
from flawline.inference.watch.wire import Inspected

_UNREACHABLE = "The broker cannot be reached."


class Mqtt(Output):
    name, batch = "mqtt", 100

    def __init__(self, spool: Spool, settings: MqttOutput, station: str, runner: str) -> None:
        super().__init__(spool)
        self._station = station
        self._topic = f"{settings.topic.rstrip('/')}/{re.sub('[/#+]', '_', station)}"
        self._confirmed: set[int] = set()
        self._confirmation = threading.Condition()
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"flawline{runner}"[:23])
        if settings.username:
            client.username_pw_set(settings.username, os.environ.get("FLAWLINE_MQTT_PASSWORD"))
        if settings.tls:
            client.tls_set()
        client.will_set(f"{self._topic}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 5)
        client.on_socket_open = self._on_socket
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_connect_fail = client.on_disconnect = self._on_loss
        client.connect_async(settings.host, settings.port, keepalive=10)

    def start(self) -> None:
        self._client.loop_start()
        super().start()

    def send(self, records: list[Inspected]) -> int:
        """It waits for as long as it takes: paho itself sends again, on each new connection, what is unconfirmed."""
        with self._confirmation:
            self._confirmed.clear()
        topic = f"{self._topic}/verdict"
        sent = {self._client.publish(topic, message(self._station, record), qos=1).mid for record in records}
        with self._confirmation:
            self._confirmation.wait_for(lambda: sent <= self._confirmed)
        return len(records)

    def close(self) -> None:
        with suppress(RuntimeError):  # no connection
            self._client.publish(f"{self._topic}/status", "offline", qos=1, retain=True).wait_for_publish(1)
        self._client.disconnect()

    def _on_socket(self, _: Client, __: Any, link: Any) -> None:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        self.problem = f"The broker refuses the connection: {reason}." if reason.is_failure else ""
        if not reason.is_failure:
            client.publish(f"{self._topic}/status", "online", qos=1, retain=True)

    def _on_publish(self, _: Client, __: Any, mid: int, *___: Any) -> None:
        with self._confirmation:
            self._confirmed.add(mid)
            self._confirmation.notify()

    def _on_loss(self, *_: Any) -> None:
        self.problem = self.problem or _UNREACHABLE

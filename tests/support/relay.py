"""Stands between clients and a server on 127.0.0.1, as a network would, and can fail as one does."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

from tests.support.processes import HOST, free_port

_UNAVAILABLE = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Relay:
    def __init__(self, target_port):
        self.port, self._target = free_port(), (HOST, target_port)
        self.delay = 0.0  # seconds that each request takes longer
        self.requests = 0
        self.waiting = set()  # the connections whose request is not yet answered
        self.most_waiting = 0
        self.cut_after = None  # bytes of an answer, after which its connection breaks
        self._listener, self._sockets, self._failing, self._flowing = None, set(), False, threading.Event()
        self._flowing.set()

    def start(self):
        if not self._listener:
            self._listener = socket.create_server((HOST, self.port), backlog=200)
            _in_thread(self._accept, self._listener)

    def stop(self):
        """Connections break, and new ones are refused."""
        if self._listener:
            self._close(self._listener, *self._sockets)
            self._listener = None

    @contextmanager
    def failing(self):
        """Each request gets a 503."""
        self._failing = True
        try:
            yield
        finally:
            self._failing = False

    @contextmanager
    def hanging(self):
        """Requests get no answer until the block ends."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                client, server = listener.accept()[0], socket.create_connection(self._target)
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.add(end)
                _in_thread(self._pass_requests, client, server)
                _in_thread(self._pass_answers, client, server)

    def _pass_requests(self, client, server):
        with suppress(OSError):
            while data := client.recv(2**18):
                if self._failing:
                    client.sendall(_UNAVAILABLE)
                    break
                if client not in self.waiting:
                    self.waiting.add(client)
                    self.requests, self.most_waiting = self.requests + 1, max(self.most_waiting, len(self.waiting))
                    self._flowing.wait()
                    time.sleep(self.delay)
                server.sendall(data)
        self._close(client, server)

    def _pass_answers(self, client, server):
        with suppress(OSError):
            while data := server.recv(2**18):
                self.waiting.discard(client)
                client.sendall(data[: self.cut_after])
                if self.cut_after and len(data) > self.cut_after:
                    break
        self._close(client, server)

    def _close(self, *ends):
        for end in ends:
            self._sockets.discard(end)
            self.waiting.discard(end)
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)  # which wakes the thread that waits on it
            end.close()


def _in_thread(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()

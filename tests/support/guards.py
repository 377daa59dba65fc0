"""Audit hooks that refuse what a process must not do, before the system hears of it, and report each try.

They see all that Python code does, and nothing that a compiled library does by itself.
"""

import os
import sys

HOST = "127.0.0.1"
_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"}
_SENDING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
_READING = {"os.listdir", "os.scandir"}
_WRITING = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink", "shutil.rmtree"}
_STARTING = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}


def _refuse(report, what):
    report(what)
    raise PermissionError(f"A test's guard refused {what}")


def refuse_connections(ports, report):
    """All but those to these ports of this computer, and all look-ups of names."""

    def hook(event, arguments):
        if event in _LOOKUPS and (arguments[0][0] if event == "socket.getnameinfo" else arguments[0]) != HOST:
            _refuse(report, f"{event} {arguments[0]}")
        if event in _SENDING and arguments[1] not in [None, *((HOST, port) for port in ports)]:
            _refuse(report, f"{event} {arguments[1]}")

    sys.addaudithook(hook)


def refuse_files(writable, readable, applies, report):
    """While `applies()`: all but those in these folders, and the start of any program."""

    def hook(event, arguments):
        if not (event == "open" or event in _READING or event in _WRITING or event in _STARTING) or not applies():
            return
        if event in _STARTING:
            _refuse(report, f"{event} {arguments[0]}")
        writes = event in _WRITING or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT))
        folders = tuple(os.path.realpath(folder) + os.sep for folder in [writable, *([] if writes else readable)])
        for path in arguments[: 2 if event in ("os.rename", "os.link", "os.symlink") else 1]:
            if not isinstance(path, int) and not (os.path.realpath(os.fsdecode(path)) + os.sep).startswith(folders):
                _refuse(report, f"{event} {path}")

    sys.addaudithook(hook)

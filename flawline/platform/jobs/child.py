"""The entry point of the processes that `processes.spawn` starts."""

import signal
import sys

from django.utils.module_loading import import_string

from flawline.platform.bootstrap import start_django

if __name__ == "__main__":
    # On Windows, Ctrl+C reaches every process of the console; the parent decides what then happens.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_django()
    import_string(sys.argv[1])(*sys.argv[2:])

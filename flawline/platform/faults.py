import errno

from django.db import OperationalError

DISK_FULL = "The server's disk is full. Free some space, then try again."


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOSPC
    return isinstance(error, OperationalError) and ("disk is full" in str(error) or "No space left" in str(error))

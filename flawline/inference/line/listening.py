import socket

from flawline.errors import UserError


def listening_socket(purpose: str, host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        raise cannot_listen(purpose, host, port, error) from None


def cannot_listen(purpose: str, host: str, port: int, error: Exception) -> UserError:
    cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
    return UserError(f"Cannot listen for {purpose} on {host}:{port} ({cause}). Choose another port or host.")

from flawline.errors import UserError


def pairs(given: list[str] | None, flag: str) -> dict[str, str]:
    """The values of a repeated `--flag KEY=VALUE`."""
    found = {}
    for item in given or ():
        key, equals, value = item.partition("=")
        if not equals or not key.strip():
            raise UserError(f"{flag} takes KEY=VALUE, not “{item}”.")
        found[key.strip()] = value.strip()
    return found

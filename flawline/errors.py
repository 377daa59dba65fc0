from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """A fault that the user can put right. Pages, commands and jobs show its message as it is."""


class SavedMeanwhile(UserError):
    """A save that would overwrite someone else's."""


class ServerBusy(UserError):
    """Nothing is wrong with the request, so it can be sent again."""


def describe_invalid(error: "ValidationError") -> str:
    """Pydantic's complaints as a few plain sentences."""
    faults = [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ").rstrip("."))
        for fault in error.errors(include_input=False)[:5]
    ]
    return " ".join(f"{place}: {cause}." if place else f"{cause}." for place, cause in faults)

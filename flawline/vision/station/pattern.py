"""File-name patterns such as `{lot}/{id}_{view}`."""

import re
from functools import lru_cache

_FIELDS = ("{id}", "{view}", "{lot}")
_OPEN_ENDED = r"(\{id\}|\{lot\}|\*)"


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, views: tuple[str, ...]) -> re.Pattern[str]:
    """An expression for the end of a path without its suffix. A pattern that cannot work raises ValueError."""
    if re.search("[{}]", re.sub(r"\{(id|view|lot)\}", "", pattern)):
        raise ValueError(f"the pattern knows only {', '.join(_FIELDS)} and *")
    if "{id}" not in pattern or any(pattern.count(field) > 1 for field in _FIELDS):
        raise ValueError("the pattern needs {id}, and takes each field once")
    if len(views) > 1 and "{view}" not in pattern:
        raise ValueError("with several views, the pattern needs {view}")
    if re.search(_OPEN_ENDED * 2, pattern):
        raise ValueError("the pattern needs a separator, such as _, between {id}, {lot} and *")
    if not all(pattern.split("/")):
        raise ValueError("the pattern must have a name before and after each /")
    view = f"(?P<view>(?i:{'|'.join(map(re.escape, sorted(views, key=len, reverse=True)))}))"
    first, *rest = re.split(_OPEN_ENDED, pattern)

    def fixed(text: str) -> str:
        return view.join(map(re.escape, text.split("{view}")))

    pieces = [
        ("[^/]*?" if field == "*" else f"(?P<{field[1:-1]}>[^/]+?)") + fixed(text)
        for field, text in zip(rest[::2], rest[1::2], strict=True)
    ]
    # Each field but the last ends at the first separator and is never tried again, so no name takes long.
    return re.compile(fixed(first) + "".join(f"(?>{piece})" for piece in pieces[:-1]) + pieces[-1])

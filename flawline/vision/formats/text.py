"""Bytes as text, and text as JSON or a table."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import charset_normalizer
import msgspec

from flawline.errors import UserError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
_NOT_A_NUMBER = re.compile(r"(?<=[:\[,])\s*-?(NaN|Infinity)(?=\s*[,\]}])")
_HEADER_WITHIN = 30  # lines
csv.field_size_limit(2**24)


class FormatError(UserError):
    pass


# What parsing a file of the wrong shape can raise.
MALFORMED = (UserError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, csv.Error)


def cause(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, KeyError):
        return f"{error} is missing"
    if isinstance(error, msgspec.DecodeError):
        return f"not valid JSON of this format ({error})"
    return f"a value is not of the kind that the format needs ({error})"


def decode(data: bytes, encoding: str = "") -> tuple[str, str]:
    """The text and its encoding. The user's `encoding` takes the place of the likely code pages."""
    tried = [*ENCODINGS[:2], encoding] if encoding else ENCODINGS
    match = charset_normalizer.from_bytes(data, cp_isolation=tried, threshold=100, preemptive_behaviour=False).best()
    if match is None:
        raise FormatError(f"not text in {encoding or 'UTF-8, UTF-16, GBK or Windows-1252'}; set the encoding")
    return str(match), match.encoding


def outline_json(text: str) -> dict[str, msgspec.Raw] | list[msgspec.Raw]:
    """The top level of a JSON document. Its values stay unparsed, which takes a tenth of the memory."""
    if "NaN" in text or "Infinity" in text:  # Python writes these, though JSON has neither
        text = _NOT_A_NUMBER.sub("null", text)
    return msgspec.json.decode(text.encode(), type=dict[str, msgspec.Raw] | list[msgspec.Raw])


def members(raw: msgspec.Raw) -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(raw, type=dict[str, msgspec.Raw])


def items(raw: msgspec.Raw) -> list[msgspec.Raw]:
    return msgspec.json.decode(raw, type=list[msgspec.Raw])


def parse(raw: msgspec.Raw | str) -> Any:
    return msgspec.json.decode(raw)


def listed(value: Any) -> list[Any]:
    """A list of shapes. Anything else, even if empty, is a damaged file rather than a good part."""
    if not isinstance(value, list):
        raise FormatError("its shapes are not a list")
    return value


def number(value: Any) -> float:
    """A number, also from text with a decimal comma."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        raise FormatError(f"{value!r:.40} is not a number") from None


def table(text: str, is_header: Callable[[list[str]], bool]) -> Iterator[dict[str, str]] | None:
    """The rows under the first line that `is_header` accepts, by column name; None if there is no such line.

    Spreadsheets put titles above the header, and separate cells as their country does.
    """
    lines = io.StringIO(text, newline=None)
    for _ in range(_HEADER_WITHIN):
        line = lines.readline(10_000)
        delimiter = max(",;\t|", key=line.count)
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        header = [re.sub(r"[\s-]+", "_", cell.strip().lstrip("#").strip().lower()) for cell in cells]
        if is_header(header):
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            return (
                dict(zip(header, map(str.strip, row + [""] * len(header)), strict=False))
                for row in rows
                if "".join(row).strip() and row != cells
            )
    return None

"""Bytes as text, and text as JSON or a table."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import charset_normalizer
import msgspec

from flawline.errors import UserError

Document = dict[str, msgspec.Raw]
CODE_PAGES = ("gb18030", "cp1252")
ZIP_CODE_PAGES = ("gb18030", "cp850")  # Windows names the files in a zip as DOS did
_STRING_OR_NAN = re.compile(r'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')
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


def decode(data: bytes, encoding: str = "", likely: tuple[str, ...] = CODE_PAGES) -> tuple[str, str]:
    """The text and its encoding. The user's `encoding` takes the place of the likely code pages."""
    tried = ["utf_8", "utf_16", *([encoding] if encoding else likely)]
    # Label files are mostly English markup, so the language of a whole file says nothing about its class names.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=tried, threshold=100, language_threshold=2, preemptive_behaviour=False
    )
    if not matches:
        raise FormatError(f"not text in {encoding or 'UTF-8, UTF-16, GBK or Windows-1252'}; set the encoding")
    match = min(matches, key=lambda match: match.encoding != "utf_8")
    return str(match), match.encoding


def as_json(text: str) -> bytes:
    if not text.strip():
        raise FormatError("the file is empty")
    if "NaN" in text or "Infinity" in text:  # Python writes these, though JSON has neither
        text = _STRING_OR_NAN.sub(lambda match: match[1] or "null", text)
    return text.encode()


def outline_json(text: str) -> Document | list[msgspec.Raw]:
    """The top level of a JSON document. Its values stay unparsed, which takes a fraction of the memory."""
    return msgspec.json.decode(as_json(text), type=Document | list[msgspec.Raw])


def is_object(raw: msgspec.Raw) -> bool:
    return memoryview(raw)[0] == ord("{")


def members(raw: msgspec.Raw) -> Document:
    return msgspec.json.decode(raw, type=Document)


def items(raw: msgspec.Raw) -> list[msgspec.Raw]:
    return msgspec.json.decode(raw, type=list[msgspec.Raw])


def parse(raw: msgspec.Raw | bytes | str) -> Any:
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


def label(value: Any) -> str:
    """A class or an id as text, whether the file has it as text or as a number; empty if it has none."""
    if isinstance(value, dict | list):
        raise FormatError(f"{value!r:.40} is not a name")
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)


def tidy(name: str) -> str:
    """A name without the differences that nobody can see."""
    return re.sub(r"[\t\r\n\xa0]+", " ", unicodedata.normalize("NFC", name)).strip()

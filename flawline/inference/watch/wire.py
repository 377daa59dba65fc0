"""What a running station hands over. Plain data, which msgspec can spool."""

from datetime import datetime
from typing import Any
from uuid import UUID

from msgspec import Struct


class UsedModel(Struct, frozen=True):
    label: str
    key: str = ""  # of a registered model


class Inspected(Struct, frozen=True, kw_only=True):
    key: UUID  # made once, with the verdict
    time: datetime
    result: dict[str, Any]  # a PartVerdict as JSON
    product: str  # the name of the station whose settings judged the part
    revision: int  # of that station
    models: list[UsedModel] = []
    images: dict[str, bytes] = {}  # by view, the first file that came for it, readable or not
    sequence: int = 0
    milliseconds: float = 0


class OutputState(Struct, frozen=True):
    name: str
    ok: bool
    detail: str = ""  # operators read this, so it holds no address and no secret


class LineStatus(Struct, frozen=True, kw_only=True):
    runner: str  # the same after a restart on this host and data folder
    host: str
    started: datetime
    product: str
    revision: int
    products: list[str] = []
    models: list[str] = []
    last_part: datetime | None = None  # the `time` of the newest verdict
    rate: float = 0  # parts a second
    backlog: int = 0  # records not yet stored
    problem: str = ""
    outputs: list[OutputState] = []

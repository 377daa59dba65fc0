from typing import Any

import orjson
from django.db import models


class JsonTextField(models.Field):
    """JSON that is never queried: several times faster than JSONField, and it keeps key order and any character."""

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else orjson.loads(value)

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()

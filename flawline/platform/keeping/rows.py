"""Tables as plain values that mean the same in SQLite and PostgreSQL."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import msgspec
from django.apps import apps as present_apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Field, Model

# By internal type. The drivers take and give the first kind as it is; the second goes through Django.
_INTEGERS = {f"{sign}{size}IntegerField" for sign in ("", "Positive") for size in ("", "Small", "Big")}
_TEXTS = {"CharField", "TextField", "JSONField"}
PLAIN = _INTEGERS | _TEXTS | {"AutoField", "BigAutoField", "FloatField", "BinaryField", "GenericIPAddressField"}
CONVERTED = {"BooleanField", "DateField", "DateTimeField", "UUIDField"}

_CHUNK_BYTES, _CHUNK_ROWS = 2 * 2**20, 10_000
_JSON_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


class Chunk(msgspec.Struct):
    table: str
    columns: list[str]
    rows: list[list[Any]]


def kept_tables(apps: Apps = present_apps) -> dict[str, type[Model]]:
    """All of Flawline's own. Django's hold only logins, and permissions that nothing uses."""
    ours = {app.rpartition(".")[2] for app in settings.FLAWLINE_APPS}
    return {
        model._meta.db_table: model
        for model in apps.get_models(include_auto_created=True)
        if {(field.related_model or model)._meta.app_label for field in fields_of(model)} <= ours
    }


def fields_of(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.fields if field.concrete]


def stored_field(field: Any) -> Field:
    return stored_field(field.target_field) if field.is_relation else field


@contextmanager
def snapshot() -> Iterator[None]:
    """In the block, the database stays as it was at the first read. Writers do not wait."""
    sqlite: Any = connection
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def read_chunks(model: type[Model]) -> Iterator[tuple[int, bytes]]:
    """Each `Chunk` as MessagePack, with its number of rows. Raw SQL is several times faster than the ORM here."""
    table, fields = model._meta.db_table, fields_of(model)
    columns = [field.column for field in fields]
    converters = {index: _reader(field) for index, field in _converted(fields)}
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {_listed(columns)} FROM {_listed([table])}")
        count = 4  # a row may hold megabytes
        while rows := cursor.fetchmany(count):
            data = msgspec.msgpack.encode(Chunk(table, columns, _changed(rows, converters)))
            yield len(rows), data
            count = max(1, min(4 * count, _CHUNK_ROWS, count * _CHUNK_BYTES // len(data)))


def write_chunk(model: type[Model], chunk: Chunk) -> int:
    """Returns how many values had to change, because PostgreSQL stores no NUL character."""
    by_column = {field.column: field for field in fields_of(model)}
    if sorted(chunk.columns) != sorted(by_column) or any(len(row) != len(by_column) for row in chunk.rows):
        raise ValueError("its columns are not those of its release")
    fields = [by_column[column] for column in chunk.columns]
    rows = _changed(chunk.rows, {index: _writer(field) for index, field in _converted(fields)})
    insert = f"INSERT INTO {_listed([chunk.table])} ({_listed(chunk.columns)}) VALUES "
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"{insert}({', '.join(['%s'] * len(fields))})", rows)
            return 0
        mended = _replace_nuls(fields, rows)
        import_module("psycopg2.extras").execute_values(cursor, f"{insert}%s", rows, page_size=1000)
        return mended


def _listed(names: list[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def _converted(fields: list[Any]) -> Iterator[tuple[int, Field]]:
    stored = enumerate(map(stored_field, fields))
    return ((index, field) for index, field in stored if field.get_internal_type() not in PLAIN)


def _reader(field: Field) -> Callable[[Any], Any]:
    database, column = transaction.get_connection(), field.cached_col
    converters = database.ops.get_db_converters(column)

    def read(value: Any) -> Any:
        for convert in converters:
            value = convert(value, column, database)
        return value

    return read


def _writer(field: Field) -> Callable[[Any], Any]:
    database = transaction.get_connection()
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def _changed(rows: list[Any], changes: dict[int, Callable[[Any], Any]]) -> list[Any]:
    rows = list(map(list, rows)) if changes else rows
    for index, change in changes.items():
        for row in rows:
            if row[index] is not None:
                row[index] = change(row[index])
    return rows


def _replace_nuls(fields: list[Any], rows: list[list[Any]]) -> int:
    count = 0
    for index, field in enumerate(fields):
        if (kind := field.get_internal_type()) in _TEXTS:
            nul = r"\u0000" if kind == "JSONField" else "\0"
            for row in rows:
                if (text := row[index]) and nul in text:
                    row[index] = (
                        _JSON_NUL.sub("\\1\ufffd", text) if kind == "JSONField" else text.replace(nul, "\ufffd")
                    )
                    count += row[index] != text
    return count

"""The last id that each table has given out.

Labels name deleted classes, and verdicts name pruned pictures, so an id must never be given out again.
"""

from collections.abc import Mapping

from django.db import connection

_SEQUENCES = """
    SELECT owner.relname, sequence.oid FROM pg_class sequence
    JOIN pg_depend link ON link.objid = sequence.oid AND link.classid = 'pg_class'::regclass
    JOIN pg_class owner ON owner.oid = link.refobjid AND link.refclassid = 'pg_class'::regclass
    WHERE sequence.relkind = 'S' AND pg_table_is_visible(owner.oid)
"""


def read_counters() -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        else:
            cursor.execute(f"SELECT relname, pg_sequence_last_value(oid) FROM ({_SEQUENCES}) AS sequences")
        return {table: last for table, last in cursor.fetchall() if last}


def raise_counters(counters: Mapping[str, int]) -> None:
    present = read_counters()
    with connection.cursor() as cursor:
        for table, last in counters.items():
            if last <= present.get(table, 0):
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
            else:
                cursor.execute(f"SELECT setval(oid, %s) FROM ({_SEQUENCES}) AS s WHERE relname = %s", [last, table])

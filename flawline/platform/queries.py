"""For the few queries that each request makes: Django takes longer to write their SQL than the database to answer."""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any

from django.db import connections
from django.db.models import QuerySet

_STAND_IN = 1_987_654_321


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Makes a function of integers and texts give its queryset's rows, with SQL that is written only once.

    It must hand its arguments to `filter` as they are, and depend on nothing else that changes, such as the time.
    """

    @cache
    def written(*kinds: type) -> tuple[Any, Any, str, Any, list[Any]]:
        stand_ins = [kind(_STAND_IN + place) for place, kind in enumerate(kinds)]
        queryset = build(*stand_ins)
        compiler = queryset.query.get_compiler(queryset.db)
        sql, params = compiler.as_sql()
        if any(stand_in not in params for stand_in in stand_ins):
            raise TypeError(f"{build.__name__} changes its arguments, so it cannot be prepared")
        return queryset, compiler, sql, params, stand_ins

    @wraps(build)
    def rows(*arguments: int | str) -> list[Any]:
        if any(isinstance(argument, int) and abs(argument) >= 2**63 for argument in arguments):
            return []  # no column holds such a number, and SQLite would refuse it
        queryset, compiler, sql, params, stand_ins = written(*map(type, arguments))
        given = tuple(arguments[stand_ins.index(param)] if param in stand_ins else param for param in params)
        compiler, query = copy(compiler), copy(queryset.query)
        compiler.connection, compiler.as_sql = connections[queryset.db], lambda: (sql, given)
        query.get_compiler = lambda *args, **kwargs: compiler
        fresh = object.__new__(type(queryset))  # `copy` would run the query
        vars(fresh).update(vars(queryset), _query=query)
        return list(fresh)

    return rows

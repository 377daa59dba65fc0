"""Schemathesis against the API's own schema: `python -m tests.support.fuzzing --help`.

The app runs in this process, on a data folder of its own. Each request is undone afterwards, so the ids stay real and
no job that it queues is ever run. Connections, programs and files outside the data folder are refused and reported.
"""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
import traceback
import zoneinfo
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import schemathesis
from django.conf import settings
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection, transaction
from django.urls import resolve
from schemathesis.engine import events, from_schema

from flawline.platform.bootstrap import open_data_folder
from tests.support import guards

ROOT = Path(__file__).parents[2]
LIBRARIES = [ROOT, sys.prefix, sys.base_prefix, "/proc", "/sys", "/etc/mime.types", *zoneinfo.TZPATH]
NOT_REACHED = {401, 403, 404, 405, 415}
REAL_SHARE = 0.8  # of the ids and names in a request


class UndoneApp:
    """The WSGI app, with the database and the files put back after each request."""

    def __init__(self, fault):
        self._app, self._fault, self.answering = get_wsgi_application(), fault, False
        self._files, self._copy = settings.HOME / "files", settings.HOME / "files-before"
        shutil.copytree(self._files, self._copy)
        for signal in (signals.request_started, signals.request_finished):
            signal.disconnect(close_old_connections)
        signals.got_request_exception.connect(self._note_exception)

    def __call__(self, environ, start_response):
        changes, body = environ["REQUEST_METHOD"] != "GET", []
        with transaction.atomic():
            self.answering = True
            try:
                response = self._app(environ, start_response)
                body = list(response)
                response.close()
                if changes and response.status_code < 300:
                    connection.check_constraints()  # as a commit would
            except Exception:
                self._note_exception()
            finally:
                self.answering = False
                transaction.set_rollback(True)
        if changes:
            shutil.copytree(self._copy, self._files, copy_function=_restore, dirs_exist_ok=True)
        return body

    def _note_exception(self, **_):
        self.answering = False
        self._fault(traceback.format_exc(-6))


def _restore(source, target):
    return Path(target).exists() or shutil.copy(source, target)


def with_real_values(value, real, chance):
    """Left to itself, a fuzzer hardly ever names something that exists."""
    if isinstance(value, list):
        return [with_real_values(item, real, chance) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: chance.choice(real[key])
        if key in real and chance.random() < REAL_SHARE
        else with_real_values(item, real, chance)
        for key, item in value.items()
    }


def fuzz(examples, seed, only, boundaries):
    """Gives the faults, and each operation's statuses."""
    from drf_spectacular.generators import SchemaGenerator

    from tests.support.furnished import furnish

    project = furnish()
    faults, statuses, chance = defaultdict(list), defaultdict(Counter), random.Random(seed)
    current = {}

    def fault(text):
        faults[text].append(current.get("request", ""))

    app = UndoneApp(fault)
    guards.refuse_connections([], fault)
    guards.refuse_files(settings.HOME, LIBRARIES, lambda: app.answering, fault)
    phases = {"examples": False, "stateful": False, "coverage": boundaries}
    config = {
        "seed": seed,
        "headers": {"Authorization": f"Bearer {project.token}", "X-CSRFToken": "c" * 32},
        "checks": {"enabled": False},
        "suppress-health-check": ["all"],
        "generation": {
            "max-examples": examples,
            "no-shrink": True,
            "database": "none",
            "with-security-parameters": False,
        },
        "phases": {name: {"enabled": enabled} for name, enabled in phases.items()},
    }
    document = SchemaGenerator().get_schema(public=True)
    document["paths"] = {path: item for path, item in document["paths"].items() if re.search(only, path)}
    schema = schemathesis.openapi.from_dict(document, config=schemathesis.Config.from_dict(config))
    schema.app = app

    @schemathesis.hook
    def before_call(context, case, kwargs):
        first = not statuses[case.operation.label]
        if case.path_parameters and (first or chance.random() < REAL_SHARE):
            view = resolve(re.sub(r"{\w+}", "1", case.path)).func.cls
            case.path_parameters = {name: project.path_value(view, case.path, name) for name in case.path_parameters}
        case.query = with_real_values(case.query, project.values | project.query_values, chance)
        case.body = with_real_values(case.body, project.values, chance)
        if isinstance(case.body, dict) and isinstance(case.body.get("path"), str):
            case.body["path"] = str(settings.HOME / "scratch")  # never a folder of the fuzzer's invention
        if case.media_type == "application/octet-stream" and chance.random() < 0.3:
            case.body = project.picture
        case.headers, case.cookies = {**(case.headers or {})}, {"flawline_csrf": "c" * 32}
        if "If-Match" in case.headers and chance.random() < REAL_SHARE:
            case.headers["If-Match"] = '"1"'
        current["request"] = f"{case.operation.label} {case.path_parameters} {case.query} {case.body!r:.600}"

    @schemathesis.hook
    def after_call(context, case, response):
        statuses[case.operation.label][response.status_code] += 1
        if response.status_code >= 500:
            fault(f"{case.operation.label} answered {response.status_code}")

    for event in from_schema(schema).execute():
        if isinstance(event, events.NonFatalError | events.FatalError):
            error = event.value if isinstance(event, events.NonFatalError) else event.exception
            fault(f"Schemathesis failed at {getattr(event, 'label', 'the start')}: {error!r:.500}")
    operations = [f"{method.upper()} {path}" for path, item in document["paths"].items() for method in item]
    return faults, {name: statuses[name] for name in operations}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="Random requests for each operation.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="A pattern for the paths.")
    parser.add_argument("--boundaries", action="store_true", help="Also try each field's limits and wrong types.")
    parser.add_argument("--postgres", action="store_true", help="Start PostgreSQL, and use it in place of SQLite.")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("FLAWLINE_", "DATABASE_URL", "AWS_"))]:
        del os.environ[name]
    with ExitStack() as stack:
        if options.postgres:
            from tests.support.services import postgres

            os.environ["DATABASE_URL"] = stack.enter_context(postgres())
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="flawline-fuzzing-"))
        os.environ.update(FLAWLINE_HOME=home, HF_HOME=home, HF_HUB_OFFLINE="1")
        os.chdir(home)
        tempfile.tempdir, sys.dont_write_bytecode = home, True
        open_data_folder()
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        faults, statuses = fuzz(options.examples, options.seed, options.only, options.boundaries)
    unreached = [name for name, seen in statuses.items() if not set(seen) - NOT_REACHED]
    refused = [name for name, seen in statuses.items() if all(status >= 300 for status in seen)]
    for text, requests in faults.items():
        print(f"FAULT, {len(requests)} times, as in {min(requests, key=len)!a}\n{text}")
    print("Never got past a refusal:", *refused, sep="\n  ")
    print("Never reached:", *unreached, sep="\n  ")
    total = sum(statuses.values(), Counter())
    print(f"{total.total():,} requests to {len(statuses)} operations: {dict(sorted(total.items()))}")
    sys.exit(bool(faults or unreached))


if __name__ == "__main__":
    main()

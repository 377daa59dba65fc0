"""Schemathesis against the API's own schema: `python -m tests.support.fuzzing --help`.

The app runs in this process, on a data folder of its own. Each request is undone afterwards, so the ids stay real and
no job that it queues is ever run. Connections, programs and files outside the data folder are refused and reported.
"""

import argparse
import copy
import logging
import os
import random
import re
import shutil
import sys
import tempfile
import traceback
import zoneinfo
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import SkipTest

import hypothesis
import schemathesis
from django.conf import settings
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection, transaction
from django.urls import resolve
from schemathesis import GenerationMode

from flawline.platform.bootstrap import open_data_folder
from tests.support import guards

ROOT = Path(__file__).parents[2]
LIBRARIES = [ROOT, sys.prefix, sys.base_prefix, "/proc", "/sys", "/etc/mime.types", *zoneinfo.TZPATH]
LIBRARIES += filter(None, [sys.pycache_prefix])
NOT_REACHED = {401, 403, 404, 405, 415}
REAL_SHARE = 0.8  # of the ids and names in a request
CSRF = "c" * 32
_NUMBERS = [0, -1, 2**31, 2**63, 10**30]
AWKWARD = {
    str: ["", "\0", "x" * 5000, "../%s{0}\n😀", "nan", "9" * 30, "0001-01-01T00:00:00+23:00", None],
    int: [*_NUMBERS, None],
    float: [*_NUMBERS, 1e-300, 1e308, -1e308],
    bool: [None],
    list: [[], [None], {}],
    dict: [{}, [], {"\0": "\0"}],
}
GENERATING = hypothesis.settings(
    database=None, deadline=None, phases=[hypothesis.Phase.generate], suppress_health_check=list(hypothesis.HealthCheck)
)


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
                response = self._app({"REMOTE_ADDR": guards.HOST, **environ}, start_response)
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
        self._fault(traceback.format_exc(-4, chain=False))


def _restore(source, target):
    return Path(target).exists() or shutil.copy(source, target)


def with_real_values(value, real, chance, share):
    """Left to itself, a fuzzer hardly ever names something that exists."""
    if isinstance(value, list):
        return [with_real_values(item, real, chance, share) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: chance.choice(real[key])
        if key in real and chance.random() < share
        else with_real_values(item, real, chance, share)
        for key, item in value.items()
    }


def places(value, path=()):
    """Each value within a request, by its path. Of a list, the first and the last item stand for all."""
    yield path, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from places(item, (*path, key))
    elif isinstance(value, list) and value:
        for index in {0, len(value) - 1}:
            yield from places(value[index], (*path, index))


def replaced(value, path, new):
    if not path:
        return new
    value = copy.copy(value)
    value[path[0]] = replaced(value[path[0]], path[1:], new)
    return value


class Fuzzer:
    def __init__(self, project, seed):
        self.faults, self.statuses = set(), defaultdict(Counter)
        self._project, self._seed, self._request = project, seed, ""
        self.app = UndoneApp(self.fault)

    def fault(self, text):
        if text not in self.faults:
            print(f"FAULT in {self._request}\n{text}", flush=True)
        self.faults.add(text)

    def fuzz(self, operation, examples, variants):
        """Schemathesis's requests, then those that got furthest with one value changed to an awkward one."""
        chance, sent = random.Random(f"{self._seed} {operation.label}"), []
        for case in self._cases(operation, examples):
            request = self._made_real(case, chance, share=REAL_SHARE if sent else 1)
            sent.append((self._send(case, request) >= 300, case, request))
        tries = {}
        for _, case, request in sorted(sent, key=lambda row: row[0]):
            for path, value in places(request):
                if len(path) < 2 or path == ("path_parameters", "id"):  # that would only give 404s
                    continue
                for number, awkward in enumerate(AWKWARD.get(type(value), ())):
                    tries.setdefault((path, type(value), number), (case, replaced(request, path, awkward)))
        for case, request in chance.sample(list(tries.values()), min(variants, len(tries))):
            self._send(case, request)

    def _cases(self, operation, examples):
        cases = []
        for mode, count in ((GenerationMode.POSITIVE, examples), (GenerationMode.NEGATIVE, examples // 4)):
            if count:
                limits = hypothesis.settings(GENERATING, max_examples=count)
                draw = hypothesis.given(operation.as_strategy(mode))(lambda case: cases.append(case))
                with suppress(SkipTest, hypothesis.errors.Unsatisfiable):  # not every request can be made invalid
                    hypothesis.seed(self._seed)(limits(draw))()
        return cases

    def _made_real(self, case, chance, share):
        project, view = self._project, resolve(re.sub(r"{\w+}", "1", case.path)).func.cls
        ids = {name: project.path_value(view, case.path, name) for name in case.path_parameters or ()}
        wants_picture = case.media_type == "application/octet-stream" and chance.random() < share
        return {
            "path_parameters": ids if chance.random() < share else case.path_parameters,
            "query": with_real_values(case.query, project.values | project.query_values, chance, share),
            "body": project.picture if wants_picture else with_real_values(case.body, project.values, chance, share),
        }

    def _send(self, case, request):
        if isinstance(request["body"], dict) and isinstance(request["body"].get("path"), str):
            request = replaced(request, ("body", "path"), str(settings.SCRATCH))  # never a folder of its invention
        case.path_parameters, case.query, case.body = request.values()
        self._request = f"{case.operation.label} {request!a:.1500}"
        headers = {"Authorization": f"Bearer {self._project.token}", "X-CSRFToken": CSRF, "If-Match": '"1"'}
        status = case.call(app=self.app, headers=headers, cookies={"flawline_csrf": CSRF}).status_code
        self.statuses[case.operation.label][status] += 1
        if status > 500:  # a 500 comes with its traceback
            self.fault(f"{case.operation.label} answered {status}")
        return status


def run(options):
    from drf_spectacular.generators import SchemaGenerator

    from tests.support.furnished import furnish

    fuzzer = Fuzzer(furnish(), options.seed)
    guards.refuse_connections([], fuzzer.fault)
    guards.refuse_files(settings.HOME, LIBRARIES, lambda: fuzzer.app.answering, fuzzer.fault)
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True), config=config)
    schema.app = fuzzer.app
    statuses, sys.dont_write_bytecode = {}, True
    for operation in (result.ok() for result in schema.get_all_operations()):
        if re.search(options.only, operation.label):
            fuzzer.fuzz(operation, options.examples, options.variants)
            statuses[operation.label] = fuzzer.statuses[operation.label]
    return fuzzer.faults, statuses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="Random requests for each operation.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="A pattern for the methods and paths.")
    parser.add_argument("--variants", type=int, default=1000, help="Awkward requests for each, at most.")
    parser.add_argument("--postgres", action="store_true", help="Start PostgreSQL, and use it in place of SQLite.")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("FLAWLINE_", "DATABASE_URL", "AWS_"))]:
        del os.environ[name]
    with ExitStack() as stack:
        if options.postgres:
            from tests.support.services import Postgres

            os.environ["DATABASE_URL"] = stack.enter_context(Postgres()).new_database(migrated=False)
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="flawline-fuzzing-"))
        os.environ.update(FLAWLINE_HOME=home, HF_HOME=home, HF_HUB_OFFLINE="1")
        os.chdir(home)
        tempfile.tempdir = home
        open_data_folder()
        logging.disable()
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        faults, statuses = run(options)
    unreached = [name for name, seen in statuses.items() if not set(seen) - NOT_REACHED]
    refused = [name for name, seen in statuses.items() if all(status >= 300 for status in seen)]
    print("Never got past a refusal:", *refused, sep="\n  ")
    print("Never reached:", *unreached, sep="\n  ")
    total = sum(statuses.values(), Counter())
    print(f"{total.total():,} requests to {len(statuses)} operations: {dict(sorted(total.items()))}")
    sys.exit(bool(faults or unreached))


if __name__ == "__main__":
    main()

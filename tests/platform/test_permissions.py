"""Every endpoint and method in the URL table, against every kind of caller.

Each handler is replaced by one that only says it was reached. So a new endpoint needs no sample request,
and an answer of 400 cannot pass for a refusal.
"""

import itertools
import re
from collections import Counter
from typing import NamedTuple

import pytest
from django.db import models
from django.http import HttpResponse
from django.urls import URLResolver, get_resolver
from django.utils import timezone
from rest_framework.test import APIClient

from flawline.platform.jobs.kinds import job_kinds
from flawline.platform.models import Job, Project
from flawline.platform.projects import create_project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import ALLOWED, Role

REACHED = 299
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CALLERS = [*Role.values, "outsider", "administrator", "nobody"]

# Whatever is not a ProjectEndpoint must be listed here, with who may call it.
PAGES = {"/healthz", "/^(?!api/|static/)"}
OUTSIDE_PROJECTS = {
    "/api/session/": "anyone",
    "/api/setup/": "anyone",
    "/api/accounts/": "administrators",
    "/api/accounts/ID/": "administrators",
    "/api/accounts/ID/tokens/": "administrators",
    "/api/audit/": "administrators",
    "/api/docs/": "accounts",
    "/api/schema/": "accounts",
    "/api/password/": "accounts",
    "/api/projects/": "accounts",
    "/api/roles/": "accounts",
    "/api/export-formats/": "accounts",
    "/api/steps/": "accounts",
    "/api/station-tables/": "accounts",
    "/api/stations/ID/line/": "administrators",
    "/api/recipes/": "accounts",
    "/api/overview/": "accounts",
    "/api/workers/": "accounts",
    "/api/tokens/": "accounts",
    "/api/tokens/ID/": "accounts",
}

# Written by hand, apart from the table of roles and from each endpoint's `needs`, to catch a slip in either.
# For the roles that are held to a few changes, these are all the requests other than GET that they may make.
LABELLING = {
    "PUT /api/images/ID/labels/",
    "POST /api/images/ID/submit/",
    "POST /api/images/ID/confirm/",
    "POST /api/images/ID/skip/",
    "POST /api/images/ID/keep/",
    "POST /api/images/ID/comments/",
    "POST /api/comments/ID/answers/",
    "PUT /api/comments/ID/resolution/",
    "POST /api/projects/ID/work/next/",
    "DELETE /api/projects/ID/work/skips/",
    "POST /api/images/ID/wand/",
    "POST /api/images/ID/sam/",
    "POST /api/images/ID/sam/prepare/",
}
REVIEWING = {
    "POST /api/images/ID/approve/",
    "POST /api/images/ID/send-back/",
    "POST /api/projects/ID/approvals/",
    "POST /api/projects/ID/assignments/",
    "DELETE /api/projects/ID/suggestions/",
    "PUT /api/findings/ID/rejection/",
    *(f"POST /api/projects/ID/bulk/{action}/" for action in ("good", "tag", "defects", "undo")),
}
EXPORTING = {"POST /api/projects/ID/exports/", "POST /api/jobs/ID/cancel/", "POST /api/jobs/ID/retry/"}
STORE_NOTHING = {
    "POST /api/images/ID/spots/",
    "POST /api/models/ID/predict/",
    "POST /api/projects/ID/predict/",
    "POST /api/projects/ID/station-preview/",
}
OPERATING = {"POST /api/stations/ID/product/", "POST /api/parts/ID/dispute/"}
CHANGES = {
    "labeller": LABELLING,
    "reviewer": LABELLING | REVIEWING | OPERATING | STORE_NOTHING,
    "operator": OPERATING | STORE_NOTHING,
    "manager": EXPORTING | STORE_NOTHING,
}
OWNERS_ONLY = {
    "PUT /api/projects/ID/",
    "DELETE /api/projects/ID/",
    "POST /api/projects/ID/members/",
    "PUT /api/members/ID/",
    "DELETE /api/members/ID/",
    "GET /api/projects/ID/audit/",
}
HIDDEN_FROM = {
    "labeller": r"export|import|upload|job|version|member|progress|assignment|"
    r"overview|run|sweep|model|evaluation|comparison|station|predict|batch|verdict",
    "reviewer": r"(exports|models|batches)/ID/file|upload",
}


class Operation(NamedTuple):
    method: str
    route: str
    view: type

    @property
    def name(self):
        return f"{self.method} {short(self.route)}"


def short(route):
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda match: match[1].upper(), route)


def routes(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern), getattr(entry.callback, "cls", None)


ROUTES = list(routes(get_resolver()))
OPERATIONS = [
    Operation(method, route, view) for route, view in ROUTES for method in METHODS if hasattr(view, method.lower())
]
IN_PROJECTS = [operation for operation in OPERATIONS if issubclass(operation.view, ProjectEndpoint)]
NUMBERS = itertools.count(1)


def make(model, project, made):
    """A row in `project`, with every field filled in. `made` holds the one row of each model."""
    if model is Project:
        return project
    if model not in made:
        made[model] = None  # ends circles of optional references
        fields = (field for field in model._meta.concrete_fields if not field.auto_created)
        values = {field.name: some_value(field, project, made) for field in fields if not field.has_default()}
        made[model] = model.objects.create(**values)
    return made[model]


def some_value(field, project, made):
    if field.is_relation:
        return make(field.related_model, project, made)
    if field.choices:
        return field.choices[0][0]
    if isinstance(field, models.DateTimeField):
        return None if field.null else timezone.now()
    if isinstance(field, models.CharField | models.TextField | models.JSONField):
        return str(next(NUMBERS))
    return False if isinstance(field, models.BooleanField) else next(NUMBERS)


def url(operation, project, made):
    """Names an object of `project`. Other parts of the path do not matter to a handler that is never run."""
    route = operation.route
    if issubclass(operation.view, ProjectEndpoint):
        route = route.replace("<int:id>", str(make(operation.view.targets.model, project, made).pk))
    return re.sub(r"<[^>]+>", "1", route)


@pytest.fixture
def caller(client_for, monkeypatch):
    for method, _, view in OPERATIONS:
        for handler in {method.lower(), "head" if method == "GET" else method.lower()}:
            monkeypatch.setattr(view, handler, lambda *args, **kwargs: HttpResponse(status=REACHED), raising=False)

    def make_client(who):
        client = APIClient() if who == "nobody" else client_for(who)
        if who != "nobody":  # owning another project must count for nothing here
            create_project(f"own of {who}", owner=client.user)
        return client

    return make_client


def expected_status(operation, who):
    audience = OUTSIDE_PROJECTS.get(short(operation.route))
    if audience == "anyone" or who == "administrator":
        return REACHED
    if who == "nobody":
        return 401
    if audience:
        return REACHED if audience == "accounts" else 403
    assert operation in IN_PROJECTS, f"Say in OUTSIDE_PROJECTS who may call {operation.name}"
    if who == "outsider":
        return 404
    return REACHED if operation.view.needs[operation.method] in ALLOWED[who] else 403


def test_every_endpoint_falls_under_a_rule():
    others = {short(route) for route, view in ROUTES if not (view and issubclass(view, ProjectEndpoint))}
    assert others == PAGES | set(OUTSIDE_PROJECTS)
    assert not [route for route, count in Counter(route for route, _ in ROUTES).items() if count > 1]
    for operation in IN_PROJECTS:
        assert "<int:id>" in operation.route, operation.name
        assert operation.method in operation.view.needs, operation.name


@pytest.mark.parametrize("who", CALLERS)
def test_every_endpoint_follows_the_table(caller, project, who):
    client, made, got, expected = caller(who), {}, {}, {}
    for operation in OPERATIONS:
        for method in {operation.method, "HEAD" if operation.method == "GET" else operation.method}:
            got[method, operation.route] = client.generic(method, url(operation, project, made)).status_code
            expected[method, operation.route] = expected_status(operation, who)
    assert got == expected


def allowed_to(role):
    return {operation.name for operation in IN_PROJECTS if expected_status(operation, role) == REACHED}


@pytest.mark.parametrize("role", CHANGES)
def test_a_role_changes_only_what_is_listed(role):
    assert {name for name in allowed_to(role) if not name.startswith("GET")} == CHANGES[role]


@pytest.mark.parametrize("role", HIDDEN_FROM)
def test_a_role_reads_nothing_that_is_hidden_from_it(role):
    assert not {name for name in allowed_to(role) if re.search(HIDDEN_FROM[role], name)}


def test_owners_do_everything_and_engineers_all_but_manage_the_project():
    everything = {operation.name for operation in IN_PROJECTS}
    assert allowed_to("owner") == everything
    assert everything - allowed_to("engineer") == OWNERS_ONLY


def test_managers_read_everything():
    hidden = {operation.name for operation in IN_PROJECTS if operation.method == "GET"} - allowed_to("manager")
    for_forms = {"GET /api/uploads/ID/", "GET /api/projects/ID/training-defaults/"}
    assert hidden - OWNERS_ONLY == for_forms


def test_a_manager_controls_no_job_but_their_own_export(client_for, project):
    manager, owner = client_for("manager"), client_for("owner")
    allowed = set()
    for kind, creator, step in itertools.product(job_kinds(), (manager.user, owner.user), ("cancel", "retry")):
        state = Job.State.QUEUED if step == "cancel" else Job.State.FAILED
        job = project.jobs.create(kind=kind, creator=creator, state=state)
        if manager.post(f"/api/jobs/{job.pk}/{step}/").status_code != 403:
            allowed.add((kind, creator, step))
    assert allowed == {("export", manager.user, "cancel"), ("export", manager.user, "retry")}

"""The base classes of all endpoints."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar, cast

from django.core.files.storage import default_storage
from django.db.models import Model, QuerySet
from django.http import FileResponse, HttpResponse
from rest_framework.exceptions import MethodNotAllowed, NotFound, PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from flawline.platform import logs
from flawline.platform.models import Job, Project, User
from flawline.platform.queries import prepared
from flawline.platform.roles import ALLOWED, Action

Target = TypeVar("Target", bound=Model)


class IsAdministrator(BasePermission):
    message = "Only administrators may do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return bool(getattr(request.user, "is_superuser", False))


class Endpoint(GenericAPIView):
    """Needs a login."""

    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def perform_authentication(self, request: Request) -> None:
        logs.note(user=getattr(request.user, "username", None))

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def json(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request.data)  # the parser takes nothing but an object

    def body(self, serializer: type[BaseSerializer], **options: Any) -> dict[str, Any]:
        return _validated(serializer(data=self.request.data, **options))

    def query(self, serializer: type[BaseSerializer]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.query_params))


class ProjectEndpoint(Endpoint, Generic[Target]):
    """Needs a role in the project that holds the object which the URL's `id` names.

    Outsiders get the same 404 as for an object that does not exist.
    """

    targets: ClassVar[QuerySet[Any]] = Project.objects.all()  # projects, or objects that have a `project`
    needs: ClassVar[dict[str, Action]]  # by HTTP method

    target: Target
    project: Project
    role: str

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method not in self.needs:
            raise MethodNotAllowed(method)
        if (target := next(iter(_by_id(self.targets)(kwargs["id"])), None)) is None:
            raise NotFound
        self.target, self.project = target, target if isinstance(target, Project) else target.project
        logs.note(project=self.project.pk, job=target.pk if isinstance(target, Job) else None)
        if (role := self.project.role_of(self.user)) is None:
            raise NotFound
        self.role = role
        self.require(self.needs[method])

    def may(self, action: Action) -> bool:
        return action in ALLOWED[self.role]

    def require(self, action: Action) -> None:
        if not self.may(action):
            raise PermissionDenied(f"Your role in this project, {self.role}, does not allow this.")


@cache
def _by_id(targets: QuerySet[Any]) -> Callable[[int], list[Any]]:
    return prepared(lambda key: targets.filter(pk=key))


def _validated(serializer: BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def picture(data: bytes, content_type: str) -> HttpResponse:
    """Browsers keep it, so pages add `?v=DIGEST`: another installation may give the same id to another image."""
    return HttpResponse(data, content_type, headers={"Cache-Control": "private, max-age=86400"})


def download(stored_name: str, filename: str) -> FileResponse:
    """A stored file, streamed, that a browser saves and never shows."""
    try:
        file = default_storage.open(stored_name)
    except FileNotFoundError:
        raise NotFound("This file is no longer kept.") from None
    response = FileResponse(file, as_attachment=True, filename=filename, content_type="application/octet-stream")
    response.block_size, response["Content-Length"] = 2**18, file.size
    return response

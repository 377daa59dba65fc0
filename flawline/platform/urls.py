"""Each module in an app's `api` package brings its own `urlpatterns`. Other paths get the app's page."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, include, path, re_path
from django.views.decorators.http import require_safe
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView


def api_patterns() -> Iterator[URLPattern]:
    for app in settings.FLAWLINE_APPS:
        for module in pkgutil.iter_modules(import_module(f"{app}.api").__path__, f"{app}.api."):
            yield from getattr(import_module(module.name), "urlpatterns", ())


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"ready": True})


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    index = settings.WEB_ROOT / "index.html"
    if not index.exists():
        return HttpResponse("The pages are not built. Run `make frontend`.", "text/plain", status=503)
    return HttpResponse(index.read_bytes(), headers={"Cache-Control": "no-cache"})


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    return JsonResponse({"detail": "Not found. The API's paths end in a slash; see /api/docs/."}, status=404)


def handler500(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": "The server met an unexpected error. Its log has the cause."}, status=500)


urlpatterns = [
    path("healthz", health),
    path("api/", include(list(api_patterns()))),
    path("api/schema/", SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]), name="schema"),
    path("api/docs/", SpectacularSwaggerView.as_view(url_name="schema")),
    re_path(r"^(?!api/|static/)", page),
]

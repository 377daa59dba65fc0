"""Each module in an app's `api` package brings its own `urlpatterns`. Other paths get the app's page."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, include, path, re_path
from django.views.decorators.http import require_safe
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from flawline.platform.browser_policy import as_page
from flawline.platform.faults import DATABASE_DOWN, fault_of


def api_patterns() -> Iterator[URLPattern]:
    for app in settings.FLAWLINE_APPS:
        for module in pkgutil.iter_modules(import_module(f"{app}.api").__path__, f"{app}.api."):
            yield from getattr(import_module(module.name), "urlpatterns", ())


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        return JsonResponse({"ready": False, "detail": str(fault_of(error) or DATABASE_DOWN)}, status=503)
    return JsonResponse({"ready": True})


@as_page
@require_safe
def page(request: Any) -> HttpResponse:
    index = settings.WEB_ROOT / "index.html"
    if not index.exists():
        return HttpResponse("The pages are not built. Run `make frontend`.", "text/plain", status=503)
    html = index.read_bytes().replace(b"CSP_NONCE", request.nonce.encode())  # see vite.config.ts
    return HttpResponse(html, headers={"Cache-Control": "no-cache"})


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    return JsonResponse({"detail": "Not found. The API's paths end in a slash; see /api/docs/."}, status=404)


def handler500(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": "The server met an unexpected error. Its log has the cause."}, status=500)


urlpatterns = [
    path("healthz", health),
    path("api/", include(list(api_patterns()))),
    path("api/schema/", SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]), name="schema"),
    path("api/docs/", as_page(SpectacularSwaggerView.as_view(template_name="platform/api_docs.html"))),
    re_path(r"^(?!api/|static/)", page),
]

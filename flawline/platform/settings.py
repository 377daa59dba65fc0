"""Django's settings. All that an administrator sets comes from the environment: see docs/administration.md."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

from flawline import __version__

env = environ.Env()

HOME = Path(env.str("FLAWLINE_HOME", default="") or user_data_path("flawline", appauthor=False)).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SCRATCH = HOME / "scratch"
WEB_ROOT = Path(__file__).parent / "web"


def _generated_key() -> str:
    path = HOME / "secret.key"
    with FileLock(HOME / "secret.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _file_storage(url: str) -> dict[str, Any]:
    if not url:
        return {"BACKEND": "flawline.platform.folders.FolderStorage", "OPTIONS": {"location": HOME / "files"}}
    parts = urlsplit(url)
    if parts.scheme != "s3" or not parts.netloc:
        raise ImproperlyConfigured("FLAWLINE_STORAGE_URL must look like s3://BUCKET or s3://BUCKET/PREFIX")
    options = {"bucket_name": parts.netloc, "location": parts.path.strip("/")}
    return {"BACKEND": "flawline.platform.s3.BucketStorage", "OPTIONS": options}


SECRET_KEY = env.str("FLAWLINE_SECRET_KEY", default="") or _generated_key()
DEBUG = env.bool("FLAWLINE_DEBUG", default=False)
# Nothing is built from the Host header for anyone but its sender, so any name may reach the server.
ALLOWED_HOSTS = env.list("FLAWLINE_ALLOWED_HOSTS", default=["*"])

_database = env.db_url("DATABASE_URL") if env.str("DATABASE_URL", default="") else {}
_database = _database or {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "flawline.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, a transaction that reads and then writes fails at once under contention.
    _database["OPTIONS"] = {"timeout": 30, "transaction_mode": "IMMEDIATE", "init_command": "PRAGMA journal_mode=WAL"}
elif "postgresql" in _database["ENGINE"]:
    # A database host that vanishes without closing its connections is otherwise waited for, for hours.
    _limits = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}
    _database["OPTIONS"] = _limits | _database.get("OPTIONS", {})
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_URL = env.str("FLAWLINE_BROKER_URL", default="") or f"sqla+sqlite:///{HOME / 'broker.sqlite3'}"
WORKER_TIMEOUT = max(env.float("FLAWLINE_WORKER_TIMEOUT", default=45), 3)  # seconds

CACHE_BYTES = env.float("FLAWLINE_CACHE_GB", default=20) * 2**30
STORAGES = {
    "default": _file_storage(env.str("FLAWLINE_STORAGE_URL", default="")),
    "cache": {"BACKEND": "flawline.platform.folders.CacheStorage", "OPTIONS": {"location": HOME / "cache"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

FLAWLINE_APPS = ["flawline.platform", "flawline.annotations", "flawline.training", "flawline.inference"]
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    *FLAWLINE_APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "flawline.platform.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).parents[1] / "locale"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [WEB_ROOT] if WEB_ROOT.is_dir() else []
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/assets/"

AUTH_USER_MODEL = "platform.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies ignore ports, so these names keep clear of other Django sites on the same computer.
SESSION_COOKIE_NAME = "flawline_session"
CSRF_COOKIE_NAME = "flawline_csrf"
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "flawline.platform.rest.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["flawline.platform.rest.codecs.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": ["flawline.platform.rest.codecs.JsonParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "flawline.platform.rest.codecs.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "flawline.platform.rest.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "flawline.platform.rest.errors.explain",
    "URL_FORMAT_OVERRIDE": None,
    "NUM_PROXIES": 0,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Flawline",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    # Choices stay inline: the hook that names them collides on every field called `kind` or `state`.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue")},
}

"""Django's settings. All that an administrator sets comes from the environment: see docs/administration.md."""

import ipaddress
import re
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


def _public_url(url: str) -> str:
    """As a browser writes it in the Origin header."""
    url = url.lower().removesuffix("/")
    if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", url):
        raise ImproperlyConfigured("FLAWLINE_URL must look like https://NAME or https://NAME:PORT, with no path")
    return url.removesuffix(":443" if url.startswith("https:") else ":80")


def _proxy_address(address: str) -> str:
    try:
        return address if address in ("", "*") else str(ipaddress.ip_address(address))
    except ValueError:
        raise ImproperlyConfigured("FLAWLINE_PROXY must be one IP address, or *") from None


SECRET_KEY = env.str("FLAWLINE_SECRET_KEY", default="") or _generated_key()
DEBUG = env.bool("FLAWLINE_DEBUG", default=False)

URL = _public_url(env.str("FLAWLINE_URL", default=""))
TLS = URL.startswith("https:")
PROXY = _proxy_address(env.str("FLAWLINE_PROXY", default="") or ("127.0.0.1" if URL else ""))
# Nothing is built from the Host header for anyone but its sender, so any name may reach a server that was given none.
_own_names = [re.sub(r":\d+$", "", urlsplit(URL).netloc)] if URL else []
ALLOWED_HOSTS = [*_own_names, *env.list("FLAWLINE_ALLOWED_HOSTS", default=[])] or ["*"]
CSRF_TRUSTED_ORIGINS = [URL] if URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = TLS
SECURE_SSL_HOST = urlsplit(URL).netloc
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 86_400 if TLS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = TLS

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
    "flawline.platform.browser_policy.middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "flawline.platform.audit.middleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "flawline.platform.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": ["django.template.context_processors.request"]},
    }
]
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).parents[1] / "locale"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [WEB_ROOT] if WEB_ROOT.is_dir() else []
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/assets/"

AUTH_USER_MODEL = "platform.User"
AUTHENTICATION_BACKENDS = ["flawline.platform.sessions.Backend"]
SESSION_ENGINE = "flawline.platform.sessions"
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
    "formatters": {
        "plain": {
            "class": "flawline.platform.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s%(subject)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": "ERROR"} for name in ("django", "waitress.queue")},
        "flawline.platform.jobs": {"level": "INFO"},
    },
}

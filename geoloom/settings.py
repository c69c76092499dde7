"""Settings come from the environment; see docs/deployment.md. The defaults need no service."""

from urllib.parse import urlsplit

import environ

from corpus.base.home import home, secret_key

env = environ.Env()
HOME = home()
SECRET_KEY = env.str("GEOLOOM_SECRET_KEY", "") or secret_key()
DEBUG = env.bool("GEOLOOM_DEBUG", False)

_site = urlsplit(env.str("GEOLOOM_URL", ""))
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [_site.hostname])]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"] if _site.netloc else []
# An https address means that one proxy stands in front and ends TLS.
BEHIND_HTTPS = _site.scheme == "https"
if BEHIND_HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "js_lib_leaflet",
    "frontend",
    "corpus",
    "annotate",
    "locate",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "geoloom.middleware.guard",
    "geoloom.middleware.worker_shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "geoloom.middleware.refill_forms",
    "geoloom.middleware.Outages",
]
ROOT_URLCONF = "geoloom.urls"
WSGI_APPLICATION = "geoloom.wsgi.application"
FORM_RENDERER = "frontend.tags.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "frontend.tags",
                "geoloom.site.navigation",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "corpus.web.access.project_context",
            ],
        },
    }
]
STATIC_URL = "/static/"
# Serve the files where they are installed, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "geoloom.sqlite3"}
    if not _database["NAME"].exists():
        # Private even if the home is a folder that others may read.
        _database["NAME"].touch(mode=0o600)
if _database["ENGINE"].endswith("sqlite3"):
    # Without all three, concurrent writers fail with "database is locked" instead of waiting.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
MOST_UPLOAD_BYTES = 2 * 1024**3
FILE_UPLOAD_TEMP_DIR = home("incoming")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "corpus.web.rest_defaults.UserToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["corpus.web.rest_defaults.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "corpus.web.rest_defaults.JSONParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "corpus.web.api.explain",
    # Leaves `?format=` to the exports.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Geoloom",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Offsets count code points, end exclusive.",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["geoloom.openapi.add_errors"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Job rows are the queue, so a worker that has no Redis hands ids to itself in memory.
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "memory://localhost/"
EMBEDDED_BROKER = CELERY_BROKER_URL.startswith("memory:")
TILE_URL = env.str("GEOLOOM_TILE_URL", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
TILE_CREDIT = env.str("GEOLOOM_TILE_CREDIT", "")

PIPELINE = "geoloom.pipeline.PIPELINE"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "geoloom.logs.WithoutTokens"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        # It warns whenever a request has to wait for a thread.
        "waitress.queue": {"level": "ERROR"},
        # Its failures reach the user as "Solr is not answering".
        "pysolr": {"level": "CRITICAL"},
    },
}

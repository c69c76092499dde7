"""The product's settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["GEOLOOM_HOME"] = tempfile.mkdtemp(prefix="geoloom-test-")
atexit.register(shutil.rmtree, os.environ["GEOLOOM_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "CELERY_BROKER_URL", "SOLR_URL", "GEOLOOM_URL"):
    os.environ.pop(name, None)
if os.environ.get("GEOLOOM_TEST_DATABASE") == "postgres":
    os.environ["DATABASE_URL"] = os.environ.get("GEOLOOM_TEST_POSTGRES", "")
# Playwright's event loop would otherwise make Django refuse queries from the test's thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from geoloom.settings import *  # noqa: E402, F403
from geoloom.settings import DATABASES, HOME  # noqa: E402

if os.environ.get("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": f"geoloom_test_{os.getpid()}"}
else:
    # A file, so that threads contend for it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

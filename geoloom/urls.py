from django.urls import URLPattern, URLResolver, include, path

from geoloom import openapi
from geoloom.health import healthz

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include(f"{package}.urls"))
    for package in (
        # The busiest routes come first.
        "annotate.tagging",
        "annotate.geocoding",
        "annotate.agreement",
        "annotate.providers",
        "annotate.demo",
        "corpus.accounts",
        "corpus.projects",
        "corpus.jobs",
        "corpus.importing",
        "corpus.sampling",
        "corpus.gazetteer",
        "corpus.exports",
        "corpus.releases",
        "corpus.scoring",
        "corpus.geoparser",
        "locate",
    )
]
urlpatterns += [
    path("healthz", healthz),
    path("api/schema/", openapi.Schema.as_view(), name="api_schema"),
    path("api/docs/", openapi.Browser.as_view(), name="api_docs"),
]

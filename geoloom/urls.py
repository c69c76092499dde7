from django.urls import include, path

from geoloom import openapi

urlpatterns = [
    # The busiest routes come first.
    path("", include("annotate.tagging.urls")),
    path("", include("annotate.geocoding.urls")),
    path("", include("annotate.review.urls")),
    path("", include("annotate.correction.urls")),
    path("", include("annotate.crowds.urls")),
    path("", include("annotate.quality.urls")),
    path("", include("geoloom.site.urls")),
    path("", include("corpus.web.urls")),
    path("", include("corpus.ingest.urls")),
    path("", include("corpus.gazetteer.web")),
    path("", include("corpus.publish.urls")),
    path("", include("corpus.scoring.urls")),
    path("", include("corpus.geoparser.web")),
    path("", include("corpus.layers.urls")),
    path("", include("locate.web.urls")),
    path("api/schema/", openapi.Schema.as_view(), name="api_schema"),
    path("api/docs/", openapi.Browser.as_view(), name="api_docs"),
]

from django.urls import path

from corpus.gazetteer import api

urlpatterns = [
    path("api/gazetteer/search", api.Search.as_view(), name="gazetteer_search"),
]

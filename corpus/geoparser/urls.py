from django.urls import path

from corpus.geoparser import api, views

urlpatterns = [
    path("parse/", views.parse, name="parse"),
    path("projects/<slug:slug>/geoparsers/train/", views.train, name="train_parser"),
    path("api/parse", api.Parse.as_view(), name="api_parse"),
    path("api/projects/<slug:slug>/parser", api.ProjectParser.as_view(), name="api_parser"),
]

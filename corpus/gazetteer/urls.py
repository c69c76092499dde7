from django.urls import path

from corpus.gazetteer import api, views

urlpatterns = [
    path("gazetteer/", views.gazetteer, name="gazetteer"),
    path("gazetteer/load/", views.load, name="gazetteer_load"),
    path("gazetteer/changes/", views.compare, name="gazetteer_compare"),
    path("gazetteer/local/", views.add_local, name="gazetteer_add"),
    path("gazetteer/local/<int:pk>/remove/", views.remove_local, name="gazetteer_remove"),
    path("api/gazetteer/search", api.Search.as_view(), name="gazetteer_search"),
    path("api/gazetteer/loads", api.Loads.as_view(), name="api_gazetteer_load"),
    path("api/gazetteer/local", api.LocalPlaces.as_view(), name="api_gazetteer_add"),
    path("api/gazetteer/changes", api.Changes.as_view(), name="api_gazetteer_changes"),
]

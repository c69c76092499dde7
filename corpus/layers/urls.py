from django.urls import path

from corpus.layers import api, views

urlpatterns = [
    path("projects/<slug:slug>/layers/", views.layers, name="layers"),
    path("projects/<slug:slug>/layers/add/", views.add, name="add_layer"),
    path("projects/<slug:slug>/layers/run/", views.run, name="run_layer"),
    path("projects/<slug:slug>/layers/<int:pk>/", views.layer, name="layer"),
    path("api/projects/<slug:slug>/layers", api.Layers.as_view()),
    path("api/projects/<slug:slug>/layers/<slug:name>", api.LayerDetail.as_view()),
    path(
        "api/projects/<slug:slug>/layers/<slug:name>/predictions",
        api.LayerPredictions.as_view(),
        name="api_layer_predictions",
    ),
    path("api/projects/<slug:slug>/recognisers", api.Recognisers.as_view()),
]

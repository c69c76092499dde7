from django.urls import path

from corpus.sampling import api, views

urlpatterns = [
    path("projects/<slug:slug>/sample/", views.sample_page, name="sample"),
    path("api/projects/<slug:slug>/samples", api.Samples.as_view()),
]

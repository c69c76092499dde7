from django.urls import path

from corpus.scoring import api, views

urlpatterns = [
    path("projects/<slug:slug>/geoparsers/", views.evaluations, name="evaluations"),
    path("projects/<slug:slug>/geoparsers/<int:pk>/", views.evaluation, name="evaluation"),
    path("projects/<slug:slug>/geoparsers/<int:pk>/errors/", views.misses, name="misses"),
    path("api/projects/<slug:slug>/evaluations", api.Evaluations.as_view()),
    path(
        "api/projects/<slug:slug>/evaluations/<int:pk>",
        api.EvaluationDetail.as_view(),
        name="api_evaluation",
    ),
    path("api/projects/<slug:slug>/evaluations/<int:pk>/errors", api.Misses.as_view()),
    path(
        "api/projects/<slug:slug>/releases/<version:version>/leaderboard", api.Leaderboard.as_view()
    ),
]

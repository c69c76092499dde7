from django.urls import path

from annotate.correction import api, views

CALLS = "api/projects/<slug:slug>/correction"

urlpatterns = [
    path("projects/<slug:slug>/correct/", views.correction_page, name="correction"),
    path(f"{CALLS}/next", api.NextSuggestion.as_view(), name="api_next_suggestion"),
    path(f"{CALLS}/messages/<int:number>/candidates", api.SuggestedPlaces.as_view()),
    path(f"{CALLS}/messages/<int:number>/answer", api.AnswerSuggestion.as_view()),
    path(f"{CALLS}/<int:pk>/undo", api.UndoAnswer.as_view()),
]

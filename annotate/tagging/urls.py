from django.urls import path

from annotate.tagging import api, queue_api, views

urlpatterns = [
    path("api/tagging/next", api.Next.as_view()),
    path("api/tagging/answer", api.Submit.as_view()),
    path("api/tagging/skip", api.Skip.as_view()),
    path("api/tagging/consent", api.GiveConsent.as_view()),
    path("api/tagging/decline", api.DeclineConsent.as_view()),
    path("api/projects/<slug:slug>/invitations", api.Invitations.as_view()),
    path("api/projects/<slug:slug>/queue/front", queue_api.Front.as_view()),
    path("api/projects/<slug:slug>/queue/back", queue_api.Back.as_view()),
    path("work/<str:token>", views.work, name="work"),
]

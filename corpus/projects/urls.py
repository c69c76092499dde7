from django.urls import path

from corpus.projects import api, browsing, views

urlpatterns = [
    path("", views.home, name="home"),
    path("new-project/", views.new_project, name="new_project"),
    path("projects/<slug:slug>/", views.overview, name="project"),
    path("projects/<slug:slug>/settings/", views.project_settings, name="project_settings"),
    path("projects/<slug:slug>/messages/", browsing.message_list, name="messages"),
    path("projects/<slug:slug>/messages/<int:pk>/", browsing.message_detail, name="message"),
    path("projects/<slug:slug>/settings/delete/", views.delete, name="delete_project"),
    path("api/projects", api.Projects.as_view()),
    path("api/projects/<slug:slug>", api.ProjectSettings.as_view()),
    path("api/projects/<slug:slug>/status", api.ProjectStatus.as_view()),
]

from django.urls import path

from geoloom.site import api, message_pages, overview, views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz),
    path("new-project/", views.new_project, name="new_project"),
    path("projects/<slug:slug>/", overview.overview, name="project"),
    path("projects/<slug:slug>/settings/", views.project_settings, name="project_settings"),
    path("projects/<slug:slug>/messages/", message_pages.message_list, name="messages"),
    path("projects/<slug:slug>/messages/move/", message_pages.move_messages, name="move_messages"),
    path("projects/<slug:slug>/messages/<int:pk>/", message_pages.message_detail, name="message"),
    path("projects/<slug:slug>/settings/delete/", views.delete, name="delete_project"),
    path("api/projects", api.Projects.as_view()),
    path("api/projects/<slug:slug>", api.ProjectSettings.as_view()),
    path("api/projects/<slug:slug>/status", api.ProjectStatus.as_view()),
    path("demo/", views.demo, name="demo"),
]

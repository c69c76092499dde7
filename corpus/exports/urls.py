from django.urls import path

from corpus.exports import views

urlpatterns = [
    path("projects/<slug:slug>/export/", views.export_page, name="export"),
    path("api/projects/<slug:slug>/export", views.Export.as_view(), name="api_export"),
]

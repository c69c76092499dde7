from django.urls import path

from corpus.jobs import api, views

urlpatterns = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/", views.job, name="job"),
    path("api/jobs/<int:pk>", api.JobDetail.as_view(), name="api_job"),
]

from django.urls import path

from annotate.crowds import api, forecast_web, views

_PAGES, _API = "projects/<slug:slug>/batches/", "api/projects/<slug:slug>/batches"
urlpatterns = [
    path("enter/<str:token>", views.enter, name="enter"),
    path(_PAGES, views.batches, name="batches"),
    path(f"{_PAGES}new/", views.new_batch, name="new_batch"),
    path(f"{_PAGES}results/", views.results, name="batch_results"),
    path(f"{_PAGES}pay/", views.pay, name="payroll"),
    path(f"{_PAGES}<int:pk>/", views.batch_page, name="batch"),
    path(_API, api.Batches.as_view()),
    path(f"{_API}/results", api.Results.as_view()),
    path(f"{_API}/pay", api.Payroll.as_view()),
    path(f"{_API}/pay.csv", api.PayrollFile.as_view(), name="payroll_file"),
    path(f"{_API}/<int:pk>", api.BatchDetail.as_view()),
    path(f"{_API}/<int:pk>/publish", api.Publish.as_view()),
    path(f"{_API}/<int:pk>/collect", api.Collect.as_view()),
    path(f"{_API}/<int:pk>/stop", api.Stop.as_view()),
    path(f"{_API}/<int:pk>/top-up", api.TopUp.as_view()),
    path(f"{_API}/<int:pk>/approve", api.Approve.as_view()),
    path(f"{_API}/<int:pk>/reject", api.Reject.as_view()),
    path(f"{_API}/<int:pk>/assignments", api.Assignments.as_view()),
    path(f"{_API}/<int:pk>/messages", api.Messages.as_view()),
    path(f"{_API}/<int:pk>/files/<str:name>", api.BatchFile.as_view(), name="batch_file"),
    path("projects/<slug:slug>/forecast/", forecast_web.forecast_page, name="forecast"),
    path("api/projects/<slug:slug>/forecast", forecast_web.ForecastEndpoint.as_view()),
    path("api/tagging/ending", api.Ending.as_view()),
]

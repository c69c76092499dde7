"""The forecast's page and API."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.crowds import budget, forecasts
from annotate.crowds.forecasts import BudgetForecast, ForecastOptions, Purchase, Quote
from annotate.forecast.simulation import Range
from annotate.models import CrowdSettings
from corpus.base.errors import Refusal
from corpus.base.options import build
from corpus.models import Project
from corpus.web.access import Access, UserRequest, page
from corpus.web.api import ManagerEndpoint, reply, validated
from corpus.web.options import with_options

_UNITS = {"USD": ("dollars", "cents"), "GBP": ("pounds", "pence")}
RangeSerializer = reply("Range", Range)
PurchaseSerializer = reply(
    "Purchase", **dict.fromkeys(Purchase.__dataclass_fields__, RangeSerializer)
)
QuoteSerializer = reply("Quote", Quote, likely_cents=RangeSerializer, buys=PurchaseSerializer)
ForecastSerializer = reply(
    "Forecast",
    BudgetForecast,
    buys=PurchaseSerializer(allow_null=True),
    to_finish=PurchaseSerializer,
)


@with_options(ForecastOptions)
class ForecastForm(forms.Form):
    pass


@with_options(ForecastOptions)
class ForecastQuerySerializer(serializers.Serializer):
    pass


@page(Access.MANAGER)
def forecast_page(request: UserRequest, project: Project) -> HttpResponse:
    form, left_cents = ForecastForm(request.GET), budget.left_cents(project)
    currency = CrowdSettings.of(project.pk).currency
    form.fields["budget"].label = f"Money, in {_UNITS[currency][0]}"
    form.fields["answer_cents"].label = f"Price of an answer, in {_UNITS[currency][1]}"
    context: dict[str, Any] = {
        "form": form,
        "currency": currency,
        "left_cents": left_cents,
        "left": f"{(left_cents or 0) / 100:.2f}",
    }
    if form.is_valid():
        try:
            report = forecasts.forecast(project, build(ForecastOptions, form.cleaned_data))
        except Refusal as error:
            form.add_error(None, str(error))
        else:
            form.fields["answer_cents"].widget.attrs["placeholder"] = f"{report.answer_cents:.2f}"
            context |= {
                "report": report,
                "bought": report.buys and forecasts.figures(report.buys, currency),
                "finished": forecasts.figures(report.to_finish, currency),
                "runs_out": report.buys and report.buys.posts.likely == report.waiting,
            }
    return render(request, "forecast/forecast.html", context)


class ForecastEndpoint(ManagerEndpoint):
    @extend_schema(parameters=[ForecastQuerySerializer], responses=ForecastSerializer)
    def get(self, request: Request) -> Response:
        """What a budget is expected to buy. Each figure has a likely value and a 90% range."""
        options = build(ForecastOptions, validated(ForecastQuerySerializer, request.query_params))
        return Response(forecasts.forecast(self.project, options))

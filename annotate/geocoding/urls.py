from django.urls import path

from annotate.geocoding import labels

urlpatterns = [
    path("api/map/labels", labels.Labels.as_view(), name="map_labels"),
]

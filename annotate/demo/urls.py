from django.urls import path

from annotate.demo import views

urlpatterns = [path("demo/", views.demo, name="demo")]

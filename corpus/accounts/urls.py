from django.urls import path

from corpus.accounts import members, views

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign_in"),
    path("sign-out/", views.sign_out, name="sign_out"),
    path("welcome/<str:token>", views.welcome, name="welcome"),
    path("account/", views.account, name="account"),
    path("projects/<slug:slug>/people/", members.members, name="people"),
    path("projects/<slug:slug>/people/<int:pk>/", members.member, name="person"),
]

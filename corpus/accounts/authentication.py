"""`Authorization: Bearer TOKEN`, for users."""

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from corpus.accounts.tokens import digest
from corpus.models import Token


class UserToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        users = User.objects.filter(tokens__digest=digest(key), tokens__kind=Token.Kind.API)
        for user in users.filter(is_active=True):
            return user, None
        raise AuthenticationFailed("This token is unknown or was revoked.")

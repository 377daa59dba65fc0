from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from flawline.platform.accounts import token_digest
from flawline.platform.models import User


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=token_digest(key), is_active=True), None
        except User.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or has been revoked.") from None

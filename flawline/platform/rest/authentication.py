from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from flawline.platform.accounts import STATION_PREFIX, note_use, token_digest
from flawline.platform.models import ApiToken, User


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if key.startswith(STATION_PREFIX):
            raise AuthenticationFailed("A station's token only sends images to that station, at its own port.")
        try:
            token = ApiToken.objects.select_related("user").get(digest=token_digest(key), user__is_active=True)
        except ApiToken.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or has been revoked.") from None
        note_use(token)
        return token.user, token

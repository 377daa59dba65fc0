import hashlib
import secrets

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from flawline.errors import UserError
from flawline.platform.models import ApiToken, User


def find_user(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(name)
    except User.DoesNotExist:
        raise UserError(f"There is no account named “{name}”.") from None


def create_user(name: str, password: str, *, admin: bool = False) -> User:
    if User.objects.filter(username__iexact=name).exists():
        raise UserError(f"There already is an account named “{name}”.")
    user = User(username=name, is_superuser=admin)
    set_password(user, password)
    return user


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.save()


def setup_key() -> str | None:
    """The secret that creates the first administrator, and is void once there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("flawline.setup", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def create_first_administrator(key: str, name: str, password: str) -> User:
    expected = setup_key()
    if expected is None:
        raise UserError("This link has been used. Log in instead.")
    if not constant_time_compare(key, expected):
        raise UserError("This is not the link that Flawline printed when it started.")
    return create_user(name, password, admin=True)


def issue_token(user: User, name: str) -> tuple[ApiToken, str]:
    secret = f"flw_{secrets.token_urlsafe(32)}"
    return ApiToken.objects.create(user=user, name=name, digest=token_digest(secret)), secret


def token_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

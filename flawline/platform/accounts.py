import hashlib
import secrets

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from flawline.errors import UserError
from flawline.platform.members import rights_changed, sole_owners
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
    user.save(update_fields=["password"] if user.pk else None)


@transaction.atomic
def set_administrator(user: User, admin: bool) -> None:
    if not admin:
        _keep_an_administrator(user)
    user.is_superuser = admin
    user.save(update_fields=["is_superuser"])
    rights_changed.send(User, user=user)


def activate(user: User) -> None:
    user.is_active = True
    user.save(update_fields=["is_active"])


@transaction.atomic
def deactivate(user: User, *, leave_ownerless: bool = False) -> None:
    """End an account's logins and tokens, and free its work. Its name stays on what it did."""
    _keep_an_administrator(user)
    owned = sole_owners().filter(user=user).values_list("project__name", flat=True)
    if owned and not leave_ownerless:
        raise UserError(
            f"{user.username} is the only owner of {', '.join(f'“{name}”' for name in owned)}. "
            "Make someone else an owner first, or choose to leave that to administrators."
        )
    user.is_active = False
    user.save(update_fields=["is_active"])
    user.tokens.all().delete()
    # Django only ignores these, so they would work again once the account is activated.
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    rights_changed.send(User, user=user)


def _keep_an_administrator(leaving: User) -> None:
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").select_for_update()
    if list(administrators) == [leaving]:
        raise UserError(f"{leaving.username} is the only administrator. Make someone else one first.")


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
    if not user.is_active:
        raise UserError(f"The account “{user.username}” is deactivated.")
    secret = f"flw_{secrets.token_urlsafe(32)}"
    return ApiToken.objects.create(user=user, name=name, digest=token_digest(secret)), secret


def token_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

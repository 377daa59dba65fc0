import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import DatabaseError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.members import rights_changed, sole_owners
from flawline.platform.models import ApiToken, User

PERSON_PREFIX, STATION_PREFIX = "flw_", "fls_"
MAX_TOKEN_NAME = 100


def find_user(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(name)
    except User.DoesNotExist:
        raise UserError(f"There is no account named “{name}”.") from None


def create_user(name: str, password: str, *, admin: bool = False) -> User:
    if User.objects.filter(username__iexact=name).exists():
        raise UserError(f"There already is an account named “{name}”.")
    user = User(username=name, is_superuser=admin)
    _give_password(user, password)
    with transaction.atomic():
        user.save()
        audit.record(audit.Event.ACCOUNT_CREATED, user.username)
        if admin:
            audit.record(audit.Event.ADMINISTRATOR_MADE, user.username)
    return user


def set_password(user: User, password: str) -> None:
    _give_password(user, password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        audit.record(audit.Event.PASSWORD_SET, user.username)


def _give_password(user: User, password: str) -> None:
    """Hashing is slow, so it stays out of transactions."""
    try:
        validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None


@transaction.atomic
def set_administrator(user: User, admin: bool) -> None:
    if not admin:
        _keep_an_administrator(user)
    if admin != user.is_superuser:
        audit.record(audit.Event.ADMINISTRATOR_MADE if admin else audit.Event.ADMINISTRATOR_REVOKED, user.username)
    user.is_superuser = admin
    user.save(update_fields=["is_superuser"])
    rights_changed.send(User, user=user)


@transaction.atomic
def activate(user: User) -> None:
    if not user.is_active:
        audit.record(audit.Event.ACCOUNT_ACTIVATED, user.username)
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
    if user.is_active:
        audit.record(audit.Event.ACCOUNT_DEACTIVATED, user.username)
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


@transaction.atomic
def issue_token(user: User, name: str) -> tuple[ApiToken, str]:
    if not user.is_active:
        raise UserError(f"The account “{user.username}” is deactivated.")
    secret, digest = new_token(PERSON_PREFIX)
    token = ApiToken.objects.create(user=user, name=token_name(name), digest=digest)
    audit.record(audit.Event.TOKEN_MADE, user.username, name=token.name)
    return token, secret


@transaction.atomic
def revoke_token(token: ApiToken) -> None:
    token.delete()
    audit.record(audit.Event.TOKEN_REVOKED, token.user.username, name=token.name)


def new_token(prefix: str) -> tuple[str, str]:
    """A secret to show once, and the digest to store. 256 random bits need no slow hash."""
    secret = prefix + secrets.token_urlsafe(32)
    return secret, token_digest(secret)


def token_name(name: str) -> str:
    if not 0 < len(name := name.strip()) <= MAX_TOKEN_NAME or not name.isprintable():
        raise UserError(f"A token's name takes 1 to {MAX_TOKEN_NAME} printable characters.")
    return name


def note_use(token: Any) -> None:
    """Of a person's token or a station's. At most once a minute, so that reading stays free of writes."""
    if not token.last_used or timezone.now() - token.last_used > timedelta(minutes=1):
        with suppress(DatabaseError):  # a full disk must not lock people out
            type(token).objects.filter(pk=token.pk).update(last_used=timezone.now())


def token_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

"""Limits on guessing passwords. They are counted in the database, so all web servers share them.

A browser that has logged in to an account before has a count of its own, so nobody else's guesses lock it out.
"""

import ipaddress
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from django.conf import settings
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.timezone import now
from rest_framework.exceptions import Throttled

from flawline.platform.models import User

WINDOW = timedelta(minutes=10)
# Wrong passwords within the window, among tries that agree in these fields.
LIMITS = {("source", "account"): 10, ("source",): 100, ("account",): 100}

COOKIE = "flawline_browser"  # a random id, then a mark for each account that it has logged in to
_MARKS = 50


class TooManyTries(Throttled):
    def __init__(self, wait: timedelta) -> None:
        super().__init__(detail=f"Too many wrong passwords. Try again in {ceil(wait / timedelta(minutes=1))} min.")
        self.wait = ceil(wait.total_seconds())


class PasswordTry(models.Model):
    """One that was wrong, or is being checked. Both fields are keyed hashes: people type passwords as names."""

    source = models.CharField(max_length=32, db_index=True)
    account = models.CharField(max_length=32, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)


@contextmanager
def password_try(request: HttpRequest, name: str) -> Iterator[None]:
    """Around the check of a password, which counts as wrong if it raises."""
    account, (browser, marks) = _account(name), _cookie(request)
    if (mark := _digest(browser, account)) in marks:
        this = PasswordTry(source=mark, account=mark)
    else:
        this = PasswordTry(source=_digest(_network(request.META["REMOTE_ADDR"])), account=account)
    _refuse_past_limits(this)  # without a write, which a flood would make dear
    PasswordTry.objects.filter(time__lt=now() - WINDOW).delete()
    this.save()
    try:
        _refuse_past_limits(this)  # again, now that tries made at the same moment see each other
    except TooManyTries:
        this.delete()
        raise
    yield
    this.delete()


def remember_browser(request: HttpRequest, response: HttpResponse, user: User) -> None:
    browser, marks = _cookie(request)
    marks = list(dict.fromkeys([_digest(browser, _account(user.username)), *marks]))[:_MARKS]
    value, year = ".".join([browser, *marks]), timedelta(days=365)
    response.set_cookie(COOKIE, value, year, path="/api/", secure=settings.TLS, httponly=True, samesite="Strict")


def _refuse_past_limits(this: PasswordTry) -> None:
    others = PasswordTry.objects.filter(time__gt=now() - WINDOW).exclude(pk=this.pk).order_by("-time")
    last_allowed = [
        time
        for fields, limit in LIMITS.items()
        for alike in [others.filter(**{field: getattr(this, field) for field in fields})]
        for time in alike.values_list("time", flat=True)[limit - 1 : limit]
    ]
    if last_allowed:
        raise TooManyTries(max(last_allowed) + WINDOW - now())


def _account(name: str) -> str:
    """A new password makes it another, which clears its count and voids its browsers' marks."""
    password = User.objects.filter(username__iexact=name).values_list("password", flat=True).first()
    return _digest(name.upper().casefold(), password or "")


def _cookie(request: HttpRequest) -> tuple[str, list[str]]:
    browser, *marks = re.findall("[0-9a-f]{32}", request.COOKIES.get(COOKIE, "")) or [secrets.token_hex(16)]
    return browser, marks


def _network(address: str) -> str:
    """One computer can take any address of its IPv6 network."""
    try:
        return str(ipaddress.IPv6Network((address, 64), strict=False))
    except ValueError:
        return address


def _digest(*parts: str) -> str:
    return salted_hmac("flawline.throttling", "\n".join(parts), algorithm="sha256").hexdigest()[:32]

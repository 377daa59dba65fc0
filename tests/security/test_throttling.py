from datetime import timedelta

import pytest
from django.db.models import F
from rest_framework.test import APIClient

from flawline.platform import accounts
from flawline.platform.throttling import PasswordTry
from tests.support.installation import PASSWORD


@pytest.fixture
def users(database):
    return [accounts.create_user(name, PASSWORD) for name in ("one", "other")]


def log_in(name="one", password=PASSWORD, at="192.0.2.1", browser=None):
    return (browser or APIClient()).post("/api/session/", {"name": name, "password": password}, REMOTE_ADDR=at)


def guess(count, **options):
    return [log_in(password="wrong", **options).status_code for _ in range(count)]


def test_guessing_locks_one_account_at_one_address_for_ten_minutes(users):
    assert guess(5) + guess(6, name="ONE") == [400] * 10 + [429]
    refused = log_in()
    assert (refused.status_code, refused.data["detail"]) == (429, "Too many wrong passwords. Try again in 10 min.")
    assert 590 < int(refused["Retry-After"]) <= 600
    assert log_in("other").status_code == log_in(at="192.0.2.2").status_code == 200
    assert guess(11, name="nobody") == [400] * 10 + [429]
    assert PasswordTry.objects.count() == 20
    PasswordTry.objects.update(time=F("time") - timedelta(minutes=10))
    assert log_in().status_code == 200
    assert not PasswordTry.objects.exists()


def test_one_network_cannot_try_a_password_on_every_account(users):
    assert {guess(1, name=f"user{n}", at=f"2001:db8::{n}")[0] for n in range(100)} == {400}
    assert log_in(at="2001:db8::ffff").status_code == 429
    assert log_in(at="2001:db8:1::1").status_code == 200


def test_guesses_from_everywhere_lock_out_no_browser_that_has_logged_in(users):
    mine, theirs = APIClient(), APIClient()
    for name, browser in (("one", mine), ("other", mine), ("other", theirs)):
        assert log_in(name, browser=browser).status_code == 200
    for number in range(10):
        assert guess(10, at=f"192.0.2.{number}") == [400] * 10
    assert log_in(at="192.0.2.99").status_code == log_in(browser=theirs).status_code == 429
    assert log_in(browser=mine).status_code == 200
    assert guess(11, browser=mine) == [400] * 10 + [429]
    accounts.set_password(users[0], "another long one")
    assert log_in(password="another long one").status_code == 200


def test_an_open_session_cannot_be_used_to_guess_its_password(users):
    log_in(browser=(browser := APIClient()))
    tries = [browser.post("/api/password/", {"current": "wrong", "new": PASSWORD}).status_code for _ in range(11)]
    assert tries == [400] * 10 + [429]


def test_a_forged_login_is_refused_before_it_counts(users):
    forged = APIClient(enforce_csrf_checks=True)
    assert guess(11, browser=forged) == [403] * 11
    assert log_in().status_code == 200

"""Django's own logins, with prepared queries, since each request of a browser reads its session and its user."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils.timezone import now

from flawline.platform.models import User
from flawline.platform.queries import prepared

_sessions = prepared(lambda key: Session.objects.filter(session_key=key))
_users = prepared(lambda key: User.objects.filter(pk=key, is_active=True))


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Any:
        for session in _sessions(self.session_key or ""):
            if session.expire_date > now():
                return session
        self._session_key = None
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: Any) -> User | None:
        return next(iter(_users(user_id)), None)

"""Tokens that send images to one running station, and do nothing else."""

from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from flawline.errors import UserError
from flawline.inference.models.stations import Station, StationToken
from flawline.platform import audit
from flawline.platform.accounts import STATION_PREFIX, new_token, token_name

MAX_TOKENS = 100  # for one station


def tokens_of(station: Station | Path) -> QuerySet[StationToken]:
    return StationToken.objects.filter(**_holder(station)).order_by("pk")


@transaction.atomic
def issue_station_token(station: Station | Path, name: str) -> tuple[StationToken, str]:
    if tokens_of(station).count() >= MAX_TOKENS:
        raise UserError(f"A station takes at most {MAX_TOKENS} tokens. Revoke one first.")
    secret, digest = new_token(STATION_PREFIX)
    token = StationToken.objects.create(name=token_name(name), digest=digest, **_holder(station))
    _record(audit.Event.STATION_TOKEN_MADE, token)
    return token, secret


@transaction.atomic
def revoke_station_token(token: StationToken) -> None:
    token.delete()
    _record(audit.Event.STATION_TOKEN_REVOKED, token)


def _holder(station: Station | Path) -> dict[str, Any]:
    """A station file is known by its address, which can spell any path in ASCII."""
    return {"station": station} if isinstance(station, Station) else {"file": station.resolve().as_uri()}


def _record(event: audit.Event, token: StationToken) -> None:
    audit.record(event, token.station.name if token.station else token.file, token.project, name=token.name)

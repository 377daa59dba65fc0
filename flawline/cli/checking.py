from typing import Annotated

import typer
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import SystemCheckError

from flawline.errors import UserError


def check(deploy: Annotated[bool, typer.Option("--deploy", help="Also those for use behind TLS.")] = False) -> None:
    """Run Django's checks of the settings."""
    try:
        call_command("check", deploy=deploy, fail_level="WARNING")
    except SystemCheckError as error:
        advice = "\n\nBehind a proxy that speaks TLS, set FLAWLINE_URL to its https:// address."
        raise UserError(f"{error}{advice if deploy and not settings.TLS else ''}") from None

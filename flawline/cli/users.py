import sys
from typing import Annotated

import typer

from flawline.cli.output import err
from flawline.platform import accounts

app = typer.Typer(name="user", help="Accounts.", add_completion=False, no_args_is_help=True, rich_markup_mode=None)
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)


@app.command()
def add(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Sees all projects and manages accounts.")] = False,
    password_stdin: FromStdin = False,
) -> None:
    """Create an account."""
    accounts.create_user(name, _password(password_stdin), admin=admin)
    err.print(f"Created {name}.")


@app.command()
def password(name: str, password_stdin: FromStdin = False) -> None:
    """Set an account's password."""
    accounts.set_password(accounts.find_user(name), _password(password_stdin))
    err.print(f"Changed the password of {name}.")


@app.command()
def token(name: str) -> None:
    """Print a new API token for an account."""
    print(accounts.issue_token(accounts.find_user(name), "Command line")[1])

import sys
from typing import Annotated, Any

import typer
from rich.table import Table

from flawline.cli.output import JsonFlag, err, out, print_json
from flawline.cli.tokens import TokenId, TokenName, find_token, print_tokens
from flawline.platform import accounts, members
from flawline.platform.models import User
from flawline.platform.projects import find_project
from flawline.platform.roles import Role

app = typer.Typer(
    name="user",
    help="Accounts, and their roles in projects.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
)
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
def token(name: str, purpose: TokenName = "Command line") -> None:
    """Print a new API token for an account."""
    print(accounts.issue_token(accounts.find_user(name), purpose)[1])


@app.command()
def tokens(name: str, json: JsonFlag = False) -> None:
    """List an account's API tokens."""
    print_tokens(accounts.find_user(name).tokens.order_by("pk"), json)


@app.command()
def revoke(name: str, id: TokenId) -> None:
    """Revoke one of an account's API tokens."""
    accounts.revoke_token(find_token(accounts.find_user(name).tokens, id, name))
    err.print(f"Revoked token {id}.")


@app.command("list")
def list_(json: JsonFlag = False) -> None:
    """List the accounts and their roles."""
    rows: list[dict[str, Any]] = [
        {
            "name": user.username,
            "admin": user.is_superuser,
            "active": user.is_active,
            "roles": {member.project.name: member.role for member in user.memberships.all()},
        }
        for user in User.objects.order_by("username").prefetch_related("memberships__project")
    ]
    if json:
        print_json({"accounts": rows})
        return
    table = Table("Account", "Status", "Roles", box=None)
    for row in rows:
        status = "deactivated" if not row["active"] else "administrator" if row["admin"] else "active"
        table.add_row(row["name"], status, ", ".join(f"{role} in {name}" for name, role in row["roles"].items()))
    out.print(table)


@app.command()
def admin(name: str, revoke: Annotated[bool, typer.Option("--revoke", help="Take that away.")] = False) -> None:
    """Make an account an administrator."""
    accounts.set_administrator(accounts.find_user(name), not revoke)
    err.print(f"{name} is {'no longer' if revoke else 'now'} an administrator.")


@app.command()
def deactivate(
    name: str,
    leave_ownerless: Annotated[bool, typer.Option("--leave-ownerless", help="Even a project's only owner.")] = False,
) -> None:
    """End an account's logins and tokens, and free its images."""
    accounts.deactivate(accounts.find_user(name), leave_ownerless=leave_ownerless)
    err.print(f"Deactivated {name}.")


@app.command()
def activate(name: str) -> None:
    """Let a deactivated account log in again."""
    accounts.activate(accounts.find_user(name))
    err.print(f"Activated {name}.")


@app.command()
def role(name: str, project: str, role: Role) -> None:
    """Add an account to a project, or change its role there."""
    user, found = accounts.find_user(name), find_project(project)
    if member := found.memberships.filter(user=user).first():
        members.change_role(member, role)
    else:
        members.add_member(found, user, role)
    err.print(f"{name} is now {role} in {found.name}.")


@app.command()
def leave(name: str, project: str) -> None:
    """Remove an account from a project, and free its images there."""
    members.remove_member(members.find_member(find_project(project), accounts.find_user(name)))
    err.print(f"{name} has left {project}.")

"""What the commands for people's and stations' tokens share."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer
from rich.table import Table

from flawline.cli.output import out, print_json
from flawline.errors import UserError

TokenName = Annotated[str, typer.Option("--name", help="What the token is for.")]
TokenId = Annotated[int, typer.Argument(metavar="ID", help="As `tokens` lists it.")]


def print_tokens(tokens: Iterable[Any], json: bool) -> None:
    rows = [{"id": one.pk, "name": one.name, "created": one.created, "last_used": one.last_used} for one in tokens]
    if json:
        print_json({"tokens": rows})
        return
    table = Table("ID", "Name", "Made (UTC)", "Last used (UTC)", box=None)
    for row in rows:
        times = (f"{time:%Y-%m-%d %H:%M}" if time else "never" for time in (row["created"], row["last_used"]))
        table.add_row(str(row["id"]), row["name"], *times)
    out.print(table)


def find_token(tokens: Any, id: int, holder: str) -> Any:
    if token := tokens.filter(pk=id).first():
        return token
    raise UserError(f"“{holder}” has no token {id}.")

"""The `--filter` option of the commands that work on some of a project's images."""

from typing import Annotated, Any

import typer

from flawline.annotations.filters import ImageFilterSerializer
from flawline.cli.options import pairs
from flawline.errors import UserError

_FILTERS = ", ".join(ImageFilterSerializer().fields)
FilterOption = Annotated[
    list[str] | None, typer.Option("--filter", metavar="KEY=VALUE", help=f"Only some images, by {_FILTERS}.")
]


def parse_filters(given: list[str] | None) -> dict[str, Any]:
    values = pairs(given, "--filter")
    serializer = ImageFilterSerializer(data=values)
    if unknown := values.keys() - serializer.fields.keys():
        raise UserError(f"There is no filter named “{unknown.pop()}”. The filters are {_FILTERS}.")
    if not serializer.is_valid():
        raise UserError(" ".join(f"--filter {name}: {faults[0]}" for name, faults in serializer.errors.items()))
    return serializer.validated_data

"""Where a station takes its images from, and where its verdicts go. Only administrators set this.

Passwords are not among these settings: the runner reads them from its environment.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, StringConstraints, model_validator

OWN_PRODUCT = 1  # the number under which a station runs its own views
MAX_PRODUCTS = 50

Host = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._:%-]{1,253}$")]
Port = Annotated[int, Field(ge=1, le=65535)]
PathText = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=1000)]
_LISTENING = "0.0.0.0 lets other computers in."


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FolderIntake(_Settings):
    """A folder that the cameras write into."""

    path: PathText = Field(min_length=1, description="On the computer that runs the station.")
    subfolders: bool = Field(False, description="Watch them too. A file-name pattern with a / always does.")
    existing: bool = Field(
        False,
        title="Inspect old images",
        description="Those that were there before the first start.",
    )
    after: Literal["keep", "move", "delete"] = Field(
        "keep", title="After inspection", description="What becomes of an inspected file."
    )
    move_to: PathText = Field("", title="Move to", description="The folder that inspected files are moved to.")
    settle: float = Field(
        0.5,
        ge=0.05,
        le=60,
        title="Settling time",
        description="Seconds that a file must rest if the system does not say that it was closed.",
    )
    patience: float = Field(
        30, ge=0.1, le=3600, description="Seconds that an incomplete file may rest before its part is an error."
    )

    @model_validator(mode="after")
    def _has_somewhere_to_move(self) -> Self:
        if self.after == "move" and not self.move_to:
            raise ValueError("to move inspected files, give the folder move_to")
        return self


class HttpIntake(_Settings):
    """A listener that takes images by POST."""

    host: Host = Field("127.0.0.1", description=_LISTENING)
    port: Port = 8100


class ModbusOutput(_Settings):
    """A Modbus TCP server that the PLC polls."""

    host: Host = Field("127.0.0.1", description=_LISTENING)
    port: Port = 5020
    max_age: float = Field(
        60,
        ge=0.1,
        le=86_400,
        title="Late after",
        description="Seconds after which a verdict that the PLC has not taken reads as late.",
    )


class MqttOutput(_Settings):
    """A broker that verdicts are published to. Its password is read from FLAWLINE_MQTT_PASSWORD."""

    host: Host = "127.0.0.1"
    port: Port = 1883
    topic: str = Field(
        "flawline", pattern=r"^[^#+$\x00-\x1f]+$", max_length=200, description="Messages go to TOPIC/STATION/verdict."
    )
    username: str = Field("", title="User name", max_length=200)
    tls: bool = Field(False, title="TLS", description="Encrypt, and check the broker's certificate.")


class WebhookOutput(_Settings):
    """An address that each verdict is posted to. A bearer token is read from FLAWLINE_WEBHOOK_TOKEN."""

    url: HttpUrl = Field(title="Address")

    @model_validator(mode="after")
    def _holds_no_password(self) -> Self:
        if self.url.username or self.url.password:
            raise ValueError("the address may hold no user or password; set FLAWLINE_WEBHOOK_TOKEN instead")
        return self


class LineProduct(_Settings):
    """Another station's views and rules, which the PLC or the operator may switch to."""

    number: int = Field(gt=OWN_PRODUCT, le=32_767, description="What the PLC writes. 1 is this station itself.")
    station: PathText = Field(
        min_length=1, description="A station of the same project. In a station file, another file beside it."
    )


class LineSettings(_Settings):
    folder: FolderIntake | None = None
    http: HttpIntake | None = None
    modbus: ModbusOutput | None = None
    mqtt: MqttOutput | None = None
    webhook: WebhookOutput | None = None
    products: list[LineProduct] = Field([], max_length=MAX_PRODUCTS)
    spool_mb: int = Field(
        2000,
        ge=1,
        le=1_000_000,
        title="Spool in MB",
        description="Disk space for verdicts and images that wait to be delivered.",
    )

    @model_validator(mode="after")
    def _products_differ(self) -> Self:
        for field in ("number", "station"):
            if len({getattr(product, field) for product in self.products}) < len(self.products):
                raise ValueError(f"two products have the same {field}")
        return self

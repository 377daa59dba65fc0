"""Keeping a running station in step with its source: new revisions, promoted models and tokens."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection

from flawline.errors import UserError
from flawline.inference.line.outputs import DATABASE_DOWN
from flawline.inference.line.plans import Plan, SavedStation, StationFile, digest
from flawline.inference.line.products import Products, public_cause
from flawline.inference.line.settings import LineSettings
from flawline.inference.models.stations import StationToken
from flawline.inference.models.verdicts import StationGone
from flawline.platform.accounts import note_use, token_digest
from flawline.platform.bootstrap import open_data_folder
from flawline.platform.folders import FolderStorage
from flawline.platform.models import ApiToken

_PAUSE, _SHARE = 0.5, 0.01  # between two looks: seconds at least, and their share of one core at most
_RETRY = 30  # seconds before a product that failed to load is tried again


def station_folder(key: str) -> Path:
    (folder := settings.HOME / "stations" / key).mkdir(parents=True, exist_ok=True)
    return folder


class Follower:
    def __init__(self, source: StationFile | SavedStation) -> None:
        """With the database down, the plan is the one of the last run, with this run's options."""
        self._source, self._copy = source, f"{digest(source.address)}.json"
        self._copies = FolderStorage(location=station_folder("plans"))
        self.offline, self.problem = False, ""
        self.failure: UserError | None = None
        self._used_tokens: set[str] = set()
        try:
            self.plan = self._first_plan()
        except DATABASE_DOWN as error:
            connection.close()
            if not self._copies.exists(self._copy):
                raise UserError(f"The database cannot be read, and the station has not run here yet: {error}") from None
            with self._copies.open(self._copy) as file:
                self.plan, self.offline = msgspec.json.decode(file.read(), type=Plan).changed(source.changes), True
        self._line = _fixed(self.plan.settings)
        if isinstance(source, SavedStation):
            source.known = self.plan

    def start(self, products: Products, tell: Callable[[str], None]) -> None:
        self._keep_copy(products)
        threading.Thread(target=self._follow, args=(products, tell), name="following", daemon=True).start()

    def admits(self, token: str) -> bool:
        """Without asking the database, which hears of the use later."""
        if known := (key := token_digest(token)) in self.plan.tokens:
            self._used_tokens.add(key)
        return known

    def _note_used_tokens(self) -> None:
        used, self._used_tokens = self._used_tokens, set()
        for kind in (StationToken, ApiToken):
            for token in kind.objects.filter(digest__in=used.copy()):
                note_use(token)

    def _first_plan(self) -> Plan:
        with suppress(*DATABASE_DOWN if isinstance(self._source, StationFile) else ()):  # a file may not need it
            open_data_folder()
        return self._source.read()

    def _follow(self, products: Products, tell: Callable[[str], None]) -> None:
        previous, pause, retry_at = self.plan, _PAUSE, time.monotonic() + _RETRY
        while not self.failure:
            time.sleep(pause)
            try:
                self._note_used_tokens()
                before = time.thread_time()
                plan = self._source.read()
                pause = _PAUSE if plan != previous else max(_PAUSE, (time.thread_time() - before) / _SHARE)
                # Seen twice, it is no file that an editor or a copy has only half written.
                if plan == previous and (plan != self.plan or (products.problems and time.monotonic() > retry_at)):
                    self._take_over(plan, products, tell)
                    retry_at = time.monotonic() + _RETRY
                previous, changed = plan, _fixed(self.plan.settings) != self._line
                self.problem = "The line settings have changed. Restart the station to use them." if changed else ""
            except StationGone as error:
                self.failure = error
            except DATABASE_DOWN:
                connection.close()
                self.problem = "The database cannot be read, so the station goes on as it is."
            except Exception as error:
                self.problem = f"The station goes on as it is, since its changes cannot be read. {public_cause(error)}"
                self._drop_revoked_tokens(products)

    def _drop_revoked_tokens(self, products: Products) -> None:
        """A typing mistake in the station's file must not keep them valid."""
        with suppress(*DATABASE_DOWN):
            if isinstance(self._source, StationFile) and (gone := self.plan.tokens - self._source.tokens()):
                self.plan = msgspec.structs.replace(self.plan, tokens=self.plan.tokens - gone)
                self._keep_copy(products)

    def _take_over(self, plan: Plan, products: Products, tell: Callable[[str], None]) -> None:
        before, self.plan = products.loaded, plan
        products.load(plan.products)
        self._keep_copy(products)
        for number, product in products.loaded.items():
            if product is not before.get(number):
                revision = f", revision {product.plan.revision}" if product.plan.revision else ""
                models = "".join(f", model {model.label}" for model in product.models)
                tell(f"Loaded “{product.plan.name}”{revision}{models}.")

    def _keep_copy(self, products: Products) -> None:
        """With the products as they run, which are known to load."""
        running = self.plan.products | {number: product.plan for number, product in products.loaded.items()}
        copy = msgspec.structs.replace(self.plan, products=running)
        with suppress(OSError):  # a full disk must not stop the line
            self._copies.save(self._copy, ContentFile(msgspec.json.encode(copy)))


def _fixed(line: LineSettings) -> LineSettings:
    """What only a restart can change."""
    return line.model_copy(update={"products": []})

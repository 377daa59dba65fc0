"""The products of a running station. All are kept loaded, so that a change between two parts takes no time."""

from dataclasses import dataclass
from pathlib import Path

from flawline.errors import UserError
from flawline.inference.line.plans import ModelPlan, ProductPlan
from flawline.inference.line.settings import OWN_PRODUCT
from flawline.inference.line.spool import Spool
from flawline.inference.watch.wire import UsedModel
from flawline.vision.predictor import Predictor
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.models import LoadedModel


def public_cause(error: Exception) -> str:
    """Operators read it, and the text of an unexpected error may hold an address."""
    return str(error) if isinstance(error, UserError) else f"Unexpected {type(error).__name__}."


@dataclass(frozen=True, slots=True)
class Product:
    """It never changes, so a part that has begun with it is judged by it to the end."""

    plan: ProductPlan
    inspector: Inspector
    models: list[UsedModel]


class Products:
    def __init__(self, spool: Spool, threads: int) -> None:
        """`threads` is how many cores one prediction may use."""
        self._spool, self._threads = spool, threads
        self._predictors: dict[tuple[str, str], Predictor] = {}
        self.loaded: dict[int, Product] = {}
        self.problems: dict[int, str] = {}
        self.chosen: int = spool.note("product") or OWN_PRODUCT
        self._noted = self.chosen

    @property
    def current(self) -> Product | None:
        return self.loaded.get(self.chosen)

    def choose(self, number: int) -> None:
        """An unknown number is taken too: its parts become errors, where the old settings might have passed them."""
        self.chosen = number
        if number != self._noted:  # after a full disk, the PLC's next write tries again
            self._spool.write_note("product", number)
            self._noted = number

    def choose_named(self, name: str) -> None:
        for number, product in self.loaded.items():
            if product.plan.name == name:
                return self.choose(number)
        return None

    def load(self, plans: dict[int, ProductPlan]) -> None:
        """Load what has changed, beside the line. A product that fails to load goes on as it was."""
        loaded, problems = {}, {}
        for number, plan in plans.items():
            old = self.loaded.get(number)
            try:
                loaded[number] = old if old and old.plan == plan else self._product(plan)
            except Exception as error:  # whatever it is, the operator must hear that the old one goes on
                problems[number] = f"“{plan.name}” cannot be loaded. {public_cause(error)}"
                if old and (number == OWN_PRODUCT or old.plan.name == plan.name):
                    loaded[number] = old
        self.loaded, self.problems = loaded, problems
        used = {(model.folder, model.stamp) for product in loaded.values() for model in product.plan.models.values()}
        self._predictors = {key: predictor for key, predictor in self._predictors.items() if key in used}

    def _product(self, plan: ProductPlan) -> Product:
        if plan.problem:
            raise UserError(plan.problem)
        definition = StationDefinition.model_validate_json(plan.definition)
        inspector = Inspector(definition, lambda typed: self._model(plan.models[typed]))
        return Product(plan, inspector, list({UsedModel(model.title, model.key): 0 for model in plan.models.values()}))

    def _model(self, plan: ModelPlan) -> LoadedModel:
        if (key := (plan.folder, plan.stamp)) not in self._predictors:
            predictor = Predictor(Path(plan.folder), self._threads)
            predictor.check()
            self._predictors[key] = predictor
        return LoadedModel(self._predictors[key], plan.title, plan.names, plan.harmless)

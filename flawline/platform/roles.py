"""The one table of who may do what in a project. The API enforces it and the pages read it."""

from enum import StrEnum

from django.db.models import TextChoices


class Role(TextChoices):
    LABELLER = "labeller"
    REVIEWER = "reviewer"
    OPERATOR = "operator"
    ENGINEER = "engineer"
    MANAGER = "manager"
    OWNER = "owner"


class Action(StrEnum):
    VIEW = "view"  # images, labels and classes
    LABEL = "label"
    REVIEW = "review"  # approve, send back, assign, reclassify in bulk
    VIEW_RESULTS = "view_results"  # versions, jobs, runs, models, comparisons, stations, verdicts, progress, members
    EXPORT = "export"
    MANAGE_DATA = "manage_data"  # import, classes, the bin, versions
    TRAIN = "train"  # augment, train, evaluate, register, promote
    OPERATE = "operate"  # at the line: choose the product, dispute a verdict
    MANAGE_STATIONS = "manage_stations"  # edit and score them; folders and addresses are for administrators
    MANAGE_PROJECT = "manage_project"  # members, name, deletion


ALLOWED: dict[str, frozenset[Action]] = {
    Role.LABELLER: frozenset({Action.VIEW, Action.LABEL}),
    Role.REVIEWER: frozenset({Action.VIEW, Action.LABEL, Action.REVIEW, Action.VIEW_RESULTS, Action.OPERATE}),
    Role.OPERATOR: frozenset({Action.VIEW, Action.VIEW_RESULTS, Action.OPERATE}),
    Role.ENGINEER: frozenset(Action) - {Action.MANAGE_PROJECT},
    Role.MANAGER: frozenset({Action.VIEW, Action.VIEW_RESULTS, Action.EXPORT}),
    Role.OWNER: frozenset(Action),
}


def roles_that_may(action: Action) -> list[str]:
    return [role for role, actions in ALLOWED.items() if action in actions]

"""What a promotion would change, class by class."""

from flawline.errors import UserError
from flawline.training.evaluation.comparing import compare
from flawline.training.evaluation.exam import Exam, require_images, set_exam
from flawline.training.models import RegisteredModel


def promotion_exam(model: RegisteredModel, production: RegisteredModel | None) -> tuple[Exam | None, str]:
    """The images on which to judge the two, or why there are none. The newer version knows more of today's parts."""
    if not production:
        return None, "There is no production model to compare it with."
    versions = [one.version for one in (model, production) if one.version]
    newest = max(versions, key=lambda version: version.pk) if len(versions) == 2 else None
    try:
        version = newest or model.project.versions.complete().order_by("number").last()
        return require_images(set_exam([production, model], version)), ""
    except UserError as error:
        return None, f"It cannot be compared with {production.label}. {error}"


def evidence_for(model: RegisteredModel, production: RegisteredModel | None) -> str:
    """For the record. Models that can be compared must have been."""
    if not production:
        return ""
    exam, obstacle = promotion_exam(model, production)
    if not exam:
        return obstacle
    comparison = compare([production, model], exam)
    if comparison.unevaluated:
        raise UserError(
            f"First evaluate {model.label} and {production.label} on version {exam.version.number}, to see the change."
        )
    sentences = comparison.details or [comparison.headline]
    return " ".join([*sentences, f"On {comparison.images:,} {exam.split} images of version {exam.version.number}."])

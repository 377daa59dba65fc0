from flawline.platform.jobs.kinds import JobKind
from flawline.platform.roles import Action

JOB_KINDS = [
    JobKind("train", "gpu", Action.TRAIN, "flawline.training.run_job.run_training"),
    JobKind("evaluate", "cpu", Action.TRAIN, "flawline.training.evaluation.evaluating.run_evaluation"),
    JobKind("predictions", "cpu", Action.TRAIN, "flawline.training.evaluation.importing.run_import"),
    JobKind("model-upload", "cpu", Action.TRAIN, "flawline.training.upload_job.run_upload"),
]

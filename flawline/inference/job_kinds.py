from flawline.platform.jobs.kinds import JobKind
from flawline.platform.roles import Action

JOB_KINDS = [
    JobKind("predict", "cpu", Action.TRAIN, "flawline.inference.batch_job.run_batch"),
    JobKind("score", "cpu", Action.MANAGE_STATIONS, "flawline.inference.scoring_job.run_scoring"),
]

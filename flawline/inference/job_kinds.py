from flawline.platform.jobs.kinds import JobKind
from flawline.platform.roles import Action

JOB_KINDS = [
    JobKind("predict", "cpu", Action.TRAIN, "flawline.inference.batch_job.run_batch"),
]

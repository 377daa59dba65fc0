from flawline.platform.jobs.kinds import JobKind
from flawline.platform.roles import Action

JOB_KINDS = [
    JobKind("predict", "cpu", Action.TRAIN, "flawline.inference.batch_job.run_batch"),
    JobKind("score", "cpu", Action.MANAGE_STATIONS, "flawline.inference.scoring_job.run_scoring"),
    JobKind("suggest", "cpu", Action.TRAIN, "flawline.inference.suggesting_job.run_suggesting"),
    JobKind("embed", "assist", Action.TRAIN, "flawline.inference.masking.embed_job.run_embedding"),
    JobKind("outline", "cpu", Action.TRAIN, "flawline.inference.masking.outline_job.run_outlining"),
    JobKind("queue-order", "cpu", Action.TRAIN, "flawline.inference.triage.order_job.run_ordering"),
    JobKind("label-check", "gpu", Action.TRAIN, "flawline.inference.triage.check_job.run_check"),
]

from flawline.platform.jobs.kinds import JobKind

JOB_KINDS: list[JobKind] = []

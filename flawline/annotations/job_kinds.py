from flawline.platform.jobs.kinds import JobKind
from flawline.platform.roles import Action

JOB_KINDS = [
    JobKind("preview", "io", Action.MANAGE_DATA, "flawline.annotations.importing.preview.run_preview"),
    JobKind("import", "io", Action.MANAGE_DATA, "flawline.annotations.importing.job.run_import"),
    JobKind("export", "io", Action.EXPORT, "flawline.annotations.exporting.run_export"),
    JobKind("augment", "cpu", Action.TRAIN, "flawline.annotations.augmenting.run_augmentation"),
    JobKind("duplicates", "cpu", Action.MANAGE_DATA, "flawline.annotations.duplicates.run_search"),
]

"""SAM's ONNX files. The first job that needs them makes them, and every other process gets them from storage."""

from pkgutil import resolve_name

from django.core.files.storage import default_storage

from flawline.inference.masking.embeddings import FOLDER, FORM
from flawline.platform.jobs.running import RunningJob
from flawline.platform.storage import read_bytes, save_file
from flawline.vision.masking.sam import DECODER_FILE, ENCODER_FILE

SETTING_UP = "Setting up SAM. This happens once, and may download 156 MB."


def _stored_name(file: str) -> str:
    return f"{FOLDER}/networks/{FORM}-{file}"


def read_network(file: str) -> bytes:
    return read_bytes(_stored_name(file))


def provide_networks(job: RunningJob) -> None:
    files = ENCODER_FILE, DECODER_FILE
    if not all(default_storage.exists(_stored_name(file)) for file in files):
        job.progress(0, None, SETTING_UP)
        resolve_name("flawline.nets.sam:export_sam")(job.scratch, job.log)
        for file in files:
            save_file(_stored_name(file), job.scratch / file)

"""The job that embeds what labellers look at. It stays while they work, so that no click waits for its start."""

import time

from django.utils.timezone import now

from flawline.annotations.display import full_pixels
from flawline.annotations.models import ImageFile
from flawline.inference.masking import embeddings
from flawline.inference.masking.networks import provide_networks, read_network
from flawline.inference.models import Embedding
from flawline.platform.jobs.running import RunningJob
from flawline.platform.storage import save_bytes
from flawline.vision.images import ImageError
from flawline.vision.masking.sam import ENCODER_FILE, Encoder, pack

IDLE_SECONDS = 300
_POLL_SECONDS = 0.04


def run_embedding(job: RunningJob) -> dict[str, int]:
    provide_networks(job)
    encoder, count, worked = Encoder(read_network(ENCODER_FILE)), 0, time.monotonic()
    while (key := embeddings.take_next()) or time.monotonic() - worked < IDLE_SECONDS:
        job.progress(0, None, "Answering labellers")
        if key:
            _embed(job, encoder, key)
            count, worked = count + 1, time.monotonic()
        else:
            time.sleep(_POLL_SECONDS)
    return {"embeddings": count}


def _embed(job: RunningJob, encoder: Encoder, key: str) -> None:
    (digest, window), error = embeddings.subject_of(key), ""
    try:
        pixels = full_pixels(ImageFile.objects.get(pk=digest))
    except (ImageFile.DoesNotExist, FileNotFoundError):
        error = "The image's file is missing."
    except ImageError as cause:
        error = f"The image cannot be read: {cause}."
    else:
        save_bytes(embeddings.stored_name(key), pack(encoder.embed(pixels, window)))
    with job.transaction():
        outcome = {"ready": not error, "error": error}
        # A file needs its row, by which it expires, even if the wish was pruned meanwhile.
        anew = outcome | {"urgency": Embedding.Urgency.AHEAD, "wanted": now()}
        Embedding.objects.update_or_create(key=key, defaults=outcome, create_defaults=anew)
    embeddings.prune()
    provide_networks(job)  # the web process needs the decoder, and storage may have been cleared

"""SAM in the web process: it decodes what is embedded, asks for the rest, and never waits."""

from collections.abc import Sequence
from functools import cache, lru_cache

from flawline.annotations.models import Image
from flawline.inference.masking import embeddings
from flawline.inference.masking.answer import MaskAnswer, answer
from flawline.inference.masking.networks import SETTING_UP, read_network
from flawline.inference.models import Embedding
from flawline.platform.jobs.waiting import Outlook
from flawline.platform.models import User
from flawline.platform.storage import read_bytes
from flawline.vision.masking import sam
from flawline.vision.masking.prompt import Prompt, Window, view_window
from flawline.vision.shapes import Box, Shape, Size

Urgency = Embedding.Urgency
_NO_WORKER = "No worker is running. An administrator can start one with `flawline worker`."


class _NotEmbedded(Exception):
    pass


def ask_sam(image: Image, prompt: Prompt, user: User) -> MaskAnswer:
    prompt = prompt.within(_size(image))

    def mask_in(window: Window) -> Shape | None:
        key = embeddings.key_of(image.file_id, window)
        if embeddings.is_ready(key, Urgency.CLICKED):
            try:
                return _decoder().mask(_loaded(key), window, prompt)
            except FileNotFoundError:  # as after a restore
                Embedding.objects.filter(pk=key).update(ready=False, taken=None)
        raise _NotEmbedded

    mask, window = None, prompt.window(_size(image))
    try:
        mask = mask_in(window)
        if close := sam.closer_window(prompt, mask, window, _size(image)):
            mask = mask_in(close) or mask
    except _NotEmbedded:
        return answer(mask, True, _serve(image, user))
    return answer(mask)


def prepare_sam(image: Image, view: Box | None, ahead: Sequence[int], user: User) -> MaskAnswer:
    """Have the view embedded, and after it the whole of the images that come next."""
    coming = image.project.images.select_related("file").in_bulk(ahead)
    for one in (coming[key] for key in reversed(ahead) if key in coming):  # the newest wish is served first
        embeddings.want(embeddings.key_of(one.file_id, view_window(None, _size(one))), Urgency.AHEAD)
    ready = embeddings.is_ready(embeddings.key_of(image.file_id, view_window(view, _size(image))), Urgency.IN_VIEW)
    note = _serve(image, user)  # even if all is ready, since a click may need a closer look
    return answer(None, not ready, "" if ready else note)


def _serve(image: Image, user: User) -> str:
    job = embeddings.serving_job(image.project, user)
    if (waiting := Outlook().of(job)) and waiting.reason == "no_worker":
        return _NO_WORKER
    return job.stage if job.stage == SETTING_UP else ""


def _size(image: Image) -> Size:
    return image.file.width, image.file.height


@cache
def _decoder() -> sam.Decoder:
    return sam.Decoder(read_network(sam.DECODER_FILE))


@lru_cache(maxsize=16)
def _loaded(key: str) -> sam.Embedding:
    return sam.unpack(read_bytes(embeddings.stored_name(key)))

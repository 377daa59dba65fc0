from flawline.annotations.display import full_pixels
from flawline.annotations.models import Image
from flawline.inference.masking.answer import MaskAnswer, answer
from flawline.vision.masking.prompt import Prompt
from flawline.vision.masking.wand import wand_mask


def ask_wand(image: Image, prompt: Prompt) -> MaskAnswer:
    within = prompt.within((image.file.width, image.file.height))
    return answer(wand_mask(full_pixels(image.file), within))

"""Running SAM's two ONNX files. The encoder embeds a window of an image once, and the decoder answers each click."""

from collections.abc import Sequence

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load, save

from flawline.vision.images import Pixels
from flawline.vision.masking.prompt import Prompt, Window, enclosing, grown, longer_side, snapped
from flawline.vision.masking.resampling import cut, mask_over
from flawline.vision.predictor import session_options
from flawline.vision.shapes import Box, Point, Shape, Size
from flawline.vision.warp import size_of

Embedding = dict[str, NDArray[np.float32]]

ENCODER_FILE, DECODER_FILE = "encoder.onnx", "decoder.onnx"
SIDE = 512  # SAM's own 1024 takes several times as long; a closer window gives the detail instead
FEATURES = {"fine": (32, 4), "medium": (64, 8), "coarse": (256, 16)}  # channels and stride
_CORNERS = 2, 3  # kinds of point, beside 0 and 1 for clicks
_CONTEXT = 0.3  # around a defect in a close look, as a share of its length
_WORTH_A_CLOSER_LOOK = 2  # times the magnification
_CRUMB = 0.05  # of a mask's largest piece


def _session(network: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = session_options(threads)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it shares the cores with training
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


class Encoder:
    def __init__(self, network: bytes) -> None:
        self._session = _session(network, threads=0)

    def embed(self, pixels: Pixels, window: Window) -> Embedding:
        part = cut(pixels, window, (SIDE, SIDE))
        # The window's own range, so that a dark corner, or 12 bits in a 16-bit file, has contrast.
        picture = cv2.normalize(part, None, 0, 1, cv2.NORM_MINMAX, cv2.CV_32F)
        if picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
        return dict(zip(FEATURES, self._session.run(list(FEATURES), {"picture": picture}), strict=True))


def pack(embedding: Embedding) -> bytes:
    return save({name: values.astype(np.float16) for name, values in embedding.items()})


def unpack(data: bytes) -> Embedding:
    return {name: values.astype(np.float32) for name, values in load(data).items()}


class Decoder:
    """Threads may share it."""

    def __init__(self, network: bytes) -> None:
        self._session = _session(network, threads=1)

    def candidates(self, embedding: Embedding, window: Window, prompt: Prompt) -> list[NDArray[np.float32]]:
        """SAM's single mask and its three alternatives, above 0 inside; and the IoU that it expects of each."""
        corners = [prompt.box[:2], prompt.box[2:]] if prompt.box else []
        places = _shares([*corners, *((click.x, click.y) for click in prompt.points)], window)
        kinds = [*_CORNERS[: len(corners)], *(click.positive for click in prompt.points)]
        # SAM counts from the centre of the first pixel.
        inputs = {"points": (places * SIDE - 0.5).astype(np.float32), "kinds": np.array(kinds, np.int64)}
        return self._session.run(None, embedding | inputs)

    def mask(self, embedding: Embedding, window: Window, prompt: Prompt) -> Shape | None:
        maps, scores = self.candidates(embedding, window, prompt)
        # Several clicks leave no doubt. Otherwise the mean with the best alternative is better than either.
        values = maps[0] if len(prompt.points) + bool(prompt.box) > 1 else (maps[0] + maps[1 + scores[1:].argmax()]) / 2
        clicked = _shares([(click.x, click.y) for click in prompt.points if click.positive], window)
        return mask_over(_without_crumbs(values, clicked), window, prompt.bounds)


def _shares(points: Sequence[Point], window: Window) -> NDArray[np.float64]:
    """From 0 to 1 across the window."""
    return (np.reshape(points, (-1, 2)) - window[:2]) / np.subtract(window[2:], window[:2])


def _without_crumbs(values: NDArray[np.float32], clicked: NDArray[np.float64]) -> NDArray[np.float32]:
    """A stray cell is hard to see, and would stretch the mask's box."""
    _, numbered, stats, _ = cv2.connectedComponentsWithStats((values > 0).view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    crumbs = areas < _CRUMB * areas[1:].max(initial=0)
    columns, rows = (clicked * len(values)).astype(int).clip(0, len(values) - 1).T
    crumbs[[0, *numbered[rows, columns]]] = False
    return np.where(crumbs[numbered], -values, values)


def close_window(box: Box, size: Size) -> Window:
    return snapped(grown(box, _CONTEXT * longer_side(box)), size)


def closer_window(prompt: Prompt, first: Shape | None, window: Window, size: Size) -> Window | None:
    """Where to look again if the defect is small in `window`. SAM draws a mask on only 128 cells a side."""
    close = close_window(enclosing(prompt.extent, first.bbox) if first and not prompt.box else prompt.extent, size)
    return close if longer_side(close) * _WORTH_A_CLOSER_LOOK <= longer_side(window) else None


def outline_box(encoder: Encoder, decoder: Decoder, pixels: Pixels, prompt: Prompt) -> Shape | None:
    """With no view to start from, it looks closely at once."""
    window = close_window(prompt.extent, size_of(pixels))
    return decoder.mask(encoder.embed(pixels, window), window, prompt)

"""anomalib's PatchCore (written against 2.9), run by the Python of its own virtual environment.

It drives the model's own preprocessing, network and coreset, and leaves out Lightning, whose loop would only add time.
Its arguments come as JSON on standard input, and its results go to standard output.
"""

import json
import sys
import time
from functools import partial

import timm
import torch
from anomalib.data.utils import read_image
from anomalib.models import Patchcore
from stopwatch import timed

BATCH = 32  # that of its data modules


@torch.no_grad()
def main(backbone, weights, layers, coreset, good, images):
    torch.manual_seed(0)
    started = time.perf_counter()
    timm.create_model = partial(timm.create_model, pretrained_cfg_overlay={"file": weights, "custom_load": False})
    patchcore = Patchcore(backbone, layers, coreset_sampling_ratio=coreset, visualizer=False)

    def load(paths):
        return torch.stack([patchcore.pre_processor.transform(read_image(path, as_tensor=True)) for path in paths])

    patchcore.model.train()
    for start in range(0, len(good), BATCH):
        patchcore.model(load(good[start : start + BATCH]))
    patchcore.fit()
    fit_seconds, scores = time.perf_counter() - started, []
    patchcore.model.eval()
    times = timed(lambda path: scores.append(patchcore.model(load([path])).pred_score.item()), images)
    return {"fit": fit_seconds, "scores": scores, "times": times, "bank": len(patchcore.model.memory_bank)}


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))

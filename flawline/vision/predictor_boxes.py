"""From a detector's raw outputs to boxes or masks: suppression within each tile, then joining across the seams."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_input import Floats
from flawline.vision.predictor_masks import masked
from flawline.vision.predictor_seams import WEAKEST_PIECE, Table, join, united
from flawline.vision.predictor_tiles import Tile, is_tiled, tiles
from flawline.vision.shapes import Shape, Size

# Gives boxes (n x 4), scores (n x classes) and perhaps masks (n x side x side).
Network = Callable[[Floats], Sequence[Floats]]

LOWEST_SCORE = 0.001  # where precision-recall curves end
SUPPRESSION_IOU = 0.5
CANDIDATES_PER_TILE = 3000
BOXES_PER_TILE = 1000
_NO_SCORE = 1e-30  # 0 means that a row is not of that class, whatever the floor
_SLACK = 8  # pixels around a core, so that no box falls between two


def find_boxes(
    network: Network,
    pixels: Pixels,
    white: int,
    spec: InputSpec,
    size: Size,
    names: Sequence[str],
    floors: NDArray[np.float64],
) -> tuple[Shape, ...]:
    """Shapes that score at least their class's floor, best first. `pixels` was prepared from an image of `size`."""
    # A faint stretch of a long defect still belongs to it.
    lowest = np.maximum(floors * WEAKEST_PIECE if is_tiled(pixels) else floors, _NO_SCORE)
    found: dict[Tile, Table] = {}
    masks: list[tuple[Floats, Floats]] = []  # for each row that was found, with the box that it spans
    for tile, planes in tiles(pixels, white, spec):
        frames, scores, *squares = network(planes)
        candidates = _candidates(frames, scores, lowest, tile)
        found[tile] = candidates[_survivors(candidates)[:BOXES_PER_TILE]]
        if squares:
            rows = found[tile][:, 6].astype(np.intp)
            masks += zip(squares[0][rows], frames[rows] + tile[:2] * 2, strict=True)
    parts = np.concatenate(list(found.values()))
    if not len(parts):
        return ()
    table, pieces = _merged(parts, found, floors) if len(found) > 1 else (parts, [[row] for row in range(len(parts))])
    zoom = np.array((size[0] / pixels.shape[1], size[1] / pixels.shape[0]) * 2)
    boxes = _boxes(table, zoom, size, names)
    if not masks:
        return tuple(boxes.values())
    outlines = {
        row: masked(box, masks[row][0], tuple(masks[row][1] * zoom))
        for row, box in _boxes(parts, zoom, size, names).items()
    }
    whole = (
        united([outlines[part] for part in pieces[row] if part in outlines], size, box.score)
        for row, box in boxes.items()
    )
    return tuple(filter(None, whole))


def _boxes(table: Table, zoom: NDArray[np.float64], size: Size, names: Sequence[str]) -> dict[int, Shape]:
    """By row, in the original image, where they have an area there."""
    rows = zip(np.minimum(table[:, :4] * zoom, size * 2).round(2).tolist(), table[:, 4:6].tolist(), strict=True)
    return {
        row: Shape(names[int(index)], "box", (x0, y0, x1, y1), score=score)
        for row, ((x0, y0, x1, y1), (score, index)) in enumerate(rows)
        if x1 > x0 and y1 > y0
    }


def _candidates(frames: Floats, scores: Floats, floors: NDArray[np.float64], tile: Tile) -> Table:
    """The best boxes in the image's coordinates; the last column is the network's row.

    A box that lies outside the tile's core is left to the neighbour, which sees more around it.
    """
    rows, classes = np.divmod(np.flatnonzero(scores >= np.float32(floors.min())), scores.shape[1])
    boxes = (frames[rows] + tile[:2] * 2).clip(tile[:2] * 2, tile[2:4] * 2)
    table = np.column_stack((boxes, scores[rows, classes], classes, rows))
    usable = (boxes[:, 2:] - boxes[:, :2] > 0.01).all(axis=1) & _touching(boxes, tile.core, _SLACK)
    table = table[usable & (table[:, 4] >= floors[classes])]
    return table[np.argsort(-table[:, 4], kind="stable")[:CANDIDATES_PER_TILE]]


def _touching(boxes: Table, area: Sequence[int], slack: int = 0) -> NDArray[np.bool_]:
    sides = (boxes[:, 2:4] + slack > area[:2]) & (boxes[:, :2] - slack < area[2:4])
    return sides[:, 0] & sides[:, 1]


def _survivors(table: Table) -> NDArray[np.intp]:
    """Of rows that are sorted by score, those that overlap no better one of their class."""
    kept = np.zeros(len(table), np.bool_)
    rectangles = np.column_stack((table[:, :2], table[:, 2:4] - table[:, :2]))
    for index in set(table[:, 5].tolist()):
        rows = np.flatnonzero(table[:, 5] == index)
        kept[rows[list(cv2.dnn.NMSBoxes(rectangles[rows].tolist(), table[rows, 4].tolist(), 0, SUPPRESSION_IOU))]] = 1
    return np.flatnonzero(kept)


def _merged(parts: Table, found: dict[Tile, Table], floors: NDArray[np.float64]) -> tuple[Table, list[list[int]]]:
    """Each defect once, best first, and the rows of `parts` that it was made of."""
    ends = np.cumsum([len(table) for table in found.values()])
    table, pieces = join(parts, dict(zip(found, np.split(np.arange(len(parts)), ends[:-1]), strict=True)))
    order = np.argsort(-table[:, 4], kind="stable")
    table = table[order]
    alive = table[:, 4] >= floors[table[:, 5].astype(np.intp)]
    for tile in found:  # not all at once, since the cost grows with the square of the boxes
        rows = np.flatnonzero(alive & _touching(table, tile[:4]))
        alive[np.delete(rows, _survivors(table[rows]))] = False
    return table[alive], [pieces[row] for row in order[alive]]

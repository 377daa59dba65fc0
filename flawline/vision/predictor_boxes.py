"""From a detector's raw outputs to boxes or masks: suppression and voting in each tile, then joining at the seams."""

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

# Gives boxes (n x 4), scores (n x classes) and perhaps masks (n x side x side); or else maps alone.
Network = Callable[[Floats], Sequence[Floats]]

LOWEST_SCORE = 0.001  # where precision-recall curves end
SUPPRESSION_IOU = 0.5
CANDIDATES_PER_TILE = 3000
BOXES_PER_TILE = 1000
_VOTING_IOU = 0.6
_MOST_VOTED = 100  # boxes of a class in a tile; the cost grows with them times the candidates
_WEAKEST_VOTER = 0.25  # of the score of the box that it votes on, so that no box depends on the floor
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
        candidates = _candidates(frames, scores, lowest * _WEAKEST_VOTER, tile)
        # A mask belongs to its own box, which must not move.
        found[tile] = _best(candidates, lowest, vote=not squares)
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
    boxes = np.minimum(np.maximum(frames[rows], 0) + tile[:2] * 2, tile[2:4] * 2)
    table = np.column_stack((boxes, scores[rows, classes], classes, rows))
    usable = (table[:, 4] >= floors[classes]) & (boxes[:, 2:] - boxes[:, :2] > 0.01).all(axis=1)
    if tile.core != tile[:4]:
        usable &= _touching(boxes, tile.core, _SLACK)
    table = table[usable]
    return table[np.argsort(-table[:, 4], kind="stable")[:CANDIDATES_PER_TILE]]


def _touching(boxes: Table, area: Sequence[int], slack: int = 0) -> NDArray[np.bool_]:
    sides = (boxes[:, 2:4] + slack > area[:2]) & (boxes[:, :2] - slack < area[2:4])
    return sides[:, 0] & sides[:, 1]


def _best(candidates: Table, floors: NDArray[np.float64], vote: bool) -> Table:
    """The candidates that reach their floor and overlap no better one of their class, best first."""
    kept = [candidates[:0]]
    for index in sorted(set(candidates[:, 5].tolist())):
        rivals = candidates[candidates[:, 5] == index]
        if rivals[0, 4] >= floors[int(index)]:
            survivors = rivals[_survivors(rivals, floors[int(index)])]
            if vote:
                survivors[:_MOST_VOTED, :4] = _voted(survivors[:_MOST_VOTED], rivals)
            kept.append(survivors)
    table = np.concatenate(kept)
    return table[np.argsort(-table[:, 4], kind="stable")[:BOXES_PER_TILE]]


def _survivors(rivals: Table, floor: float) -> list[int]:
    """Of rows that are sorted by score, those that reach the floor and overlap no better one."""
    rows = rivals[rivals[:, 4] >= floor, :5].tolist()
    rectangles = [(x0, y0, x1 - x0, y1 - y0) for x0, y0, x1, y1, _ in rows]
    return list(cv2.dnn.NMSBoxes(rectangles, [row[4] for row in rows], 0, SUPPRESSION_IOU))


def _voted(survivors: Table, voters: Table) -> Table:
    """Each box as the mean of those around it, weighted by score and overlap (Gidaris and Komodakis, 2015)."""
    left, top, right, bottom, score = survivors.T[:5, :, None]
    x0, y0, x1, y1, scores = np.ascontiguousarray(voters.T[:5])
    across, down = np.minimum(right, x1) - np.maximum(left, x0), np.minimum(bottom, y1) - np.maximum(top, y0)
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    iou = shared / ((right - left) * (bottom - top) + (x1 - x0) * (y1 - y0) - shared)
    weights = iou * scores * ((iou > _VOTING_IOU) & (scores >= _WEAKEST_VOTER * score))
    # Not a matrix product, which would wake the threads of the BLAS library.
    return np.einsum("sv,ve->se", weights, voters[:, :4]) / weights.sum(axis=1, keepdims=True)


def _merged(parts: Table, found: dict[Tile, Table], floors: NDArray[np.float64]) -> tuple[Table, list[list[int]]]:
    """Each defect once, best first, and the rows of `parts` that it was made of."""
    ends = np.cumsum([len(table) for table in found.values()])
    table, pieces = join(parts, dict(zip(found, np.split(np.arange(len(parts)), ends[:-1]), strict=True)))
    order = np.argsort(-table[:, 4], kind="stable")
    table = table[order]
    alive = table[:, 4] >= floors[table[:, 5].astype(np.intp)]
    for tile in found:  # not all at once, since the cost grows with the square of the boxes
        rows = np.flatnonzero(alive & _touching(table, tile[:4]))
        for index in set(table[rows, 5].tolist()):
            rivals = rows[table[rows, 5] == index]
            alive[np.delete(rivals, _survivors(table[rivals], 0))] = False
    return table[alive], [pieces[row] for row in order[alive]]

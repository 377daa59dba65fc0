"""Telling which boxes of neighbouring tiles show the same defect.

Two tiles both see the strip in which they overlap, so two boxes belong together if they agree inside that strip.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flawline.vision.predictor_tiles import Tile
from flawline.vision.raster import mask_from_bitmap, rasterise
from flawline.vision.shapes import Shape, Size

Table = NDArray[np.float64]  # rows of x0, y0, x1, y1, score, class, ...

WEAKEST_PIECE = 0.2  # of the score of the piece that it joins: a faint guess must not stretch a sure box
_AGREEMENT = 0.5
_TURNED = [1, 0, 3, 2, 4, 5]  # swaps x and y


def join(table: Table, rows_of: Mapping[Tile, NDArray[np.intp]]) -> tuple[Table, list[list[int]]]:
    """One row for each defect, and the rows of `table` that it was made of."""
    groups = {row: [row] for row in range(len(table))}
    for first, second in _links(table, rows_of):
        if groups[first] is not groups[second]:
            together = groups[first] + groups[second]
            groups.update(dict.fromkeys(together, together))
    tile_of = {row: tile for tile, rows in rows_of.items() for row in rows.tolist()}
    pieces = [group for row, group in groups.items() if row == group[0]]
    joined = table[[group[0] for group in pieces]]
    for row, group in zip(joined, pieces, strict=True):
        if len(group) > 1:
            group.sort(key=lambda piece: -table[piece, 4])
            low, high = table[group, :2].min(axis=0), table[group, 2:4].max(axis=0)
            row[:5] = *low, *high, table[group[0], 4]
            # Where a tile saw all of it, its box is taken as it is: a union would add up the errors of all.
            for piece in group:
                if (low >= tile_of[piece][:2]).all() and (high <= tile_of[piece][2:4]).all():
                    row[:4], group[:] = table[piece, :4], [piece]
                    break
    return joined, pieces


def united(masks: Sequence[Shape], size: Size, score: float | None) -> Shape | None:
    """The pieces of one defect as one mask."""
    if len(masks) < 2:
        return replace(masks[0], score=score) if masks else None
    edges = np.array([mask.bbox for mask in masks], np.intp)
    (left, top), (right, bottom) = edges[:, :2].min(axis=0).tolist(), edges[:, 2:].max(axis=0).tolist()
    canvas = np.zeros((bottom - top, right - left), np.bool_)
    for bitmap, (x, y) in (rasterise(mask, size) for mask in masks):
        canvas[y - top :, x - left :][: bitmap.shape[0], : bitmap.shape[1]] |= bitmap
    return mask_from_bitmap(masks[0].label, canvas, (left, top), score=score)


def _links(table: Table, rows_of: Mapping[Tile, NDArray[np.intp]]) -> Iterator[tuple[int, int]]:
    by_corner, turned = {tile.core[:2]: tile for tile in rows_of}, table[:, _TURNED]
    for tile, rows in rows_of.items():
        if beside := by_corner.get((tile.core[2], tile.core[1])):
            yield from _pairs(table, rows, rows_of[beside], beside.left, tile.right)
        if below := by_corner.get((tile.core[0], tile.core[3])):
            yield from _pairs(turned, rows, rows_of[below], below.top, tile.bottom)


def _pairs(
    table: Table, before: NDArray[np.intp], after: NDArray[np.intp], start: int, stop: int
) -> Iterator[tuple[int, int]]:
    """Matches boxes across the strip from x = `start` to `stop`, each at most once, so that neighbours stay apart."""
    before, after = before[table[before, 2] > start], after[table[after, 0] < stop]
    strength = np.minimum.outer(table[before, 4], table[after, 4])
    alike = strength >= WEAKEST_PIECE * np.maximum.outer(table[before, 4], table[after, 4])
    rows, columns = np.nonzero(alike & np.equal.outer(table[before, 5], table[after, 5]))
    one, other = table[before[rows]].T, table[after[columns]].T
    along = _iou(one[0:3:2].clip(start, stop), other[0:3:2].clip(start, stop))
    shared = np.minimum(one[3], other[3]) - np.maximum(one[1], other[1])
    # The two boxes of a slanted scratch that runs right through the strip share only a corner.
    through = (one[0] < start) & (other[2] > stop)
    needed = np.where(through, 0, _AGREEMENT * np.minimum(one[3] - one[1], other[3] - other[1]))
    fitting = np.flatnonzero((along >= _AGREEMENT) & (shared > needed))
    across = _iou(_courses(one[:, fitting], start, stop), _courses(other[:, fitting], start, stop)).max(axis=0)
    rows, columns = rows[fitting], columns[fitting]
    fit = along[fitting] * across * strength[rows, columns]
    # Pairs without rivals come first: between parallel scratches, a wrong pair can fit as well as a right one.
    ranked = np.argsort(-fit / np.bincount(rows, fit)[rows] * fit / np.bincount(columns, fit)[columns], kind="stable")
    taken: set[int] = set()
    for pair in zip(before[rows[ranked]].tolist(), after[columns[ranked]].tolist(), strict=True):
        if taken.isdisjoint(pair):
            taken.update(pair)
            yield pair


def _courses(boxes: Table, start: int, stop: int) -> Table:
    """From which y to which each defect lies in the strip: if it fills its box, if it falls, and if it rises."""
    left, top, right, bottom = boxes[:4]
    drop = (boxes[0:3:2].clip(start, stop) - left) / (right - left) * (bottom - top)
    return np.stack((boxes[1:4:2], top + drop, bottom - drop[::-1]), axis=1)


def _iou(one: Table, other: Table) -> Table:
    """Of intervals, whose two ends are along the first axis."""
    shared = np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])
    return shared.clip(min=0) / (np.maximum(one[1], other[1]) - np.minimum(one[0], other[0]))

"""Classical texture features of one normalised grey plane."""

import numpy as np
from skimage.feature import graycomatrix, graycoprops, hog

from flawline.vision.predictor_input import Floats

_LEVELS = 32
_DEVIATIONS = 3  # the levels span this many on each side of the image's mean
_STATISTICS = ("contrast", "dissimilarity", "homogeneity", "energy", "correlation")
_HOG_CELLS = 6  # along each side


def glcm_features(plane: Floats) -> Floats:
    """Haralick's statistics at four distances and four angles, then brightness and contrast."""
    mean, deviation = plane.mean(), max(plane.std(), 1e-3)
    levels = (((plane - mean) / (2 * _DEVIATIONS * deviation) + 0.5) * _LEVELS).clip(0, _LEVELS - 1).astype(np.uint8)
    matrix = graycomatrix(levels, (1, 2, 4, 8), np.arange(4) * np.pi / 4, _LEVELS, symmetric=True, normed=True)
    statistics = [graycoprops(matrix, name).ravel() for name in _STATISTICS]
    return np.concatenate([*statistics, (mean, np.log(deviation))], dtype=np.float32)


def hog_features(plane: Floats) -> Floats:
    cell = (plane.shape[0] // _HOG_CELLS, plane.shape[1] // _HOG_CELLS)
    return hog(plane, orientations=9, pixels_per_cell=cell, cells_per_block=(2, 2)).astype(np.float32)


FEATURES = {"glcm": glcm_features, "hog": hog_features}

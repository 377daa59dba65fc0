"""Flawline: surface-defect inspection, from labelling to the line."""

# No `from __future__ import annotations` here: it would hide the `annotations` app.
__version__ = "0.1.0"

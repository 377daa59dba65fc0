"""Laplacian-of-Gaussian spot detection: `settings` describes it, `detect` does it, and `search` may classify first."""

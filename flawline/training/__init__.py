"""Runs, evaluations, comparisons and the model registry."""

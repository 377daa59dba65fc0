"""Evaluating and comparing registered models."""

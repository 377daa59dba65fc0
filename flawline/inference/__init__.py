"""Predictions, stations, verdicts and the outputs to the line."""

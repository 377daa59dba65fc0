"""Flawline: surface-defect inspection, from labelling to the line."""

# No `from __future__ import annotations` here: it would hide the `annotations` app.
import os

__version__ = "0.1.0"

# These libraries would otherwise open connections that nobody asked for. They read this when they load.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")  # boto3 without keys asks a cloud's metadata address

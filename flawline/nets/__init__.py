"""PyTorch: architectures, the one training loop, and export. Only a job's own process imports this."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when huggingface_hub loads

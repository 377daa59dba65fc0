"""PyTorch: architectures, the training loop and export."""

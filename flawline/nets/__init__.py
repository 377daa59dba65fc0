"""PyTorch: architectures, the one training loop, and export. Only a job's own process imports this."""

import pytest


@pytest.fixture(autouse=True, scope="package")
def _one_thread():
    """Tests run side by side, and torch's threads crawl when they share a core."""
    import torch

    torch.set_num_threads(1)

import pytest

from tests.support.workers import GatedSite


@pytest.fixture(scope="module")
def gated(tmp_path_factory, postgres, redis):
    """Running, with a worker. The project `filled` holds what its folder does."""
    site = GatedSite(tmp_path_factory.mktemp("gated"), postgres, redis)
    try:
        site.start()
        site.filled = site.finished(site.start_import())["project"]
        yield site
    finally:
        site.kill()

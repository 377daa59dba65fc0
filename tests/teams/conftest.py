import pytest

from flawline.annotations.classes import create_class
from flawline.vision.samples import ClassSpec
from tests.support.teams import Person, add_blanks


@pytest.fixture
def person(client_for, project):
    """`person("labeller")` is a new member, with the calls that the editor makes."""
    return lambda role: Person(client_for(role), project)


@pytest.fixture
def blanks(project):
    """The ids of six unlabelled images."""
    create_class(project, ClassSpec("scratch"))
    return add_blanks(project, 6)

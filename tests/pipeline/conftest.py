import pytest
from pipeline.project import SMALL, Project


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """A project with a study, built in one go."""
    project = Project.with_study(tmp_path_factory.mktemp("built here"))
    project.build(*SMALL)
    return project

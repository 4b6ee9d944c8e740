import subprocess

import pytest
from batches import FILES
from support import require


@pytest.fixture
def calc(project):
    # Newer versions of git do this in the background, and its lock file comes and goes.
    project.git("config", "maintenance.auto", "false")
    project.commit(FILES)
    return project


@pytest.fixture
def bubblewrap():
    require("bwrap")
    if subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-all", "true"]).returncode:
        pytest.skip("this machine does not allow namespaces")

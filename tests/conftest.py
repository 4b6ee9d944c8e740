import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import Project

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("quick")

# A job in the background inherits an ignored Ctrl-C, and would hand that to what the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """No test can reach the developer's cache or git settings."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EARNED_CACHE_DIR", str(cache))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@example.invalid")
    # It would hide stale bytecode, which users do have.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    # Each test has a new cache, into which these would be copied again.
    monkeypatch.setenv("EARNED_SHARED_PACKAGES", os.pathsep.join([sys.prefix, sys.base_prefix]))
    # Our own test plugins would double the start-up of each pytest that a test runs.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    yield
    # Cells hold copies of `node_modules`, which would add up to gigabytes.
    shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture(autouse=True)
def repeats(request, monkeypatch):
    """A steady test is repeated less often than by default, unless `every_repeat` is asked for."""
    is_default = request.node.get_closest_marker("every_repeat")
    monkeypatch.setenv("EARNED_AGREEING_RUNS", "" if is_default else "4")


@pytest.fixture
def with_pytest_plugins(private_environment, monkeypatch):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")

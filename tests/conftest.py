import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "tex: needs XeLaTeX, which .ci/run installs")
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("tex") and not shutil.which("xelatex"):
        pytest.skip("XeLaTeX is not installed")


@pytest.fixture
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command in an empty folder."""
    command = shutil.which("symbolic-pr", path=Path(sys.executable).parent)

    def run(*args, env=None, encoding="utf-8"):
        return subprocess.run([command, *map(str, args)], capture_output=True, encoding=encoding, cwd=tmp_path, env=env)

    return run

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = os.environ.get("CAROM_PACKAGE", str(ROOT / "build" / "python"))
sys.path.insert(0, PACKAGE)
os.environ |= {"PYTHONPATH": PACKAGE, "MPLBACKEND": "agg"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("markers", "heavy: needs tests/heavy-requirements.txt, or minutes; .ci/run includes it")


def pytest_runtest_setup(item):
    if item.get_closest_marker("heavy") and not os.environ.get("CAROM_TEST_HEAVY"):
        pytest.skip("CAROM_TEST_HEAVY=1 tools/test runs it")

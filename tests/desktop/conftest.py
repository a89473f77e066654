import os

import pytest

from driving import MISSING


@pytest.fixture(autouse=True)
def _needs_a_virtual_screen():
    if MISSING:
        # CI must not pass by skipping the only tests that press a button.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"missing: {', '.join(MISSING)}")

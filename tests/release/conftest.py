from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder that ``record.py`` wrote for a release."""
    return request.param


@pytest.fixture
def latest():
    """The folder of the last release, whose programs must keep working."""
    return RELEASES[-1]

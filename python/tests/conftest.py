import pytest

from planetoid import Planet
from support import RADIUS


@pytest.fixture
def earth():
    return Planet(RADIUS)

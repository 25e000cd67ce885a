"""Checks of the built site and of the installed package. `make test` needs neither."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def site(root):
    return root / "book" / "_build" / "html"

"""What a test does on a machine that lacks a program."""

import os

import pytest


def give_up(reason):
    """Skips the test. Under CI, where nothing may be missing, fails it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
